"""Grade what is out of date, write the feedback pages, and pack or send them."""

import io
import zipfile
from collections.abc import Callable
from pathlib import Path

from grader.course.core import roster
from grader.course.core.course import Course
from grader.course.core.grades import GradeTable
from grader.course.grade import Request, grade_units
from grader.course.pages.feedback import named, page_file, remove_page, write_page
from grader.course.pages.markup import counted
from grader.errors import UserError
from grader.scoring.files import write_whole
from grader.tasks import Unit

Delivery = Callable[[GradeTable, list[str]], list[str]]  # given the students who have a page


def feedback(
    course: Course,
    units: list[Unit],
    request: Request,
    *deliveries: Delivery,
    say: Callable[[str], None] = print,
) -> None:
    with course.locked():
        for table in grade_units(course, units, request, say):
            unit, rows = table.unit, [table.rows[s] for s in request.among(list(table.rows))]
            graded = [row.student for row in rows if row.record]
            for student in graded:
                write_page(table, table.rows[student])
            for student in set(request.among(course.students_in("feedback", unit))) - set(graded):
                remove_page(course, student, unit)
            told = [f"{unit.assignment}: wrote {counted(len(graded), 'page')}"]
            told += [f"  {page_file(course, '<student>', unit)}"] * bool(graded)
            for state, words in (
                ("awaiting marks", "Marks still to come, as their pages say"),
                ("not graded", "Not graded, so no page"),
            ):
                told += named(words, [row.student for row in rows if row.state == state])
            for line in told:
                say(line)
            for line in (line for deliver in deliveries for line in deliver(table, graded)):
                say(line)


def into_zip(course: Course, path: Path) -> Delivery:
    course.refuse_own(path)
    if path.exists() and not _holds_only_pages(path):
        raise UserError(
            f"{path} exists and is not a zip of feedback pages. Give --zip a new file's name."
        )

    def pack(table: GradeTable, students: list[str]) -> list[str]:
        origins, packed = roster.load(course, table.unit).items(), io.BytesIO()
        names = {student: o.feedback_path for student, o in origins if o.feedback_path}
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for student in students:
                page = page_file(course, student, table.unit)
                archive.write(page, names.get(student, f"{student}.html"))
        write_whole(path, packed.getvalue())
        unplaced = [student for student in students if student not in names] if names else []
        return [
            f"Packed {counted(len(students), 'page')} into {path}",
            *named("Not in the LMS's download, so named <student>.html", unplaced),
        ]

    return pack


def _holds_only_pages(path: Path) -> bool:
    """Naming the LMS's download by mistake must not destroy it."""
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return all(name.endswith(".html") for name in archive.namelist())
