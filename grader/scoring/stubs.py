"""Cut a task's stub from its solution, and put the stubs of a unit together in one file."""

import ast
import re
import sys
import textwrap
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from grader.errors import UserError
from grader.paths import broken_file
from grader.runner.libraries import allowed_words
from grader.scoring.bank import read_text
from grader.tasks import Task, Unit

SOLUTION = re.compile(r"(?ms)^( *)### BEGIN SOLUTION *\n.*?^ *### END SOLUTION *$")
PLACEHOLDER = r"\1# YOUR CODE HERE\n\1raise NotImplementedError"
NUMPY = "import numpy as np"
RULES = [
    "Arrays hold finite floats, unless they are indices. A set of points has shape (n,~d): one "
    "point per row, with n~>=~1 and d~>=~1. You need not validate inputs.",
    "Return NumPy arrays of exactly the stated shape, also when a size is 1, and leave the "
    "arguments unchanged. Keep the parameters' order and defaults.",
    "A kernel function, such as kernel_fn(A,~B), takes two point sets and returns a new "
    "(len(A),~len(B)) covariance matrix. It can be any kernel: k(x,~x) need not be 1 or constant.",
    "`variance`, `var` and `noise_var` are variances, never standard deviations, and "
    "noise_var~>=~1e-4. The prior mean is zero unless a task gives one.",
    "Any right method earns full marks. Unless a task says otherwise, you may add a jitter of up "
    "to {{jitter}} to the diagonal of a covariance matrix, and clip a variance at up to 1e-10. "
    "Poor technique earns advice, {technique}.",
    "Import only {libraries}. This file is graded on its own, so copy in what you need from "
    "earlier work. One function may call another; a mistake then costs both tasks. Printing, "
    "plots and top-level experiments cost nothing.",
    "Each task has {limits.cpu_seconds:g}~s of CPU time, {limits.wall_seconds:g}~s in all and "
    "{limits.memory_mb:g}~MB of memory, unless it says otherwise.",
]  # a ~ is a space at which no line may break


@dataclass(frozen=True)
class Piece:
    """One top-level statement of a solution file."""

    text: str
    names: frozenset[str]  # that it defines
    uses: frozenset[str]
    file: Path = field(compare=False)

    @property
    def is_import(self) -> bool:
        return self.text.startswith(("import ", "from "))


def stub_text(unit: Unit) -> str:
    return _file(unit, [piece for task in unit.tasks for piece in _needed(task, as_stub=True)])


def reference_text(unit: Unit) -> str:
    """What a student who wrote every reference would hand in."""
    return _file(unit, [piece for task in unit.tasks for piece in _needed(task, as_stub=False)])


def reference_code(task: Task) -> str:
    """The task's function and all that it uses, without the docstring."""
    *others, function = _needed(task, as_stub=False)
    body = re.sub(r'(?s)\n +r?""".*?"""', "", function.text, count=1)
    return "\n\n".join([*(piece.text for piece in others), body]) + "\n"


def statement(task: Task) -> str:
    """The function's signature and docstring: all that is graded."""
    return _needed(task, as_stub=True)[-1].text.partition("# YOUR CODE HERE")[0].rstrip()


def _file(unit: Unit, pieces: list[Piece]) -> str:
    pieces = list(dict.fromkeys([*_pieces(NUMPY, Path()), *pieces]))
    defined: dict[str, Piece] = {}
    for piece in pieces:
        for name in piece.names if not piece.is_import else ():
            if defined.setdefault(name, piece).file != piece.file and defined[name] != piece:
                raise UserError(f"Two tasks of {unit.name} define {name} differently. Rename one.")
    imports = sorted(
        (piece.text for piece in pieces if piece.is_import), key=lambda t: (t[0] == "f", t)
    )
    standard = [text for text in imports if re.split(r"[ .]", text)[1] in sys.stdlib_module_names]
    rest = [piece.text for piece in pieces if not piece.is_import]
    blocks = [text for text in rest if text.startswith(("def ", "class ", "@"))]
    groups = (
        standard,
        [t for t in imports if t not in standard],
        [t for t in rest if t not in blocks],
    )
    top = "\n\n".join([_heading(unit), *("\n".join(group) for group in groups if group)])
    return "\n\n\n".join([top, *blocks]) + "\n"


