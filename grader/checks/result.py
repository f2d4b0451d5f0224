"""The result record. The terminal, JSON, notebook, gradebook and reports all read this."""

from dataclasses import dataclass, field
from typing import Any, Literal

from grader.checks.failures import Failure, NotRun, describe

Status = Literal["passed", "failed", "not_started", "error", "limit"]
STATUS_WORDS: dict[Status, str] = {
    "passed": "passed",
    "failed": "not yet",
    "not_started": "not started",
    "error": "error",
    "limit": "over limit",
}


@dataclass(frozen=True)
class Finding:
    """A mistake that has been recognised."""

    id: str
    says: str


@dataclass
class Criterion:
    name: str
    passed: bool
    points: float  # what it is worth


@dataclass
class Curve:
    """The student's numbers beside the right ones, on a public example."""

    title: str
    x: list[float]
    got: list[float]
    expected: list[float]


@dataclass
class TaskResult:
    name: str
    status: Status
    score: float
    max_score: float
    failure: Failure | None = None
    findings: list[Finding] = field(default_factory=list)  # the weightiest first
    advice: list[str] = field(default_factory=list)
    technique_penalty: float = 0  # already taken off the score
    criteria: list[Criterion] = field(default_factory=list)
    paste: str = ""  # Python that repeats the failing call
    lines: tuple[int, int] | None = None  # first and last line of the function
    curve: Curve | None = None

    @property
    def mistake(self) -> str | None:
        return self.findings[0].id if self.findings else None

    @property
    def detail(self) -> dict[str, str]:
        """The lines to show, by their labels. Nothing is decided from these."""
        lines = describe(self.failure, self.name) if self.failure else {}
        first, rest = (
            " ".join(f.says for f in some) for some in (self.findings[:1], self.findings[1:])
        )
        return lines | {label: text for label, text in (("Likely", first), ("Also", rest)) if text}

    @property
    def message(self) -> str:
        return "\n".join(f"{label}: {text}" for label, text in self.detail.items())


@dataclass
class Result:
    unit: str
    tasks: list[TaskResult]
    notes: list[str] = field(default_factory=list)  # about the file as a whole

    @classmethod
    def unmarked(cls, unit: str, max_scores: dict[str, float], why: str) -> "Result":
        """The result for a file from which nothing can be taken."""
        tasks = [
            TaskResult(name, "error", 0.0, points, NotRun("file", why))
            for name, points in max_scores.items()
        ]
        return cls(unit, tasks)

    @property
    def score(self) -> float:
        return round(sum(task.score for task in self.tasks), 2)

    @property
    def max_score(self) -> float:
        return round(sum(task.max_score for task in self.tasks), 2)

    @property
    def passed(self) -> bool:
        return all(task.status == "passed" for task in self.tasks)

    @property
    def slips(self) -> list[str]:
        """What went wrong, in a word or two for each kind."""
        wrong = (task for task in self.tasks if task.status != "passed")
        return [*dict.fromkeys(task.mistake or STATUS_WORDS[task.status] for task in wrong)]

    def task(self, name: str) -> TaskResult:
        return next(task for task in self.tasks if task.name == name)

    def summary(self, file: str) -> dict[str, Any]:
        """What `--json` prints."""
        keys = ("name", "status", "score", "max_score", "mistake", "message", "advice")
        tasks = [
            {key: getattr(task, key) for key in keys}
            | {"criteria": [vars(criterion) for criterion in task.criteria]}
            for task in self.tasks
        ]
        totals = {"score": self.score, "max_score": self.max_score}
        return {"file": file, "unit": self.unit, **totals, "tasks": tasks, "notes": self.notes}
