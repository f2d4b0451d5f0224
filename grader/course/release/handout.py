"""The list of what may go to a student. Nothing else does."""

import io
from pathlib import Path

import numpy as np

from grader.checks.key import StoredKey
from grader.marking.answers import Answers
from grader.marking.settings import Settings
from grader.marking.stubs import stub_text
from grader.paths import NOTEBOOKS, PACK, PACKAGE, PUBLIC_TESTS
from grader.student import figures, terms
from grader.tasks import Unit

PACKAGE_PARTS = ("*.py", "runner/*.py", "checks/*.py", "checks/*.ini", "student/*.py")
PYTEST_INI = """\
[pytest]
testpaths = tests/public
pythonpath = .
addopts = -p grader.student.pytest_plugin
"""


def machinery(unit: Unit, settings: Settings) -> dict[str, bytes]:
    """The files that make a handout work on its own, by their path in it."""

    def place(path: Path) -> str:
        return path.relative_to(PACK).as_posix()

    copied = [
        *(PACK / name for name in ("run.py", "pins.txt", "LICENSE")),
        *(PACK / "tasks").glob("*.toml"),
        PUBLIC_TESTS / f"test_{unit.name}.py",
        *(NOTEBOOKS / "figures").glob(f"{unit.name}*.*"),
    ]
    files = {place(path): path.read_bytes() for path in copied}
    for path in (path for part in PACKAGE_PARTS for path in PACKAGE.glob(part)):
        files[path.relative_to(PACKAGE.parent).as_posix()] = path.read_bytes()
    targets = io.BytesIO()
    np.savez_compressed(targets, **figures.all_targets(unit))
    course_terms = terms.terms_text(
        settings.limits, settings.task_points(unit), settings.technique_points
    )
    return files | {
        "Makefile": (PACK / "student.mk").read_bytes(),
        "pytest.ini": PYTEST_INI.encode(),
        place(StoredKey.path(unit)): StoredKey.text(unit, Answers(unit)).encode(),
        place(terms.TERMS): course_terms.encode(),
        place(figures.targets_file(unit)): targets.getvalue(),
    }


def editable(unit: Unit, settings: Settings) -> dict[str, bytes]:
    """The files that an instructor may reword, the lesson aside."""
    points = settings.task_points(unit)
    due = settings.deadline.get(unit.name)
    cost = (
        f"costs {settings.technique_points:g} points a task"
        if settings.technique_points
        else "costs nothing"
    )
    written = f", and has written questions worth {settings.written_points:g} points each"
    readme = (
        (PACK / "handout" / "README.md")
        .read_text(encoding="utf-8")
        .format(
            title=unit.title,
            filename=unit.filename,
            notebook=unit.notebook,
            assignment=unit.assignment,
            task=unit.tasks[0].name,
            questions=written if settings.written_questions else "",
            points="\n".join(f"| `{name}` | {value:g} |" for name, value in points.items()),
            technique=f"Poor technique earns advice in `make test`, and {cost}.",
            deadline=f" The deadline is {due:%Y-%m-%d %H:%M} UTC." if due else "",
            limits=settings.limits,
        )
    )
    return {unit.filename: stub_text(unit).encode(), "README.md": readme.encode()}
