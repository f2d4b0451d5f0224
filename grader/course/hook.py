"""Make `nbgrader autograde` and the formgrader's button grade our units with gplab.

A course's nbgrader_config.py calls `install`. A preprocessor would not do: before any runs,
nbgrader skips work that has no notebook, stops at broken JSON and copies what links point to.
"""

import fnmatch
import functools
from pathlib import Path
from typing import Any

from nbgrader.converters import Autograde, NbGraderException

from grader.course import console, formgrader
from grader.course.course import Course
from grader.course.grade import Request
from grader.errors import GraderFault, UserError
from grader.tasks import Unit, units


@functools.cache  # nbgrader loads its configuration several times
def install() -> None:
    formgrader.install()
    stock_start, stock_search = Autograde.start, Autograde.init_notebooks

    def start(converter: Any) -> None:
        ours = _our_units(converter)
        if ours:
            _grade(converter, ours)
        if [unit.assignment for unit in ours] != [converter.coursedir.assignment_id]:
            stock_start(converter)

    def search_without_ours(converter: Any) -> None:
        stock_search(converter)
        course = Course(converter.coursedir)
        for unit in _our_units(converter):
            ours = {course.folder("submitted", s, unit) for s in course.submitters(unit)}
            found = converter.assignments.items()
            converter.assignments = {path: books for path, books in found if Path(path) not in ours}

    Autograde.start, Autograde.init_notebooks = start, search_without_ours


def _our_units(converter: Any) -> list[Unit]:
    course, pattern = Course(converter.coursedir), converter.coursedir.assignment_id
    named = (unit for unit in units().values() if fnmatch.fnmatch(unit.assignment, pattern))
    return [unit for unit in named if course.is_released(unit)]


def _grade(converter: Any, ours: list[Unit]) -> None:
    directory, log = converter.coursedir, converter.log
    request = Request(
        directory.student_id, converter.force, create_students=converter.create_student
    )
    try:
        console.grade_units(Course(directory), ours, request, lambda line: log.info("%s", line))
    except (UserError, GraderFault, OSError) as error:
        log.error("%s", error)
        raise NbGraderException(str(error)) from None
