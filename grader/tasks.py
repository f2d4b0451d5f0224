"""The task table: `tasks/<unit>.toml` names each unit's tasks, points and hints."""

import difflib
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath
from typing import TypeVar

from grader.errors import UserError
from grader.paths import NOTEBOOKS, PACK, PUBLIC_TESTS, SOLUTIONS

T = TypeVar("T")


@dataclass(frozen=True)
class Task:
    name: str
    points: float
    hints: list[str]
    advice: tuple[str, ...] = ()  # the kinds of poor technique to look for
    memory_mb: int | None = None  # where the task's contract sets its own limit


@dataclass(frozen=True)
class Unit:
    name: str
    title: str
    order: int
    path: str  # of the stubs, in a checkout
    tasks: tuple[Task, ...]

    @property
    def filename(self) -> str:
        """The file that a student hands in."""
        return PurePosixPath(self.path).name

    @property
    def file(self) -> Path:
        """Where a student's work is: a handout keeps it at its top level."""
        return PACK / self.path if SOLUTIONS.is_dir() else PACK / self.filename

    @property
    def lesson(self) -> Path:
        return (NOTEBOOKS if SOLUTIONS.is_dir() else PACK) / self.notebook

    @property
    def module(self) -> str:
        """How Python imports the work from a handout, or from a checkout."""
        return ".".join(self.file.relative_to(PACK).with_suffix("").parts)

    @property
    def assignment(self) -> str:
        return f"gp-{self.name}"

    @property
    def notebook(self) -> str:
        return f"{self.name}.ipynb"

    def task(self, name: str) -> Task:
        return _look_up(f"task in unit {self.name}", name, {row.name: row for row in self.tasks})


def unknown(what: str, name: str, known: list[str], prefix: str = "") -> str:
    """Word the error for a name that is not in `known`."""
    close = difflib.get_close_matches(name, known, n=1)
    advice = f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(known)}."
    return f"There is no {what} called {prefix + name!r}. {advice}"


@cache
def units() -> dict[str, Unit]:
    """Every unit, in teaching order."""
    found = []
    for path in (PACK / "tasks").glob("*.toml"):
        table = tomllib.loads(path.read_text(encoding="utf-8"))
        tasks = tuple(Task(**row) for row in table.pop("task"))
        found.append(Unit(name=path.stem, tasks=tasks, **table))
    return {unit.name: unit for unit in sorted(found, key=lambda unit: unit.order)}


def find_unit(name: str | None = None, task: str | None = None, anywhere: bool = False) -> Unit:
    """The named unit, else the one that has `task`, else the first that can be checked here."""
    here = [unit for unit in units().values() if (PUBLIC_TESTS / f"test_{unit.name}.py").exists()]
    if name:
        unit = _look_up("unit", name.removeprefix("gp-"), units())
    elif task:
        owners = {row.name: unit for unit in units().values() for row in unit.tasks}
        unit = owners.get(task) or _look_up(
            "task", task, {t: u for t, u in owners.items() if u in here}
        )
    else:
        return here[0]
    if unit not in here and not anywhere:
        raise UserError(f"That is in unit {unit.name}, which has a handout of its own.")
    return unit


def _look_up(what: str, name: str, known: dict[str, T]) -> T:
    if name not in known:
        raise UserError(unknown(what, name, list(known)))
    return known[name]
