"""Grade one file and return its result. A student's check and grading both come here."""

import hashlib
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from grader.checks import evidence, inspection
from grader.checks.advice import advise
from grader.checks.allowances import allowing
from grader.checks.diagnose import changed_argument, diagnose
from grader.checks.exceptions import explain
from grader.checks.failures import BrokenProperty, Failure, NotRun
from grader.checks.key import Key
from grader.checks.plugin import Subject
from grader.checks.proxy import Oracle, Student, Trial, WrongResult
from grader.checks.result import Criterion, Finding, Result, Status, TaskResult
from grader.checks.suite import Suite
from grader.errors import GraderFault
from grader.runner import source
from grader.runner.connection import Stopped
from grader.runner.launch import Launcher
from grader.runner.student_code import StudentCode
from grader.tasks import Task, Unit

EXAMPLES = "the public examples"
UNCHANGED = "arguments left unchanged"
MAX_NOTES = 10


@dataclass(frozen=True)
class Grader:
    unit: Unit
    suite: Suite
    key: Key
    launcher: Launcher
    seed: int = 0
    oracle: Oracle | None = None  # given when the suite is the hidden one
    module: str = ""  # how Python imports the file, if not by its own name

    def grade(self, data: bytes, tasks: Sequence[Task] = ()) -> Result:
        tasks, rules = tasks or self.unit.tasks, self.unit.rules
        try:
            program = source.parse(data, self.unit.task_names)
        except source.UnreadableCode as problem:
            max_scores = {task.name: float(task.points) for task in tasks}
            return Result.unmarked(self.unit.name, max_scores, str(problem))
        # The child seeds its generators from this, so it must not lead back to the course's seed.
        entropy = int.from_bytes(hashlib.sha256(f"child {self.seed}".encode()).digest()[:8])
        code = StudentCode(program, self.launcher, rules.limits, entropy)
        with closing(code), np.errstate(all="ignore"), allowing(rules.jitter):
            attempts = [_Attempt(self, Student(task, code, self.oracle)) for task in tasks]
            # A task with a memory limit of its own needs a new child, so those go together.
            for memory_mb in dict.fromkeys(task.memory_mb for task in tasks):
                _in_one_child([a for a in attempts if a.student.task.memory_mb == memory_mb])
                code.close()
        notes = [f"Skipped: line {block.line} {block.reason}" for block in code.skipped]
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

    def __init__(self, grader: Grader, student: Student) -> None:
        self.grader, self.student = grader, student
        self.name = student.task.name
        self.program = student.code.program
        self.task_key = grader.key.task_key(self.name)
        lines = inspection.lines_of(self.program, self.name)
        self.result = TaskResult(self.name, "passed", 0.0, float(student.task.points), lines=lines)
        self.is_settled = False
        self.trials: list[Trial] = []

    def try_examples(self) -> None:
        cut_short = inspection.cut_short(self.program, self.name)
        if broken := inspection.syntax_error(self.program, self.name):
            return self._settle_on(broken)
        if inspection.is_unwritten(self.program, self.name):
            replaced = inspection.replaced_by_stub(self.program, self.name)
            return (
                self._settle_on(cut_short) if cut_short else self._settle("not_started", replaced)
            )
        try:
            if not self.student.code.defines(self.name):
                skipped, names = self.student.code.skipped, self.grader.unit.task_names
                why = inspection.why_missing(self.program, self.name, skipped, names)
                return self._settle("error", NotRun("missing", why))
            self.trials = [self.student.attempt(want, e.args) for e, want in self.task_key.examples]
        except Stopped as stop:
            return self._stop(stop)
        if cut_short and any(
            t.outcome.value is None and not t.outcome.error for t in self.trials[:1]
        ):
            return self._settle_on(cut_short)
        return self._report_examples()

    def _report_examples(self) -> None:
        pairs = zip((example for example, _ in self.task_key.examples), self.trials, strict=True)
        failing = [(example, t) for example, t in pairs if t.fault or t.outcome.changed]
        if not failing:
            return
        example, trial = min(
            failing,
            key=lambda pair: (
                not pair[1].fault,
                pair[0].role == "edge",
                evidence.size(pair[1].args),
            ),
        )
        finding = diagnose(self.student, self.grader.key, self.trials)
        self._fail(evidence.public_failure(self.program, example.title, trial), trial, finding)
        self.result.curve = next(filter(None, (evidence.curve(*pair) for pair in failing)), None)

    def run_suite(self) -> None:
        grader = self.grader
        if grader.oracle and not grader.suite.checks(self.name):
            raise GraderFault(f"{self.student.task.hidden_tests} has no function named test_...")
        subject = Subject(lambda _: self.student, grader.seed)
        verdicts = []
        for check in grader.suite.checks(self.name):
            failure = grader.suite.run(check, subject)
            if self.student.stopped:
                return self._stop(self.student.stopped)
            if failure and self.result.status == "passed":
                self._report_check(check.name, failure)
            verdicts.append((check.name, failure is None, check.weight))
        if self.student.changed and self.result.status == "passed":
            self._fail(None, None, changed_argument(self.task_key, self.student.changed))
        # These two are easy to meet without solving anything, so they need one real success.
        solved_some = any(passed for _, passed, _ in verdicts) or not verdicts
        if self.trials:
            verdicts.append((EXAMPLES, solved_some and not any(t.fault for t in self.trials), 1))
        if verdicts:
            verdicts.append((UNCHANGED, solved_some and not self.student.changed, 1))
        return self._score(verdicts)

    def _report_check(self, name: str, failure: BaseException) -> None:
        trial = failure.trial if isinstance(failure, WrongResult) else None
        if self.grader.oracle:
            self._fail(evidence.hidden_failure(self.program, name, trial), trial, None, False)
        elif trial:
            error = trial.outcome.error
            finding = explain(error, self.student.code.skipped) if error else None
            self._fail(evidence.public_failure(self.program, name, trial), trial, finding)
        else:
            self._fail(BrokenProperty(name, str(failure)), None, None)

    def _score(self, verdicts: list[tuple[str, bool, float]]) -> None:
        result = self.result
        share = result.max_score / (sum(weight for _, _, weight in verdicts) or 1)
        result.criteria = [Criterion(n, passed, round(w * share, 2)) for n, passed, w in verdicts]
        lost = sum(weight * share for _, passed, weight in verdicts if not passed)
        # Rounding must never lift a failed task to full marks.
        result.score = max(0.0, round(result.max_score - (max(lost, 0.01) if lost else 0), 2))

    def weigh_technique(self) -> None:
        result, at_stake = self.result, self.grader.unit.rules.technique_points
        if result.status == "passed" or (at_stake and result.score):
            result.advice = advise(self.student, self.task_key.technique)
        if result.advice:
            result.technique_penalty = min(at_stake, result.score)
            result.score = round(result.score - result.technique_penalty, 2)

    def _fail(
        self,
        failure: Failure | None,
        trial: Trial | None,
        finding: Finding | None,
        public: bool = True,
    ) -> None:
        result = self.result
        result.status = "error" if trial and trial.fault and trial.outcome.error else "failed"
        result.failure, result.finding = failure, finding
        if trial and public:
            module = self.grader.module or self.grader.unit.filename.removesuffix(".py")
            result.paste = evidence.paste(module, self.name, trial.args)

    def _stop(self, stop: Stopped) -> None:
        place = evidence.place(self.program, stop.line or (self.result.lines or (0,))[0])
        finding = self.result.finding  # found on the examples, before it was stopped
        self._settle("limit" if stop.by_limit else "error", NotRun("stopped", stop.reason, place))
        self.result.finding = finding

    def _settle_on(self, block: source.Skipped) -> None:
        self._settle(
            "error", NotRun("syntax", block.reason, evidence.place(self.program, block.line))
        )

    def _settle(self, status: Status, failure: Failure | None) -> None:
        """End the task with no points."""
        result = self.result
        self.result = TaskResult(
            self.name, status, 0.0, result.max_score, failure, lines=result.lines
        )
        self.is_settled = True
