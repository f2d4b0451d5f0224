"""What reading the file says about a task: unwritten, unparsable or missing."""

import ast
import difflib

from grader.checks.exceptions import why_undefined
from grader.checks.failures import ReplacedByStub
from grader.checks.result import Finding
from grader.runner.source import Function, Program, Skipped


def lines_of(program: Program, task: str) -> tuple[int, int] | None:
    """First and last line of the task's function, whether or not it parses."""
    if broken := syntax_error(program, task):
        return broken.span
    node = program.definition(task)
    return (node.lineno, node.end_lineno or node.lineno) if node else None


def syntax_error(program: Program, task: str) -> Skipped | None:
    """The error in the task's last definition, if that one has any."""
    node = program.definition(task)
    after = node.lineno if node else 0
    return next((b for b in reversed(program.broken) if task in b.binds and b.line > after), None)


def cut_short(program: Program, task: str) -> Skipped | None:
    """A broken block right after the function: its own end, perhaps, wrongly indented."""
    node = program.definition(task)
    if not isinstance(node, Function) or isinstance(node.body[-1], ast.Raise):
        return None
    following = [s.node.lineno for s in program.statements if isinstance(s.node, Function)]
    end = min((line for line in following if line > node.lineno), default=float("inf"))
    return next((block for block in program.broken if node.lineno < block.line < end), None)


def is_unwritten(program: Program, task: str) -> bool:
    return _is_stub(program.definition(task))


def is_short(program: Program, task: str) -> bool:
    """Whether the function does next to nothing: its docstring and two statements at most."""
    node = program.definition(task)
    steps = [part for part in ast.walk(node) if isinstance(part, ast.stmt)] if node else []
    return len(steps) <= 4


def cause_of_missing(task: str, skipped: list[Skipped]) -> list[Finding]:
    found = why_undefined(task, skipped)
    return [found] if found and found.id != "undefined-name" else []


def replaced_by_stub(program: Program, task: str) -> ReplacedByStub | None:
    *earlier, stub = (s.node for s in program.statements if task in s.binds)
    line = next((node.lineno for node in earlier if not _is_stub(node)), None)
    return ReplacedByStub(line, stub.lineno) if line else None


def _is_stub(node: ast.stmt | None) -> bool:
    def is_placeholder(step: ast.stmt) -> bool:
        if isinstance(step, ast.Raise):
            return "NotImplementedError" in ast.unparse(step)
        return isinstance(step, ast.Pass) or (
            isinstance(step, ast.Expr) and isinstance(step.value, ast.Constant)
        )

    return isinstance(node, Function) and all(map(is_placeholder, node.body))


def why_missing(program: Program, task: str, skipped: list[Skipped], tasks: list[str]) -> str:
    mangled = [b for b in skipped if b.span and task in program.line_text(b.span[0])]
    if cause := next((block for block in skipped if task in block.binds or block in mangled), None):
        return f"{task} is not defined, because line {cause.line} {cause.reason}."
    if node := program.definition(task):
        return f"Line {node.lineno} does not leave {task} as a function that can be called."
    functions = [
        node
        for statement in program.statements
        for node in ast.walk(statement.node)
        if isinstance(node, Function) and (node.name == task or node.name not in tasks)
    ]
    lines = {node.name: node.lineno for node in functions}
    if task in lines:
        return f"{task} is indented inside something else (line {lines[task]}). Move it out."
    by_lower = {name.lower(): name for name in lines}
    if close := difflib.get_close_matches(task, by_lower, n=1, cutoff=0.75):
        name = by_lower[close[0]]
        return f"There is no function {task}. Is {name} (line {lines[name]}) a misspelling of it?"
    return f"There is no function {task}. Keep the stub's name."
