"""Collect from nbgrader's exchange, by the same rules as from a download."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nbgrader.utils import temp_attrs

from grader.course.collect.store import Store, staging
from grader.course.core.course import Course
from grader.tasks import Unit


def collect_exchange(
    course: Course, unit: Unit, collector: Any, fetch: Callable[[], None]
) -> list[str]:
    """`fetch` is nbgrader's own collect. Left to itself, it would delete the earlier attempt."""
    store, stock_copy = Store(course, unit), getattr(collector, "do_copy", None)

    def copy(source: str, target: str) -> None:
        """nbgrader would copy what a link points to, and that could be the answers."""
        if stock_copy and not any(path.is_symlink() for path in Path(source).rglob("*")):
            stock_copy(source, target)
        else:
            shutil.copytree(source, target, symlinks=True)

    collector.do_copy = copy
    with course.locked():
        inbox = staging(course)
        with temp_attrs(course.directory, submitted_directory=str(inbox)):
            fetch()
            students = course.students_in("submitted", unit)
            staged = {student: course.folder("submitted", student, unit) for student in students}
        may_replace = collector.update or collector.before_duedate
        for student, folder in staged.items():
            if may_replace or not course.folder("submitted", student, unit).exists():
                store.put(student, folder, any_age=collector.before_duedate)
            else:
                store.told.add(
                    "Collected before. To look for a later attempt, add --update", student
                )
        shutil.rmtree(inbox)
    return store.lines(" from the exchange")
