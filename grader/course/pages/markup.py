"""HTML for the formgrader, the feedback and the report. What a student wrote stays text."""

import math
from typing import Any

import jinja2

from grader.checks.result import STATUS_WORDS
from grader.course.pages.plot import Plot
from grader.course.pages.prose import prose


def inert(text: str) -> str:
    """`text` for a Markdown cell, such that neither Markdown, HTML nor MathJax acts on it."""
    coded = "".join(c if c.isalnum() or c == " " else f"&#{ord(c)};" for c in text)
    return f'<pre class="answer" style="white-space: pre-wrap">{coded}</pre>'


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def duration(seconds: float) -> str:
    """In its two largest units, with a minute begun counting as one."""
    hours, minutes = divmod(math.ceil(seconds / 60), 60)
    days, hours = divmod(hours, 24)
    parts = {"day": days, "hour": hours, "minute": 0 if days and hours else minutes}
    return " ".join(counted(number, unit) for unit, number in parts.items() if number)


def percent(part: float, whole: float) -> float:
    return round(100 * part / whole, 2) if whole else 0


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("grader.course.pages"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals.update(STATUS_WORDS=STATUS_WORDS, Plot=Plot, counted=counted, percent=percent)
TEMPLATES.filters.update(
    points=lambda value: f"{round(value, 2):g}", duration=duration, prose=prose
)


def render(template: str, **values: Any) -> str:
    return TEMPLATES.get_template(template).render(**values)
