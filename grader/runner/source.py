"""Turn a student's file into statements that can be run one by one.

A syntax error spoils only the top-level block that it is in. Nothing is executed here.
"""

import __future__

import ast
import bisect
import re
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from types import CodeType

from charset_normalizer import from_bytes

from grader.runner.limits import MAX_SOURCE_BYTES
from grader.runner.wire import FILENAME, printable

# What the compiler raises on bad source: null bytes, extreme nesting and so on.
COMPILE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)
BLOCK_START = re.compile(r"(?![\s#)\]}]|$|(?:else|elif|except|finally)\b)")
DEFINITION_START = re.compile(r"(?:def|class|import|from \S+ import)\b|@|\w+\s*=[^=]")
UNFINISHED = re.compile("never closed|unterminated triple|unexpected EOF|expected an indented")
# Pasting from a web page or a PDF brings these along, and no editor shows them.
ODD_SPACES = str.maketrans("\xa0\u2002\u2003\u2007\u2009\u202f\u3000", " " * 7, "\u200b\ufeff")
MAX_BLOCKS_JOINED = 200  # bounds the search for the end of a bracket or string
MAX_REPARSED_BYTES = 20 * MAX_SOURCE_BYTES
Function = ast.FunctionDef | ast.AsyncFunctionDef


class UnreadableCode(Exception):
    """Nothing can be taken from the file. The message is for the student."""


@dataclass(frozen=True)
class Statement:
    node: ast.stmt
    code: CodeType
    binds: frozenset[str]


@dataclass(frozen=True)
class Skipped:
    """A top-level block that was left out, and the names that it would have defined."""

    line: int
    reason: str  # completes "line 7 ..."
    binds: frozenset[str] = frozenset()
    span: tuple[int, int] | None = None  # first and last line, for a syntax error


@dataclass
class Program:
    text: str
    statements: list[Statement] = field(default_factory=list)
    broken: list[Skipped] = field(default_factory=list)

    def definition(self, name: str) -> ast.stmt | None:
        """The last statement that defines `name`."""
        return next((s.node for s in reversed(self.statements) if name in s.binds), None)

    def line_text(self, line: int) -> str:
        return printable("".join(self.text.split("\n")[line - 1 : line]).strip()[:200])

    def is_needed(self, statement: Statement) -> bool:
        """Whether it looks like something that functions rely on, and not like a try-out."""
        if isinstance(statement.node, Function | ast.ClassDef | ast.Import | ast.ImportFrom):
            return True
        return bool(statement.binds) and not statement.binds.isdisjoint(self._globals_used)

    @cached_property
    def _globals_used(self) -> set[str]:
        """Every global name or attribute that some function mentions."""
        names: set[str] = set()
        pending = [statement.code for statement in self.statements]
        while pending:
            inner = [const for const in pending.pop().co_consts if isinstance(const, CodeType)]
            names.update(name for code in inner for name in code.co_names)
            pending += inner
        return names


def decode(data: bytes) -> str:
    if len(data) > MAX_SOURCE_BYTES:
        raise UnreadableCode(f"The file is larger than the limit of {MAX_SOURCE_BYTES // 1024} KB.")
    found = from_bytes(data, threshold=1).best()
    if found is None:
        raise UnreadableCode("The file is not text. Save it as UTF-8.")
    return re.sub(r"\r\n?", "\n", str(found))


def parse(data: bytes, tasks: Collection[str]) -> Program:
    """Read a file. `tasks` are the functions that it should define."""
    program = Program(decode(data))
    with warnings.catch_warnings(action="ignore"):
        try:
            program.statements = _compile(program.text, first_line=1)
        except COMPILE_ERRORS:
            program.text = program.text.translate(ODD_SPACES)
            _salvage(program, tasks)
    return program


def _compile(text: str, first_line: int) -> list[Statement]:
    tree = ast.parse(text)
    if first_line > 1:
        ast.increment_lineno(tree, first_line - 1)
    # Annotations are left unevaluated, so that a missing import used in one costs nothing.
    flags = __future__.annotations.compiler_flag
    statements = []
    for node in _single_imports(tree.body):
        try:
            code = compile(ast.Module([node], []), FILENAME, "exec", flags, dont_inherit=True)
        except SyntaxError as error:
            error.lineno = (error.lineno or first_line) - first_line + 1  # as ast.parse counts
            raise
        statements.append(Statement(node, code, _bound(node)))
    return statements


