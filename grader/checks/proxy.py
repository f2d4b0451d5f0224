"""The `student` that a test receives: one of the student's functions, behind the runner."""

import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from grader.checks.expect import Expectation, Fault, Shaped
from grader.errors import GraderFault
from grader.paths import TASK_MODULE
from grader.runner.connection import Stopped
from grader.runner.student_code import StudentCode
from grader.runner.wire import Outcome
from grader.tasks import Task

# Given a task, its arguments and their pickle, says what the reference expects.
Oracle = Callable[[str, tuple[Any, ...], bytes], Expectation]


@dataclass
class Trial:
    args: tuple[Any, ...]
    expected: Expectation
    outcome: Outcome
    fault: Fault | None


class WrongResult(AssertionError):
    def __init__(self, trial: Trial) -> None:
        super().__init__(f"got {trial.fault and trial.fault.text}")
        self.trial = trial


def pack(args: tuple[Any, ...]) -> bytes:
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
    stopped: Stopped | None = None  # once set, the task makes no more calls
    changed: set[int] = field(default_factory=set)  # positions of arguments it has altered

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
        return self.oracle(self.task.name, args, pack(args))

    def gives(self, expected: Expectation, *args: Any) -> Any:
        """Fail unless the result meets `expected`; return the result."""
        trial = self.attempt(expected, args)
        if trial.fault:
            raise WrongResult(trial)
        return trial.outcome.value

    def attempt(self, expected: Expectation, args: tuple[Any, ...]) -> Trial:
        if self.stopped:
            raise self.stopped
        try:
            outcome = self.unscored(*args)
        except Stopped as stop:
            self.stopped = stop
            raise
        self.changed.update(i for i in outcome.changed if i < len(args))
        return Trial(args, expected, outcome, expected.judge(outcome))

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
