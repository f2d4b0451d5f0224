"""Every call that a task's hidden tests make. A test itself stops at its first failure."""

import contextlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.checks.expect import Expectation
from grader.checks.plugin import Subject
from grader.checks.proxy import Args, Student, Trial, pack
from grader.checks.suite import Suite
from grader.runner.connection import Stopped
from grader.runner.wire import Outcome

MAX_ROWS = 2000  # of an argument. A known mistake might need more memory on a larger one
Calls = dict[bytes, tuple[Args, Expectation]]


@dataclass
class _Reference(Student):
    def unscored(self, *args: Any, traced: bool = False) -> Outcome:
        assert self.oracle
        return self.oracle.outcome(self.task.name, (), args)


def record(suite: Suite, seed: int, student: Student) -> Calls:
    """Run the tests on the reference. The calls are the same for the whole class."""
    reference = _Reference(student.task, student.code, student.oracle)
    for check in suite.checks(student.task.name):
        suite.run(check, Subject(lambda _: reference, seed))
    calls: Calls = {}
    for trial in (trial for trial in reference.trials if _rows(trial.args) <= MAX_ROWS):
        # A test may look at only one aspect of a result. One with a rule of its own knows best.
        has_own_rule = not type(trial.expected).__module__.startswith("grader.")
        expected = trial.expected if has_own_rule else reference.expected(*trial.args)
        calls[pack(trial.args)] = trial.args, expected
    return calls


def _rows(args: Args) -> int:
    return max((len(arg) for arg in args if isinstance(arg, np.ndarray) and arg.ndim), default=0)


def replay(calls: Calls, student: Student) -> list[Trial]:
    """Make those calls that the tests did not reach, as far as the task's limits allow."""
    made = {pack(trial.args): trial for trial in student.trials}
    trials = []
    for packed, (args, expected) in calls.items():
        if known := made.get(packed):  # its form has been put right already
            is_judged = known.expected is expected
            trials.append(known if is_judged else Trial.of(args, expected, known.outcome, False))
            continue
        with contextlib.suppress(Stopped):
            trials.append(Trial.of(args, expected, student.call(args), student.turned))
    return trials
