"""HTML for the formgrader, the feedback and the report. What a student wrote stays text."""

import re
from typing import Any

import jinja2
from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from grader.checks.result import STATUS_WORDS, TaskResult

MAX_HIGHLIGHTED = 100_000  # characters; a longer file is shown plain
DOCSTRING_LINE = re.compile(r'<span class="c">[ \d]+</span>(<span class="(w|sd)">[^<]*</span>| )*')
LEXER, FORMATTER = PythonLexer(stripnl=False), HtmlFormatter(nowrap=True)


def highlighted(code: str) -> list[Markup]:
    """The file's lines, numbered. Their colours come from CSS under `.highlight`."""
    html = highlight(code, LEXER, FORMATTER) if len(code) <= MAX_HIGHLIGHTED else escape(code)
    lines = str(html).removesuffix("\n").split("\n") if code else []
    return [Markup(f'<span class="c">{n:>3} </span> {line}') for n, line in enumerate(lines, 1)]


def excerpt(task: TaskResult, lines: list[Markup]) -> list[Markup]:
    """The task's own function, less its docstring, which is mostly the stub's."""
    if not task.lines:
        return []
    first, last = task.lines
    return [line for line in lines[first - 1 : last] if not DOCSTRING_LINE.fullmatch(line)]


def inert(text: str) -> str:
    """`text` for a Markdown cell, such that neither Markdown, HTML nor MathJax acts on it."""
    coded = "".join(c if c.isalnum() or c == " " else f"&#{ord(c)};" for c in text)
    return f'<pre style="white-space: pre-wrap; word-break: normal; margin: 0">{coded}</pre>'


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("grader.course"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals["STATUS_WORDS"] = STATUS_WORDS
TEMPLATES.filters["points"] = lambda value: f"{round(value, 2):g}"


def render(template: str, **values: Any) -> str:
    return TEMPLATES.get_template(template).render(**values)
