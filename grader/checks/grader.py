"""Grade one file and return its result. A student's check and grading both come here."""

import hashlib
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field

import numpy as np

from grader.checks import hidden_calls
from grader.checks.allowances import allowing
from grader.checks.attempt import Attempt
from grader.checks.key import Key
from grader.checks.proxy import Oracle, Student, Trial
from grader.checks.result import Result
from grader.checks.suite import Suite
from grader.runner import source
from grader.runner.launch import Launcher
from grader.runner.student_code import StudentCode
from grader.tasks import Task, Unit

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
    _calls: dict[str, hidden_calls.Calls] = field(default_factory=dict)  # by task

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
            attempts = [Attempt(self, Student(task, code, self.oracle)) for task in tasks]
            # A task with a memory limit of its own needs a new child, so those go together.
            for memory_mb in dict.fromkeys(task.memory_mb for task in tasks):
                _in_one_child([a for a in attempts if a.student.task.memory_mb == memory_mb])
                code.close()
        notes = [f"Skipped: line {block.line} {block.reason}" for block in code.skipped]
        if len(notes) > MAX_NOTES:
            notes[MAX_NOTES:] = [f"Skipped: {len(notes) - MAX_NOTES} more top-level statements"]
        return Result(self.unit.name, [attempt.result for attempt in attempts], notes)

    def hidden_trials(self, student: Student) -> list[Trial]:
        if (name := student.task.name) not in self._calls:
            self._calls[name] = hidden_calls.record(self.suite, self.seed, student)
        return hidden_calls.replay(self._calls[name], student)


def _in_one_child(attempts: list[Attempt]) -> None:
    """Whatever may be quoted back is gathered before the child has seen a hidden input."""
    for step in (Attempt.try_examples, Attempt.run_suite, Attempt.weigh_technique):
        for attempt in attempts:
            if not attempt.is_settled:
                step(attempt)
