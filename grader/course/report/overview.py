"""How a class did in one unit: the numbers behind the report."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from grader.checks.result import STATUS_WORDS, TaskResult
from grader.course.core.gradebook import GradeRow
from grader.course.core.grades import GradeTable
from grader.course.pages.markup import duration, percent

BINS = 10
LOW_SHARE = 0.5  # of the code's points, which wait for no marker
REVIEW, NOT_GRADED, LOW, LATE, WAITING, MISSING = CONCERNS = (
    "Needs review",
    "Not graded",
    "Under half of the code's points",
    "Late",
    "Awaiting marks",
    "Not submitted",
)


@dataclass
class Bin:
    students: int = 0
    waiting: int = 0  # those of them who await marks


@dataclass
class Mistake:
    task: str
    name: str
    explanations: Counter[str]  # a general family words it for each student
    students: list[GradeRow]


@dataclass
class TaskSummary:
    name: str
    statuses: dict[str, int]
    mean: float
    commonest_cause: list[tuple[str, int]]  # of lost points, if any were lost


@dataclass
class QuestionSummary:
    name: str
    marks: list[float]
    waiting: int
    blank: int


class Overview:
    def __init__(self, table: GradeTable) -> None:
        self.table, self.unit = table, table.unit
        self.graded = [row for row in table.rows.values() if row.record]
        self.states = Counter(row.state for row in table.rows.values())
        scores = [row.score for row in self.graded]
        self.median = round(statistics.median(scores), 2) if scores else None
        self.mean = statistics.fmean(scores) if scores else None
        self.all_passed = sum(s.record.result.passed for s in self.graded if s.record)
        self.concerns: dict[str, list[tuple[GradeRow, str]]] = {title: [] for title in CONCERNS}
        for row in table.rows.values():
            for title, why in self._concerns(row):
                self.concerns[title].append((row, why))
        self.concerns[LOW].sort(key=lambda concern: self._code_points(concern[0]))

    def histogram(self) -> list[Bin]:
        """A bin for each tenth of the points. The last takes full marks and more."""
        bins = [Bin() for _ in range(BINS)]
        for row in self.graded:
            share = percent(row.score, self.table.max_score)
            chosen = bins[min(int(share * BINS / 100), BINS - 1)]
            chosen.students += 1
            chosen.waiting += row.state == "awaiting marks"
        return bins

    def tasks(self) -> Iterator[TaskSummary]:
        for name in (task.name for task in self.unit.tasks):
            results = [result for _, result in self._results() if result.name == name]
            statuses = Counter(result.status for result in results)
            missed = Counter(c.name for result in results for c in result.criteria if not c.passed)
            yield TaskSummary(
                name,
                {status: statuses[status] for status in STATUS_WORDS},
                statistics.fmean(row.marks[name].score for row in self.graded),
                missed.most_common(1),
            )

    def questions(self) -> Iterator[QuestionSummary]:
        for name in self.table.questions:
            marks = [row.marks[name] for row in self.graded]
            waiting = sum(mark.needs_marking for mark in marks)
            given = [m.score for m in marks if m.manual is not None and not m.needs_marking]
            yield QuestionSummary(name, given, waiting, len(marks) - waiting - len(given))

    def mistakes(self) -> list[Mistake]:
        """The commonest first."""
        found: dict[tuple[str, str], Mistake] = {}
        for row, result in self._results():
            for finding in result.findings:
                key = result.name, finding.id
                mistake = found.setdefault(key, Mistake(*key, Counter(), []))
                mistake.explanations[finding.says] += 1
                mistake.students.append(row)
        return sorted(found.values(), key=lambda mistake: -len(mistake.students))

    def unnamed(self) -> Counter[str]:
        """By task, how many attempts went wrong in a way that has no name."""
        return Counter(
            result.name
            for _, result in self._results()
            if result.status not in ("passed", "not_started") and not result.mistake
        )

    def advice(self) -> list[tuple[str, int]]:
        students = defaultdict(set)
        for row, result in self._results():
            for text in result.advice:
                students[text].add(row.student)
        return Counter({text: len(ids) for text, ids in students.items()}).most_common()

    def _results(self) -> Iterator[tuple[GradeRow, TaskResult]]:
        for row in self.graded:
            assert row.record
            yield from ((row, result) for result in row.record.result.tasks)

    def _code_points(self, row: GradeRow) -> float:
        return round(sum(row.marks[task.name].score for task in self.unit.tasks), 2)

    def _concerns(self, row: GradeRow) -> Iterator[tuple[str, str]]:
        if row.attention:
            yield (
                NOT_GRADED if row.state == "not graded" else REVIEW,
                " ".join(row.attention),
            )
        if row.state == "not submitted":
            yield MISSING, ""
        if row.state == "awaiting marks":
            yield WAITING, ""
        if row.seconds_late:
            cost = f"{row.late_penalty:g} points off" if row.late_penalty else "no penalty"
            yield LATE, f"By {duration(row.seconds_late)}; {cost}."
        if row.record:
            result, points = row.record.result, self._code_points(row)
            if points < LOW_SHARE * result.max_score:
                yield LOW, f"{points:g} of {result.max_score:g}. {', '.join(result.slips)}"