def _heading(unit: Unit) -> str:
    rules, which = unit.rules, f" UNIT={unit.name}" * (unit.path != "exercise.py")
    cost = (
        f"which costs {rules.technique_points:g} points a task"
        if rules.technique_points
        else "at no cost"
    )
    facts = {
        "limits": rules.limits,
        "technique": cost,
        "libraries": allowed_words(rules.limits.libraries),
    }
    items = (
        textwrap.fill(
            rules.fill(rule.format(**facts)),
            80,
            initial_indent="- ",
            subsequent_indent="  ",
            break_on_hyphens=False,
        )
        for rule in RULES
    )
    title = unit.title.replace("\\", "\\\\").replace('"', "'")
    steps = f"Fill in each function, then run `make test{which}`.\nStuck? Run `make hint{which}`."
    return (
        f'"""{title}\n\n{steps}\n\nRules for every task\n'
        + "\n".join(items).replace("~", " ")
        + '\n"""'
    )


def _needed(task: Task, as_stub: bool) -> list[Piece]:
    """What the function uses, and then the function. A stub leaves the solution's helpers out."""
    *pieces, function = _function_last(_pieces(read_text(task.solution), task.solution), task)
    if as_stub:
        (function,) = _pieces(_without_solution(function.text, task), task.solution)
    wanted: set[str] = set()
    while more := function.uses.union(*(p.uses for p in pieces if p.names & wanted)) - wanted:
        wanted |= more
    return [*(piece for piece in pieces if piece.names & wanted), function]


def _function_last(pieces: list[Piece], task: Task) -> list[Piece]:
    header = re.compile(rf"(?m)^def {task.name}\(")
    if not (found := [piece for piece in pieces if header.search(piece.text)]):
        raise UserError(f"{task.solution} does not define a function called {task.name}.")
    return [*(piece for piece in pieces if task.name not in piece.names), found[-1]]


def _without_solution(function: str, task: Task) -> str:
    """Without markers, the whole body is the solution."""
    stub, marked = SOLUTION.subn(PLACEHOLDER, function)
    if re.search(r"(?i)#\s*(BEGIN|END) SOLUTION", stub):
        raise UserError(
            f"{task.solution} needs its markers in pairs, each on a line of its own: "
            "### BEGIN SOLUTION and ### END SOLUTION."
        )
    node = ast.parse(function).body[0]
    assert isinstance(node, ast.FunctionDef)
    if not ast.get_docstring(node):
        raise UserError(
            f"{task.solution}: {task.name} has no docstring. It tells students what to do."
        )
    if marked:
        return stub
    kept, indent = function.split("\n")[: node.body[0].end_lineno], " " * node.body[0].col_offset
    return "\n".join([*kept, PLACEHOLDER.replace(r"\1", indent).replace(r"\n", "\n")])


@cache
def _pieces(text: str, file: Path) -> list[Piece]:
    try:
        body, lines = ast.parse(text).body, text.split("\n")
    except SyntaxError as error:
        raise broken_file(file, error) from None
    pieces = []
    for node in body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                one = (
                    ast.Import([alias])
                    if isinstance(node, ast.Import)
                    else ast.ImportFrom(node.module, [alias], node.level)
                )
                name = alias.asname or alias.name.partition(".")[0]
                pieces.append(Piece(ast.unparse(one), frozenset([name]), frozenset(), file))
            continue
        first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        last = node.end_lineno or first
        while last < len(lines) and re.match(r"\s+#|\s*$", lines[last]):  # such as the end marker
            last += 1
        names = [part for part in ast.walk(node) if isinstance(part, ast.Name)]
        stored = {part.id for part in names if isinstance(part.ctx, ast.Store)}
        local = stored | {part.arg for part in ast.walk(node) if isinstance(part, ast.arg)}
        defined = {node.name} if isinstance(node, ast.FunctionDef | ast.ClassDef) else stored
        source = "\n".join(lines[first - 1 : last]).rstrip()
        pieces.append(
            Piece(source, frozenset(defined), frozenset({n.id for n in names} - local), file)
        )
    return pieces
