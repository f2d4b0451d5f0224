"""A student's file as numbered, highlighted lines."""

import html
import re
from functools import cache
from typing import Any

from markupsafe import Markup
from pygments.lexers.python import PythonLexer
from pygments.token import Token

from grader.checks.result import TaskResult

MAX_LINES = 2000  # in one listing
MAX_HIGHLIGHTED = 100_000  # characters; a longer file is shown plain
LEXER = PythonLexer(stripnl=False, ensurenl=False)
# The classes in parts.css. The first that fits a token is used.
CLASSES = {
    Token.String.Doc: "docstring",
    Token.String: "string",
    Token.Comment: "remark",
    Token.Keyword: "keyword",
    Token.Operator.Word: "keyword",
    Token.Number: "number",
    Token.Name.Function: "function",
}
DOCSTRING_LINE = re.compile(r'\s*<span class="docstring">[^<]*</span>\s*')


class Listing:
    def __init__(self, code: str) -> None:
        code = code.removesuffix("\n")
        tokens = LEXER.get_tokens(code) if len(code) <= MAX_HIGHLIGHTED else [(Token.Text, code)]
        coloured = "".join(_coloured(_class_of(kind), text) for kind, text in tokens)
        self.lines = list(enumerate(coloured.split("\n"), 1)) if code.strip() else []

    def whole(self) -> Markup:
        return _numbered(self.lines)

    def excerpt(self, task: TaskResult) -> Markup:
        """The task's own function, less its docstring, which is mostly the stub's."""
        first, last = task.lines or (1, 0)
        lines = [
            row for row in self.lines[first - 1 : last] if not DOCSTRING_LINE.fullmatch(row[1])
        ]
        place = task.failure.place if task.failure else None
        return _numbered(lines, place.line if place else 0)


@cache
def _class_of(kind: Any) -> str:
    return next((name for family, name in CLASSES.items() if kind in family), "")


def _coloured(name: str, text: str) -> str:
    text, opening = html.escape(text, quote=False), f'<span class="{name}">'
    return opening + text.replace("\n", f"</span>\n{opening}") + "</span>" if name else text


def _numbered(lines: list[tuple[int, str]], blamed: int = 0) -> Markup:
    rows = [
        f'<span class="line{" blamed" * (n == blamed)}" data-line="{n}">{line}\n</span>'
        for n, line in lines[:MAX_LINES]
    ]
    if len(lines) > MAX_LINES:
        rows.append(f"[{len(lines) - MAX_LINES} more lines are in the submitted file.]")
    return Markup("".join(rows))
