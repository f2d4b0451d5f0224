"""Run the public checks on the student's own file."""

from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from grader.checks.result import Result
from grader.errors import UserError
from grader.paths import PUBLIC_TESTS, SOLUTIONS
from grader.runner.launch import PlainLauncher
from grader.runner.libraries import slow_imports
from grader.runner.limits import MAX_SOURCE_BYTES
from grader.tasks import Task, Unit

if TYPE_CHECKING:
    from grader.checks.examine import Examiner
    from grader.checks.key import Key

T = TypeVar("T")


def read_work(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            return stream.read(MAX_SOURCE_BYTES + 1)  # enough to see that it is too large
    except OSError as error:
        raise UserError(f"Cannot read {file}: {error.strerror}.") from None


def answer_key(unit: Unit) -> "Key":
    """A handout has the key as a file. Where the solutions are at hand, it is worked out."""
    from grader.checks.key import StoredKey

    if not SOLUTIONS.is_dir():
        return StoredKey(unit)
    from grader.marking.answers import Answers

    return Answers(unit)


def warm_up(launcher: PlainLauncher, data: bytes) -> None:
    launcher.warm_up(slow_imports(data.decode(errors="replace")))


def with_examiner(unit: Unit, launcher: PlainLauncher, work: Callable[["Examiner"], T]) -> T:
    # Imported late, so that they load while a warmed-up child is doing the same.
    from grader.checks.examine import Examiner
    from grader.checks.suite import with_suite
    from grader.student.terms import course_terms

    key, terms = answer_key(unit), course_terms()
    return with_suite(
        PUBLIC_TESTS / f"test_{unit.name}.py",
        lambda suite: work(Examiner(unit, suite, key, launcher, **terms)),
    )


def check(unit: Unit, file: Path, tasks: Sequence[Task] = ()) -> Result:
    data = read_work(file)
    with closing(PlainLauncher()) as launcher:
        warm_up(launcher, data)
        return with_examiner(unit, launcher, lambda examiner: examiner.examine(data, tasks))
