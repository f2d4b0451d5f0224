"""A task, a written question, and a unit: a list of both, set under a course's rules."""

import difflib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from grader.errors import UserError
from grader.paths import PACK
from grader.runner.limits import Limits

DEFAULT_JITTER = 1e-6


@dataclass(frozen=True)
class Task:
    """It knows no unit. Its four files are named after it, and only two of them must exist."""

    name: str
    points: float = 10
    hints: Sequence[str] = ()
    advice: Sequence[str] = ()  # the kinds of poor technique to look for
    memory_mb: int | None = None  # where the task's contract sets its own limit
    credit: Mapping[str, float] = field(default_factory=dict)  # by mistake, where a course says
    root: Path = PACK  # gplab's own folder, or a course

    @property
    def solution(self) -> Path:
        return self.root / "solutions" / f"{self.name}.py"

    @property
    def table(self) -> Path:
        return self.solution.with_suffix(".toml")

    @property
    def hidden_tests(self) -> Path:
        return self.root / "tests" / "hidden" / f"test_{self.name}.py"

    @property
    def public_tests(self) -> Path:
        return self.root / "tests" / "public" / f"test_{self.name}.py"


@dataclass(frozen=True)
class Question:
    name: str
    prompt: str
    points: float | None = None  # by default the course's written_points
    background: str = ""  # what a student needs to know where no lesson comes before it
    guide: str = ""  # for markers only


@dataclass(frozen=True)
class Rules:
    """What a course decides for every task at once."""

    limits: Limits = field(default_factory=Limits)
    jitter: float = DEFAULT_JITTER
    technique_points: float = 0

    def fill(self, text: str) -> str:
        """Put the allowed jitter into a hint or an explanation."""
        return text.replace(
            "{jitter}", f"{self.jitter:.6g}".replace("0.0001", "1e-4").replace("e-0", "e-")
        )


@dataclass(frozen=True)
class Unit:
    """One that gplab ships, or a course's own homework."""

    name: str
    title: str
    tasks: tuple[Task, ...]
    questions: tuple[Question, ...] = ()
    rules: Rules = field(default_factory=Rules)
    path: str = "exercise.py"  # of the stubs, in a checkout
    lesson: Path | None = None  # a homework has none, and gets a notebook made for it

    @property
    def filename(self) -> str:
        """The file that a student hands in."""
        return PurePosixPath(self.path).name

    @property
    def assignment(self) -> str:
        return f"gp-{self.name}"

    @property
    def notebook(self) -> str:
        return f"{self.name}.ipynb"

    @property
    def task_names(self) -> list[str]:
        return [task.name for task in self.tasks]

    @property
    def max_scores(self) -> dict[str, float]:
        return {task.name: float(task.points) for task in self.tasks}

    def task(self, name: str) -> Task:
        return self.tasks[
            self.task_names.index(known(f"task in {self.name}", name, self.task_names))
        ]


def known(what: str, name: str, names: Collection[str]) -> str:
    """`name`, if it is one of `names`."""
    if name not in names:
        raise UserError(unknown(what, name, names))
    return name


def unknown(what: str, name: str, names: Collection[str], prefix: str = "") -> str:
    """Word the error for a name that is not in `names`."""
    close = difflib.get_close_matches(name, names, n=1)
    advice = f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(names)}."
    return f"There is no {what} called {prefix + name!r}. {advice}"
