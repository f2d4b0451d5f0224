"""The `student` that a test receives: one of the student's functions, behind the runner."""

import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from grader.checks.expect import Expectation, Fault, Shaped
from grader.errors import GraderFault
from grader.paths import TASK_MODULE
from grader.runner.connection import Stopped
from grader.runner.student_code import StudentCode
from grader.runner.wire import Outcome
from grader.tasks import Task

Args = tuple[Any, ...]


class Oracle(Protocol):
    """What grading knows of any call, and a student's own check does not."""

    def expected(self, task: str, args: Args) -> Expectation: ...

    def outcome(self, task: str, mistakes: tuple[int, ...], args: Args) -> Outcome:
        """Of the task's known mistakes at these positions together, or with none, the reference."""


@dataclass
class Trial:
    """One call, with the form of its result judged apart from its numbers."""

    args: Args
    expected: Expectation
    outcome: Outcome  # its value is in the stated form, if it could be read so
    fault: Fault | None
    slips: set[str] = field(default_factory=set)  # of form
    as_returned: Fault | None = None  # what was wrong before the form was put right

    @classmethod
    def of(cls, args: Args, expected: Expectation, outcome: Outcome, turned: bool) -> "Trial":
        value, slips = (None, set()) if outcome.error else expected.read(outcome.value, turned)
        read = replace(outcome, value=value) if slips else outcome
        as_returned = expected.judge(outcome) if slips else None
        return cls(args, expected, read, expected.judge(read), slips, as_returned)


def judge_all(calls: Sequence[tuple[Args, Expectation, Outcome]]) -> tuple[list[Trial], bool]:
    """The trials, and whether their results come back transposed, the square ones too."""
    trials = [Trial.of(*call, turned=False) for call in calls]
    if any("transposed" in trial.slips and not trial.fault for trial in trials) or (
        sum("transposed" in trial.slips for trial in trials) > 1
    ):
        return [Trial.of(*call, turned=True) for call in calls], True
    return trials, False


class WrongResult(AssertionError):
    def __init__(self, trial: Trial) -> None:
        super().__init__(f"got {trial.fault and trial.fault.text}")
        self.trial = trial


def pack(args: Args) -> bytes:
    """Arguments, to be sent to the child. A function of the task's own cannot go there."""
    try:
        packed = pickle.dumps(args)
    except (pickle.PicklingError, AttributeError, TypeError):
        packed = TASK_MODULE.encode()
    if TASK_MODULE.encode() in packed:
        raise GraderFault(
            "an argument cannot be sent to the student's code. Pass numbers, text, arrays, lists "
            "and the kernels of grader.authoring, but no function or class of your own."
        )
    return packed


@dataclass
class Student:
    task: Task
    code: StudentCode
    oracle: Oracle | None = None
    strict: bool = False  # a slip of form fails the test, since nobody else will report it
    stopped: Stopped | None = None  # once set, the task makes no more calls
    trials: list[Trial] = field(default_factory=list)  # those that tests have made
    turned: bool = False
    # Changes to the arguments that get round a slip of the interface, so the numbers can be judged.
    remedies: list[Callable[[Args], Args]] = field(default_factory=list)

    def __call__(self, *args: Any, shape: tuple[int, ...]) -> Any:
        """Return the function's result, or fail unless it is finite and has this shape."""
        return self.gives(Shaped(shape), *args)

    def matches(self, *args: Any) -> Any:
        """Fail unless the result agrees with the reference. For hidden suites only."""
        return self.gives(self.expected(*args), *args)

    def matches_in_turn(self, args: Sequence[Any], replacements: Sequence[Any]) -> None:
        """Call again and again, changing one argument each time. This catches stale caches."""
        for count in range(len(replacements) + 1):
            self.matches(*replacements[:count], *args[count:])

    def expected(self, *args: Any) -> Expectation:
        if self.oracle is None:
            raise GraderFault("a public test has no reference to compare with")
        return self.oracle.expected(self.task.name, args)

    def gives(self, expected: Expectation, *args: Any) -> Any:
        """Fail unless the result's numbers meet `expected`; return it, in the stated form."""
        self.trials.append(trial := Trial.of(args, expected, self.call(args), self.turned))
        if self.strict and trial.as_returned:
            raise WrongResult(replace(trial, fault=trial.as_returned))
        if trial.fault:
            raise WrongResult(trial)
        return trial.outcome.value

    def call(self, args: Args) -> Outcome:
        if self.stopped:
            raise self.stopped
        for remedy in self.remedies:
            args = remedy(args)
        try:
            return self.unscored(*args)
        except Stopped as stop:
            self.stopped = stop
            raise

    def unscored(self, *args: Any, traced: bool = False) -> Outcome:
        """A call that leaves no mark on the task. May raise Stopped."""
        outcome = self.code.call(self.task.name, pack(args), self.task.memory_mb, traced)
        if error := outcome.error:
            limits = self.code.limits
            if error.kind == "MemoryError":
                memory_mb = self.task.memory_mb or limits.memory_mb
                reason = f"needed more memory than the limit of {memory_mb:g} MB"
            elif error.kind == "OSError" and "File too large" in error.text:
                reason = f"wrote more than the limit of {limits.file_mb:g} MB to a file"
            else:
                return outcome
            self.code.close()  # the next task should not inherit what is left behind
            raise Stopped(reason, error.line, by_limit=True)
        return outcome
