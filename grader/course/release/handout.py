"""The list of what may go to a student. Nothing else does."""

import io
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from grader.checks.key import StoredKey
from grader.paths import NOTEBOOKS, PACK, PACKAGE, PUBLIC_TESTS
from grader.runner.libraries import allowed_words, package_of
from grader.scoring.answers import Answers
from grader.scoring.bank import SHIPPED
from grader.scoring.checkout import Checkout
from grader.scoring.settings import Settings
from grader.scoring.stubs import stub_text
from grader.student.handout import KEY_FILE, TARGETS_FILE, UNIT_FILE, Handout
from grader.tasks import Unit

PACKAGE_PARTS = ("*.py", "runner/*.py", "checks/*.py", "checks/*.ini", "student/*.py")
PYTEST_INI = """\
[pytest]
testpaths = tests/public
pythonpath = .
addopts = -p grader.student.pytest_plugin
"""


def machinery(unit: Unit) -> dict[str, bytes]:
    """The files that make a handout work on its own, by their path in it."""

    def place(path: Path) -> str:
        return path.relative_to(PACK).as_posix()

    figures = [*(NOTEBOOKS / "figures").glob(f"{unit.name}[._]*")] if unit.lesson else []
    copied = [*(PACK / name for name in ("run.py", "pins.txt", "LICENSE")), *figures]
    files = {place(path): path.read_bytes() for path in copied}
    for path in (path for part in PACKAGE_PARTS for path in PACKAGE.glob(part)):
        files[path.relative_to(PACKAGE.parent).as_posix()] = path.read_bytes()
    for task in (task for task in unit.tasks if task.public_tests.exists()):
        files[place(PUBLIC_TESTS / task.public_tests.name)] = task.public_tests.read_bytes()
    if figures:
        np.savez_compressed(targets := io.BytesIO(), **Checkout().all_targets(unit))
        files[place(TARGETS_FILE)] = targets.getvalue()
    if packages := unit.rules.limits.libraries:
        files["libraries.txt"] = "".join(f"{package_of(name)}\n" for name in packages).encode()
    return files | {
        "Makefile": (PACK / "student.mk").read_bytes(),
        "pytest.ini": PYTEST_INI.encode(),
        place(KEY_FILE): StoredKey.text(unit, Answers(unit)).encode(),
        place(UNIT_FILE): Handout.describe(unit, _drawn_with(unit, figures)).encode(),
    }


def _drawn_with(unit: Unit, figures: list[Path]) -> list[Unit]:
    """The functions of earlier units that this lesson calls, and nothing else of those units."""
    code = "".join(file.read_text("utf-8") for file in (*figures, unit.lesson) if file)
    called = set(re.findall(r"\b(?:f|yours)\.(\w+)", code)) - set(unit.task_names)
    others = (
        replace(other, tasks=tuple(task for task in other.tasks if task.name in called))
        for other in SHIPPED.units().values()
    )
    return [other for other in others if other.tasks]


def editable(unit: Unit, settings: Settings) -> dict[str, bytes]:
    """The files that an instructor may reword, the lesson aside."""
    rules, due = unit.rules, settings.deadline.get(unit.name)
    points = unit.max_scores | {
        q.name: q.points or 0 for q in unit.questions if settings.written_questions
    }
    cost = (
        f"costs {rules.technique_points:g} points a task"
        if rules.technique_points
        else "costs nothing"
    )
    readme = (
        (PACK / "handout" / "README.md")
        .read_text(encoding="utf-8")
        .format(
            title=unit.title,
            filename=unit.filename,
            notebook=unit.notebook,
            assignment=unit.assignment,
            task=unit.tasks[0].name,
            questions=", and has the written questions" * (len(points) > len(unit.tasks)),
            points="\n".join(f"| `{name}` | {value:g} |" for name, value in points.items()),
            technique=f"Poor technique earns advice in `make test`, and {cost}.",
            deadline=f" The deadline is {due:%Y-%m-%d %H:%M} UTC." if due else "",
            limits=rules.limits,
            libraries=allowed_words(rules.limits.libraries),
            jitter=rules.fill("{jitter}"),
        )
    )
    return {unit.filename: stub_text(unit).encode(), "README.md": readme.encode()}
