"""One task of one file, on its way to a result."""

from typing import TYPE_CHECKING

from grader.checks import credit, diagnose, evidence, inspection, remedies
from grader.checks.advice import advise
from grader.checks.exceptions import explain
from grader.checks.failures import BrokenProperty, Failure, NotRun, WrongHiddenCall
from grader.checks.form import SLIPS
from grader.checks.plugin import Subject
from grader.checks.proxy import Student, Trial, WrongResult, judge_all
from grader.checks.result import Criterion, Finding, Status, TaskResult
from grader.errors import GraderFault
from grader.runner import source
from grader.runner.connection import Stopped

if TYPE_CHECKING:
    from grader.checks.grader import Grader

EXAMPLES, UNCHANGED = "the public examples", "arguments left unchanged"


class Attempt:
    def __init__(self, grader: "Grader", student: Student) -> None:
        self.grader, self.student, self.name = grader, student, student.task.name
        self.program, self.task_key = student.code.program, grader.key.task_key(self.name)
        lines = inspection.lines_of(self.program, self.name)
        self.result = TaskResult(self.name, "passed", 0.0, float(student.task.points), lines=lines)
        self.is_settled = False
        self.trials: list[Trial] = []  # of the examples
        self.diagnosis = diagnose.Diagnosis()  # of wrong numbers
        self.remedied: list[Finding] = []

    def try_examples(self) -> None:
        code, cut_short = self.student.code, inspection.cut_short(self.program, self.name)
        if broken := inspection.syntax_error(self.program, self.name):
            return self._settle_on(broken)
        if inspection.is_unwritten(self.program, self.name):
            replaced = inspection.replaced_by_stub(self.program, self.name)
            return (
                self._settle_on(cut_short) if cut_short else self._settle("not_started", replaced)
            )
        try:
            if not code.defines(self.name, self.student.task.memory_mb):
                names = self.grader.unit.task_names
                why = inspection.why_missing(self.program, self.name, code.skipped, names)
                self.result.findings = inspection.cause_of_missing(self.name, code.skipped)
                return self._settle("error", NotRun("missing", why))
            self._call_examples()
            first = self.trials[0].outcome if self.trials else None
            if cut_short and first and first.value is None and not first.error:
                return self._settle_on(cut_short)
            return self._diagnose()
        except Stopped as stop:
            return self._settle("limit" if stop.by_limit else "error", self._stopped(stop))

    def _call_examples(self) -> None:
        student = self.student
        calls = [(e.args, want, student.call(e.args)) for e, want in self.task_key.examples]
        self.trials, student.turned = judge_all(calls)

    def _diagnose(self) -> None:
        student, key, shown = self.student, self.grader.key, None
        if remedies.changed_argument(self.task_key, self.trials):
            student.remedies.append(remedies.separate)
            self._call_examples()
        if self._has_wrong_numbers():
            self.diagnosis = diagnose.from_catalogue(student, key, self.trials)
        if self._has_wrong_numbers() and not self.diagnosis.findings:
            if found := remedies.find(student, self.task_key, self.trials):
                self.remedied, shown = [found[0]], found[1]
                self._call_examples()
                self.diagnosis = diagnose.from_catalogue(student, key, self.trials)
            if self._has_wrong_numbers() and not self.diagnosis.findings:
                general = diagnose.from_patterns(student, key, self.trials)
                self.diagnosis = general if general.findings else self.diagnosis
        self.diagnosis.has_every_example = len(self.trials) >= 5 and not self._has_wrong_numbers()
        examples = [example for example, _ in self.task_key.examples]
        pairs = list(zip(examples, self.trials, strict=True))
        wrong = [pair for pair in pairs if pair[1].fault]
        if shown := self.diagnosis.shown or (None if wrong else shown):
            failing = [(example, shown) for example in examples if example.args is shown.args]
        else:
            failing = wrong or [(e, t) for e, t in pairs if t.as_returned or t.outcome.changed]
        if failing:
            example, trial = min(
                failing, key=lambda p: (p[0].role == "edge", evidence.size(p[1].args))
            )
            self._fail(evidence.public_failure(self.program, example.title, trial), trial)
            self.result.curve = next(filter(None, (evidence.curve(*pair) for pair in wrong)), None)

    def _has_wrong_numbers(self) -> bool:
        return any(trial.fault for trial in self.trials)

    def run_suite(self) -> None:
        grader, student, result = self.grader, self.student, self.result
        checks = grader.suite.checks(self.name)
        if grader.oracle and not checks:
            raise GraderFault(f"{student.task.hidden_tests} has no function named test_...")
        verdicts = []
        for check in checks:
            failure = grader.suite.run(check, Subject(lambda _: student, grader.seed))
            if student.stopped:
                break
            if failure and result.status == "passed":
                self._report_check(check.name, failure)
            verdicts.append((check.name, failure is None, check.weight))
        is_right = not self._has_wrong_numbers() and all(passed for _, passed, _ in verdicts)
        if stop := student.stopped:
            self._settle("limit" if stop.by_limit else "error", self._stopped(stop))
        if grader.oracle and not (is_right and not stop and not self._slips()):
            failed = (f"the check of: {name}" for name, passed, _ in verdicts if not passed)
            return self._give_credit(is_right and not stop, next(failed, ""))
        slips = self._slips()
        self.result.findings = [*self.diagnosis.findings, *slips]
        if slips and result.status == "passed":
            result.status = "failed"
        if self.trials:
            verdicts.append((EXAMPLES, is_right or not self._has_wrong_numbers(), 1))
        verdicts += [(slip.id, False, 1) for slip in slips]
        verdicts += [(UNCHANGED, True, 1)] * (bool(verdicts) and result.status == "passed")
        return None if stop else self._count(verdicts)

    def _report_check(self, name: str, failure: BaseException) -> None:
        trial = failure.trial if isinstance(failure, WrongResult) else None
        if self.grader.oracle:
            self._fail(evidence.hidden_failure(self.program, name, trial), trial, public=False)
        elif trial:
            error = trial.outcome.error
            found = explain(error, self.student.code.skipped, self.program) if error else None
            self.diagnosis.findings = [found] if found else []
            self._fail(evidence.public_failure(self.program, name, trial), trial)
        else:
            self._fail(BrokenProperty(name, str(failure)), None)

    def _slips(self) -> list[Finding]:
        """Those of form and interface, which leave the numbers alone."""
        trials = [*self.trials, *self.student.trials]
        kinds = {kind for trial in trials for kind in trial.slips}
        if any(trial.fault and trial.fault.kind in ("shape", "type") for trial in trials):
            kinds &= {"not-an-array"}  # a wrong shape that can be read now and then, by chance
        known = self.grader.key.mistakes(self.name) if kinds else []
        if known and self.diagnosis.findings:  # what comes with the named mistake is part of it
            kinds -= {
                k for suspect in self.diagnosis.suspects for n in suspect for k in known[n].slips
            }
        found = [Finding(kind, says) for kind, says in SLIPS.items() if kind in kinds]
        # The task may have better words for this very slip.
        own = [m for m in known if m.is_form_only and set(m.slips) == kinds][:1]
        changed = remedies.changed_argument(self.task_key, trials)
        found = [Finding(m.id, m.says) for m in own] or found
        return [*self.remedied, *found, *filter(None, [changed])]

    def _count(self, verdicts: list[tuple[str, bool, float]]) -> None:
        """Share the points among the checks: for a right answer, and in a student's own check."""
        result = self.result
        share = result.max_score / (sum(weight for _, _, weight in verdicts) or 1)
        result.criteria = [Criterion(n, passed, round(w * share, 2)) for n, passed, w in verdicts]
        lost = sum(weight * share for _, passed, weight in verdicts if not passed)
        result.score = max(0.0, round(result.max_score - lost, 2))

    def _give_credit(self, numbers_are_right: bool, failed_check: str) -> None:
        """List what was earned, and each cause of the rest."""
        grader, student, result = self.grader, self.student, self.result
        given, stop = credit.Credit(1, "form", "", []), student.stopped
        if not numbers_are_right and grader.oracle:
            trials = grader.hidden_trials(student)
            given = credit.for_numbers(
                student.task, grader.key, grader.oracle, self.diagnosis, trials, failed_check
            )
        slips = self._slips()
        steps = [(given.cause, given.share)]
        if stop:
            is_sound = result.failure and not any(t.fault for t in (*self.trials, *student.trials))
            steps = [] if is_sound and given.share else steps
            if is_sound or given.share > credit.UNNAMED:
                steps.append((f"it {stop.reason}", credit.AFTER_A_LIMIT))
            given = credit.Credit(0, "partial", "", given.findings) if is_sound else given
        steps += credit.for_slips(student.task, grader.key, slips)
        left, lost = result.max_score, []
        for cause, share in steps:
            # Rounding must never lift a failed task to full marks.
            kept = max(min(round(left * share, 2), round(left - 0.01, 2)), 0) if share < 1 else left
            lost += [Criterion(cause, False, round(left - kept, 2))] * (kept < left)
            left = kept
        earned = [Criterion(credit.BANDS[given.band].earned_for, True, left)] * bool(left)
        result.score, result.criteria, result.findings = (
            left,
            earned + lost,
            [*given.findings, *slips],
        )
        if result.status == "passed":  # only the form is wrong, and only on hidden inputs
            result.status, result.failure = (
                "failed",
                WrongHiddenCall("the form of the result", "form"),
            )

    def weigh_technique(self) -> None:
        result, at_stake = self.result, self.grader.unit.rules.technique_points
        if result.status == "passed" or (at_stake and result.score):
            result.advice = advise(self.student, self.task_key.technique)
        if result.advice:
            result.technique_penalty = min(at_stake, result.score)
            result.score = round(result.score - result.technique_penalty, 2)

    def _fail(self, failure: Failure, trial: Trial | None, public: bool = True) -> None:
        self.result.status = "error" if trial and trial.fault and trial.outcome.error else "failed"
        self.result.failure = failure
        if trial and public:
            module = self.grader.module or self.grader.unit.filename.removesuffix(".py")
            self.result.paste = evidence.paste(module, self.name, trial.args)

    def _stopped(self, stop: Stopped) -> NotRun:
        place = evidence.place(self.program, stop.line or (self.result.lines or (0,))[0])
        return NotRun("stopped", stop.reason, place)

    def _settle_on(self, block: source.Skipped) -> None:
        self._settle(
            "error", NotRun("syntax", block.reason, evidence.place(self.program, block.line))
        )

    def _settle(self, status: Status, failure: Failure | None) -> None:
        """The function is not called again."""
        result, self.is_settled = self.result, True
        result.status, result.failure, result.paste, result.curve = status, failure, "", None
