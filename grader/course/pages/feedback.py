"""Write each student's page."""

import contextlib
from datetime import UTC
from pathlib import Path

from grader.course.core.course import Course
from grader.course.core.gradebook import GradeRow
from grader.course.core.grades import GradeTable
from grader.course.pages import markup
from grader.course.pages.listing import Listing
from grader.notebooks import NOTES_CELL
from grader.scoring.files import write_whole
from grader.tasks import Unit
from grader.terminal import wrap

MAX_NAMED = 20  # students in one line of output; the report has them all


def page_file(course: Course, student: str, unit: Unit) -> Path:
    return course.folder("feedback", student, unit) / f"{unit.name}.html"


def named(words: str, students: list[str]) -> list[str]:
    more = f" and {len(students) - MAX_NAMED:,} more" * (len(students) > MAX_NAMED)
    line = f"{words} ({len(students):,}): {', '.join(students[:MAX_NAMED])}{more}"
    return [wrap(line, "  ", "    ")] if students else []


def write_page(table: GradeTable, row: GradeRow) -> None:
    assert row.record
    zone = table.course.settings.timezone or UTC
    html = markup.render(
        "feedback.html",
        table=table,
        row=row,
        record=row.record,
        listing=Listing(row.record.code),
        handed_in=row.timestamp and row.timestamp.replace(tzinfo=UTC).astimezone(zone),
        NOTES_CELL=NOTES_CELL,
    )
    write_whole(page_file(table.course, row.student, table.unit), html)


def remove_page(course: Course, student: str, unit: Unit) -> None:
    """A page must not outlast its grade. Any file that a marker put beside it stays."""
    page = page_file(course, student, unit)
    page.unlink(missing_ok=True)
    with contextlib.suppress(OSError):
        page.parent.rmdir()
