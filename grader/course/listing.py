"""A student's file as numbered, highlighted lines.

Every file is highlighted while it is graded. One pattern does that in a fraction of the time
that Pygments takes.
"""

import html
import keyword
import re

from markupsafe import Markup

from grader.checks.result import TaskResult

MAX_LINES = 2000  # in one listing
LONG_STRING = r'''"""(?:\\.|[^\\])*?(?:"""|\\?\Z)|\'\'\'(?:\\.|[^\\])*?(?:\'\'\'|\\?\Z)'''
# Applied to escaped text. Each group's name is a class in parts.css.
TOKEN = re.compile(
    rf"""(?P<docstring>^[ \t]*+[rR]?(?:{LONG_STRING}))
    |(?P<string>{LONG_STRING}|"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?)
    |(?P<remark>\#[^\n]*)
    |\b(?:(?P<keyword>(?:{"|".join(keyword.kwlist)})\b)
        |(?P<number>\d[\d_.]*(?:[eE][-+]?\d+)?)
        |(?<=def[ ])(?P<function>\w+))""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
DOCSTRING_LINE = re.compile(r'<span class="docstring">[^<]*</span>\s*')


class Listing:
    def __init__(self, code: str) -> None:
        coloured = TOKEN.sub(_coloured, html.escape(code, quote=False).removesuffix("\n"))
        self.lines = list(enumerate(coloured.split("\n"), 1)) if code.strip() else []

    def whole(self) -> Markup:
        return _numbered(self.lines)

    def excerpt(self, task: TaskResult) -> Markup:
        """The task's own function, less its docstring, which is mostly the stub's."""
        first, last = task.lines or (1, 0)
        lines = [
            row for row in self.lines[first - 1 : last] if not DOCSTRING_LINE.fullmatch(row[1])
        ]
        blamed = re.match(r"line (\d+)", task.detail.get("Where", ""))
        return _numbered(lines, int(blamed[1]) if blamed else 0)


def _coloured(token: re.Match[str]) -> str:
    opening = f'<span class="{token.lastgroup}">'
    return opening + token[0].replace("\n", f"</span>\n{opening}") + "</span>"


def _numbered(lines: list[tuple[int, str]], blamed: int = 0) -> Markup:
    rows = [
        f'<span class="line{" blamed" * (n == blamed)}" data-line="{n}">{line}\n</span>'
        for n, line in lines[:MAX_LINES]
    ]
    if len(lines) > MAX_LINES:
        rows.append(f"[{len(lines) - MAX_LINES} more lines are in the submitted file.]")
    return Markup("".join(rows))
