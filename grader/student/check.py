"""Run the public checks on the student's own file."""

from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from grader.checks.result import Result
from grader.errors import UserError
from grader.runner.launch import PlainLauncher
from grader.runner.libraries import slow_imports
from grader.runner.limits import MAX_SOURCE_BYTES
from grader.student.handout import Workspace
from grader.tasks import Task, Unit

if TYPE_CHECKING:
    from grader.checks.grader import Grader

T = TypeVar("T")


def read_work(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            return stream.read(MAX_SOURCE_BYTES + 1)  # enough to see that it is too large
    except OSError as error:
        raise UserError(f"Cannot read {file}: {error.strerror}.") from None


def warm_up(launcher: PlainLauncher, data: bytes) -> None:
    launcher.warm_up(slow_imports(data.decode(errors="replace")))


def with_grader(
    space: Workspace, unit: Unit, launcher: PlainLauncher, work: Callable[["Grader"], T]
) -> T:
    # Imported late, so that they load while a warmed-up child is doing the same.
    from grader.checks.grader import Grader
    from grader.checks.suite import with_suite

    key, module = space.key(unit), space.module(unit)
    return with_suite(
        {task.name: task.public_tests for task in unit.tasks},
        lambda suite: work(Grader(unit, suite, key, launcher, module=module)),
    )


def check(space: Workspace, unit: Unit, file: Path, tasks: Sequence[Task] = ()) -> Result:
    data = read_work(file)
    with closing(PlainLauncher()) as launcher:
        warm_up(launcher, data)
        return with_grader(space, unit, launcher, lambda grader: grader.grade(data, tasks))
