"""Send feedback pages back through nbgrader's exchange."""

import logging
import shutil
import tempfile
from collections.abc import Callable
from typing import Any

from nbgrader.auth import Authenticator
from nbgrader.exchange import ExchangeError, ExchangeFactory
from nbgrader.utils import temp_attrs

from grader.course.core.chooser import SECRET, TIMESTAMP
from grader.course.core.course import inside
from grader.course.core.grades import GradeTable
from grader.course.pages.feedback import named, page_file
from grader.course.pages.markup import counted
from grader.errors import UserError


def send(
    table: GradeTable, students: list[str], start: Callable[[], Any] | None = None
) -> list[str]:
    """`start` is nbgrader's own release. It gets only the pages that the exchange can deliver."""
    course, unit, others = table.course, table.unit, []
    with tempfile.TemporaryDirectory() as outbox, inside(course.root):
        pages = {student: page_file(course, student, unit) for student in students}
        places = {"feedback_directory": outbox, "assignment_id": unit.assignment, "student_id": "*"}
        with temp_attrs(course.directory, **places):
            for student, page in pages.items():
                # The exchange looks a page up by the submission's secret and its notebook's name.
                submission, folder = (
                    table.submission(student),
                    course.folder("feedback", student, unit),
                )
                if not submission.secret or not (submission.folder / unit.notebook).exists():
                    others.append(student)
                    continue
                folder.mkdir(parents=True)
                shutil.copy(page, folder)
                for name in (SECRET, TIMESTAMP):
                    (folder / name).write_text(submission.text(name), encoding="utf-8")
            try:
                if len(others) < len(students):
                    (start or _releaser(table))()
            except ExchangeError as error:
                raise UserError(
                    f"The pages are written, but nbgrader's exchange refused them: {error}\n"
                    "Check Exchange.root and CourseDirectory.course_id in nbgrader_config.py."
                ) from None
    return [
        f"Released {counted(len(students) - len(others), 'page')} through the exchange",
        *named(f"Return another way, as no {unit.notebook} came through the exchange", others),
    ]


def _releaser(table: GradeTable) -> Callable[[], Any]:
    directory, config = table.course.directory, table.course.config
    silent = logging.Logger("exchange", logging.CRITICAL + 1)  # its errors are raised as well
    make = ExchangeFactory(config=config).ReleaseFeedback
    return make(coursedir=directory, authenticator=Authenticator(config=config), log=silent).start