def _single_imports(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Split `import a, b`, so that one missing library does not take the other with it."""
    for node in body:
        if isinstance(node, ast.Import):
            yield from (ast.copy_location(ast.Import([name]), node) for name in node.names)
        elif isinstance(node, ast.ImportFrom):
            for name in node.names:
                yield ast.copy_location(ast.ImportFrom(node.module, [name], node.level), node)
        else:
            if isinstance(node, ast.Try):  # where one failed import would skip those after it
                imports = [
                    part for part in node.body if isinstance(part, ast.Import | ast.ImportFrom)
                ]
                yield from list(_single_imports([*imports]))[1:]
            yield node


def _salvage(program: Program, tasks: Collection[str]) -> None:
    """Compile block by block. Blocks are joined while a bracket or string is still open."""
    lines = program.text.split("\n")
    # A task's `def` that has slipped to the right must not spoil the function above it.
    slipped = [task for task in tasks if not re.search(rf"(?m)^def\s+{task}\b", program.text)]
    task_header = re.compile(rf"\s*def\s+({'|'.join(slipped) or '(?!)'})\b")
    starts = [0] + [
        i
        for i in range(1, len(lines))
        if (BLOCK_START.match(lines[i]) or task_header.match(lines[i]))
        and not (lines[i - 1].startswith("@") and DEFINITION_START.match(lines[i]))
    ]
    starts.append(len(lines))
    first, reparsed = 0, 0
    while first < len(starts) - 1:
        begin, failures = starts[first], []
        for last in range(first + 1, min(first + MAX_BLOCKS_JOINED, len(starts))):
            text = "\n".join(lines[begin : starts[last]]) + "\n"
            reparsed += len(text)
            if reparsed > MAX_REPARSED_BYTES:
                raise UnreadableCode("The file has too many syntax errors to be read as Python.")
            try:
                program.statements += _compile(text, begin + 1)
                break
            except COMPILE_ERRORS as error:
                failures.append(error)
                if not UNFINISHED.search(str(error)):
                    break
        if len(failures) == last - first:
            stray = _stray_indent(failures[-1], lines, begin)
            if stray is not None and stray not in starts:  # the lines above it are sound
                bisect.insort(starts, stray)
                continue
            if stray == begin and re.match(r"\s+(import|from) | {1,3}\S", lines[begin]):
                lines[begin] = lines[begin].lstrip()
                continue
            # What failed to close may have run into the next definition: stop short of that.
            clean = (k for k in range(first + 1, last) if _opens(lines[starts[k]], task_header))
            last = next(clean, last)
            block = lines[begin : starts[last]]
            program.broken.append(_broken(failures[last - first - 1], block, begin))
        first = last


def _stray_indent(error: BaseException, lines: list[str], begin: int) -> int | None:
    """The index of a line that is indented for no reason, outside any definition."""
    if not isinstance(error, IndentationError):
        return None
    stray = begin + (error.lineno or 1) - 1
    above = lines[begin:stray]
    if not any(re.match("(def|class) ", line) for line in above):
        return stray if error.msg == "unexpected indent" else None
    try:  # after a function's last return, a line with less indent cannot be meant as its own
        last = getattr(ast.parse("\n".join(above)).body[-1], "body", [None])[-1]
    except COMPILE_ERRORS:
        return None
    return (
        stray
        if error.msg.startswith("unindent") and isinstance(last, ast.Return | ast.Raise)
        else None
    )


def _opens(line: str, task_header: re.Pattern[str]) -> bool:
    return bool(DEFINITION_START.match(line) or task_header.match(line))


def _broken(error: BaseException, block: list[str], offset: int) -> Skipped:
    line, kind, text = 1, "SyntaxError", str(error) or "too deeply nested"
    if isinstance(error, SyntaxError):
        line, kind = min(error.lineno or 1, len(block)), type(error).__name__
        text = re.sub(r"(?<=line )\d+", lambda number: str(int(number[0]) + offset), error.msg)
    header = next((row for row in block if not row.lstrip().startswith(("@", "#"))), "")
    named = re.match(r"\s*(?:def|class)\s+(\w+)|(\w+)\s*=", header)
    binds = frozenset(filter(None, named.groups())) if named else frozenset()
    reason = printable(f"has a syntax error ({kind}: {text[:200]})")
    return Skipped(offset + line, reason, binds, span=(offset + 1, offset + len(block)))


def _bound(node: ast.AST) -> frozenset[str]:
    """The top-level names that a statement binds."""
    names, pending = set(), [node]
    while pending:
        match part := pending.pop():
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                names.add(part.name)
                continue
            case ast.Name(id=name, ctx=ast.Store()):
                names.add(name)
            case ast.alias(name=name, asname=asname):
                names.add(asname or name.partition(".")[0])
        pending.extend(ast.iter_child_nodes(part))
    return frozenset(names)
