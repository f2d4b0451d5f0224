"""Write each student's page, and send the pages back through the exchange or in a zip."""

import contextlib
import glob
import io
import logging
import zipfile
from datetime import UTC
from pathlib import Path

from nbgrader.auth import Authenticator
from nbgrader.exchange import ExchangeError, ExchangeFactory
from nbgrader.utils import temp_attrs

from grader.course.course import Course
from grader.course.handin import SECRET, TIMESTAMP
from grader.course.pages import markup
from grader.course.pages.listing import Listing
from grader.course.pages.markup import counted
from grader.course.roster import feedback_paths
from grader.course.standings import Standing, Standings, standings
from grader.errors import UserError
from grader.marking.files import update, write_whole
from grader.notebooks import NOTES_CELL
from grader.tasks import Unit
from grader.terminal import wrap

MAX_NAMED = 20  # students in one line of output; the report has them all


def feedback(course: Course, unit: Unit, zip_path: Path | None, exchange: bool) -> list[str]:
    """Returns what to tell the user."""
    if zip_path:
        course.refuse_own(zip_path)
    if zip_path and zip_path.exists() and not _holds_only_pages(zip_path):
        raise UserError(
            f"{zip_path} exists and is not a zip of feedback pages. Give --zip a new file's name."
        )
    with course.locked():
        table = standings(course, unit)
        graded = [standing for standing in table.students if standing.record]
        for standing in graded:
            _write_page(course, table, standing)
        students = [standing.student for standing in graded]
        _remove_other_pages(course, unit, students)
        told = [f"{unit.assignment}: wrote {counted(len(graded), 'page')}"]
        if graded:
            told.append(f"  {_page(course, '<student>', unit)}")
        for state, words in (
            ("awaiting marks", "Marks still to come, as their pages say"),
            ("not graded", "Not graded, so no page"),
        ):
            told += _named(words, [s.student for s in table.students if s.state == state])
        if zip_path:
            told += _pack(course, unit, students, zip_path)
        if exchange:
            told += _release(course, unit, students)
    return told


def _named(words: str, students: list[str]) -> list[str]:
    more = f" and {len(students) - MAX_NAMED:,} more" * (len(students) > MAX_NAMED)
    line = f"{words} ({len(students):,}): {', '.join(students[:MAX_NAMED])}{more}"
    return [wrap(line, "  ", "    ")] if students else []


def _page(course: Course, student: str, unit: Unit) -> Path:
    return course.folder("feedback", student, unit) / f"{unit.name}.html"


def _write_page(course: Course, table: Standings, standing: Standing) -> None:
    assert standing.record
    zone, handed_in = course.settings.timezone or UTC, standing.timestamp
    html = markup.render(
        "feedback.html",
        table=table,
        standing=standing,
        record=standing.record,
        listing=Listing(standing.record.code),
        handed_in=handed_in and handed_in.replace(tzinfo=UTC).astimezone(zone),
        NOTES_CELL=NOTES_CELL,
    )
    page = _page(course, standing.student, table.unit)
    write_whole(page, html)
    graded_folder = course.folder("autograded", standing.student, table.unit)
    for name in (TIMESTAMP, SECRET):  # the exchange finds the submission by these
        original = graded_folder / name
        update(page.with_name(name), original.read_bytes() if original.exists() else None)


def _remove_other_pages(course: Course, unit: Unit, students: list[str]) -> None:
    """A page must not outlast its grade. Any file that the instructor put beside it stays."""
    pattern = glob.escape(str(_page(course, "\0", unit))).replace("\0", "*")
    found = set(map(Path, glob.glob(pattern, include_hidden=True)))
    for page in found - {_page(course, student, unit) for student in students}:
        for name in (page.name, TIMESTAMP, SECRET):
            page.with_name(name).unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            page.parent.rmdir()


def _holds_only_pages(path: Path) -> bool:
    """Naming the LMS's download by mistake must not destroy it."""
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return all(name.endswith(".html") for name in archive.namelist())


def _pack(course: Course, unit: Unit, students: list[str], zip_path: Path) -> list[str]:
    paths, packed = feedback_paths(course, unit), io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for student in students:
            archive.write(_page(course, student, unit), paths.get(student, f"{student}.html"))
    write_whole(zip_path, packed.getvalue())
    unplaced = [student for student in students if student not in paths] if paths else []
    return [
        f"Packed {counted(len(students), 'page')} into {zip_path}",
        *_named("Not in the LMS's download, so named <student>.html", unplaced),
    ]


def _can_fetch(course: Course, student: str, unit: Unit) -> bool:
    """The exchange looks a page up by the submission's secret and its notebook's name."""
    secret = _page(course, student, unit).with_name(SECRET)
    return (
        secret.exists()
        and secret.read_bytes().strip().isalnum()
        and secret.with_name(TIMESTAMP).exists()
        and (course.folder("submitted", student, unit) / unit.notebook).exists()
    )


def _release(course: Course, unit: Unit, students: list[str]) -> list[str]:
    directory, config = course.directory, course.directory.config
    silent = logging.Logger("exchange", logging.CRITICAL + 1)  # its errors are raised as well
    releaser = ExchangeFactory(config=config).ReleaseFeedback(
        coursedir=directory, authenticator=Authenticator(config=config), log=silent
    )
    others = []
    for student in students:
        if not _can_fetch(course, student, unit):
            others.append(student)
            continue
        with (
            contextlib.chdir(course.root),  # where nbgrader's own commands run
            temp_attrs(directory, assignment_id=unit.assignment, student_id=glob.escape(student)),
        ):
            try:
                releaser.start()
            except ExchangeError as error:
                raise UserError(
                    f"The pages are written, but nbgrader's exchange refused them: {error}\n"
                    "Check Exchange.root and CourseDirectory.course_id in nbgrader_config.py."
                ) from None
    return [
        f"Released {counted(len(students) - len(others), 'page')} through the exchange",
        *_named(f"Return another way, as no {unit.notebook} came through the exchange", others),
    ]
