"""Examine one file and return its result. A student's check and grading both come here."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field

import numpy as np

from grader.checks import inspection, wording
from grader.checks.advice import advise
from grader.checks.diagnose import changed_argument, diagnose
from grader.checks.exceptions import explain
from grader.checks.families import Finding
from grader.checks.key import Key
from grader.checks.plugin import Subject
from grader.checks.proxy import Oracle, Student, Trial, WrongResult
from grader.checks.result import Criterion, Result, Status, TaskResult
from grader.checks.suite import Suite
from grader.runner import source
from grader.runner.child import MISSING
from grader.runner.connection import Stopped
from grader.runner.launch import Launcher
from grader.runner.limits import Limits
from grader.runner.submission import Submission
from grader.tasks import Task, Unit

EXAMPLES = "the public examples"
UNCHANGED = "arguments left unchanged"
MAX_NOTES = 10


@dataclass(frozen=True)
class Examiner:
    unit: Unit
    suite: Suite
    key: Key
    launcher: Launcher
    limits: Limits = field(default_factory=Limits)
    seed: int = 0
    oracle: Oracle | None = None  # given when the suite is the hidden one
    points: Mapping[str, float] = field(default_factory=dict)  # where not the table's
    technique_points: float = 0

    def max_score(self, task: Task) -> float:
        return float(self.points.get(task.name, task.points))

    def examine(self, data: bytes, tasks: Sequence[Task] = ()) -> Result:
        tasks = tasks or self.unit.tasks
        try:
            program = source.parse(data, [task.name for task in self.unit.tasks])
        except source.Unreadable as problem:
            max_scores = {task.name: self.max_score(task) for task in tasks}
            return Result.unmarked(self.unit.name, max_scores, str(problem))
        # The child seeds its generators from this, so it must not lead back to the course's seed.
        entropy = int.from_bytes(hashlib.sha256(f"child {self.seed}".encode()).digest()[:8])
        submission = Submission(program, self.launcher, self.limits, entropy)
        with closing(submission), np.errstate(all="ignore"):
            attempts = [_Attempt(self, Student(task, submission, self.oracle)) for task in tasks]
            # A task with a memory limit of its own needs a new child, so those go together.
            for memory_mb in dict.fromkeys(task.memory_mb for task in tasks):
                _in_one_child([a for a in attempts if a.student.task.memory_mb == memory_mb])
                submission.close()
        notes = [f"Skipped: line {block.line} {block.reason}" for block in submission.skipped]
        if len(notes) > MAX_NOTES:
            notes[MAX_NOTES:] = [f"Skipped: {len(notes) - MAX_NOTES} more top-level statements"]
        return Result(self.unit.name, [attempt.result for attempt in attempts], notes)


def _in_one_child(attempts: list["_Attempt"]) -> None:
    """Whatever may be quoted back is gathered before the child has seen a hidden input."""
    for step in (_Attempt.try_examples, _Attempt.run_suite, _Attempt.weigh_technique):
        for attempt in attempts:
            if not attempt.is_settled:
                step(attempt)


class _Attempt:
    """One task of one file, on its way to a result."""

    def __init__(self, examiner: Examiner, student: Student) -> None:
        self.examiner, self.student = examiner, student
        self.name = student.task.name
        self.program = student.submission.program
        self.sheet = examiner.key.sheet(self.name)
        points = examiner.max_score(student.task)
        lines = inspection.lines_of(self.program, self.name)
        self.result = TaskResult(self.name, "passed", 0.0, points, lines=lines)
        self.is_settled = False
        self.trials: list[Trial] = []

    def try_examples(self) -> None:
        cut_short = inspection.cut_short(self.program, self.name)
        if broken := inspection.syntax_error(self.program, self.name):
            return self._settle_on(broken)
        if inspection.is_unwritten(self.program, self.name):
            note = inspection.replaced_by_stub(self.program, self.name)
            detail = {"Note": note} if note else {}
            return self._settle_on(cut_short) if cut_short else self._settle("not_started", detail)
        try:
            self.trials = [self.student.attempt(want, e.args) for e, want in self.sheet.examples]
        except Stopped as stop:
            return self._stop(stop)
        first = self.trials[0].outcome
        if first.error and first.error.kind == MISSING:
            names = [task.name for task in self.examiner.unit.tasks]
            skipped = self.student.submission.skipped
            why = inspection.why_missing(self.program, self.name, skipped, names)
            return self._settle("error", {"Problem": why})
        if cut_short and first.value is None and not first.error:
            return self._settle_on(cut_short)
        return self._report_examples()

    def _report_examples(self) -> None:
        pairs = zip((example for example, _ in self.sheet.examples), self.trials, strict=True)
        failing = [(example, t) for example, t in pairs if t.fault or t.outcome.changed]
        if not failing:
            return
        example, trial = min(
            failing,
            key=lambda pair: (
                not pair[1].fault,
                pair[0].role == "edge",
                wording.size(pair[1].args),
            ),
        )
        finding = diagnose(self.student, self.examiner.key, self.trials)
        self._fail(wording.public_failure(self.program, example.title, trial), trial, finding)
        self.result.curve = next(filter(None, (wording.curve(*pair) for pair in failing)), None)

    def run_suite(self) -> None:
        examiner = self.examiner
        subject = Subject(lambda _: self.student, examiner.seed)
        verdicts = []
        for check in examiner.suite.checks(self.name):
            failure = examiner.suite.run(check, subject)
            if self.student.stopped:
                return self._stop(self.student.stopped)
            if failure and self.result.status == "passed":
                self._report_check(check.name, failure)
            verdicts.append((check.name, failure is None, check.weight))
        if self.student.changed and self.result.status == "passed":
            self._fail({}, None, changed_argument(self.sheet, self.student.changed))
        # These two are easy to meet without solving anything, so they need one real success.
        solved_some = any(passed for _, passed, _ in verdicts)
        verdicts += [
            (EXAMPLES, solved_some and not any(trial.fault for trial in self.trials), 1),
            (UNCHANGED, solved_some and not self.student.changed, 1),
        ]
        return self._score(verdicts)

    def _report_check(self, name: str, failure: BaseException) -> None:
        trial = failure.trial if isinstance(failure, WrongResult) else None
        if self.examiner.oracle:
            self._fail(wording.hidden_failure(self.program, name, failure), trial, None, False)
        elif trial:
            error = trial.outcome.error
            finding = explain(error, self.student.submission.skipped) if error else None
            self._fail(wording.public_failure(self.program, name, trial), trial, finding)
        else:
            self._fail(
                {"Check": name, "Got": str(failure) or "a result that breaks it"}, None, None
            )

    def _score(self, verdicts: list[tuple[str, bool, float]]) -> None:
        result = self.result
        share = result.max_score / sum(weight for _, _, weight in verdicts)
        result.criteria = [Criterion(n, passed, round(w * share, 2)) for n, passed, w in verdicts]
        lost = sum(weight * share for _, passed, weight in verdicts if not passed)
        # Rounding must never lift a failed task to full marks.
        result.score = max(0.0, round(result.max_score - (max(lost, 0.01) if lost else 0), 2))

    def weigh_technique(self) -> None:
        result, at_stake = self.result, self.examiner.technique_points
        if result.status == "passed" or (at_stake and result.score):
            result.advice = advise(self.student, self.sheet.technique)
        if result.advice:
            result.technique_penalty = min(at_stake, result.score)
            result.score = round(result.score - result.technique_penalty, 2)

    def _fail(
        self,
        detail: dict[str, str],
        trial: Trial | None,
        finding: Finding | None,
        public: bool = True,
    ) -> None:
        result = self.result
        result.status = "error" if trial and trial.fault and trial.outcome.error else "failed"
        result.detail = detail
        if finding:
            result.mistake, result.detail["Likely"] = finding.id, finding.says
        if trial and public:
            unit = self.examiner.unit  # graded work comes from a handout, not from a checkout
            module = unit.filename.removesuffix(".py") if self.examiner.oracle else unit.module
            result.paste = wording.paste(module, self.name, trial.args)

    def _stop(self, stop: Stopped) -> None:
        line = stop.line or (self.result.lines or (0,))[0]
        detail = {"Problem": f"{self.name} {stop.reason}."} | wording.place(self.program, line)
        mistake, likely = self.result.mistake, self.result.detail.get("Likely")
        self._settle("limit" if stop.by_limit else "error", detail)
        if likely:  # found on the examples, before it was stopped
            self.result.mistake, detail["Likely"] = mistake, likely

    def _settle_on(self, block: source.Skipped) -> None:
        detail = {"Problem": f"Line {block.line} {block.reason}."}
        self._settle("error", detail | wording.place(self.program, block.line))

    def _settle(self, status: Status, detail: dict[str, str]) -> None:
        """End the task with no points."""
        result = self.result
        self.result = TaskResult(self.name, status, 0.0, result.max_score, None, detail)
        self.result.lines = result.lines
        self.is_settled = True
