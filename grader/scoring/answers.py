"""Work out a unit's answer key, and what the reference expects of any call."""

import inspect
import pickle
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from grader.checks.allowances import allowed_jitter, allowing
from grader.checks.diagnose import behaviour_of
from grader.checks.draws import Draws
from grader.checks.evidence import size
from grader.checks.expect import Close, Expectation, Parts
from grader.checks.key import Example, KnownMistake, TaskKey, Variation
from grader.checks.proxy import Trial, pack
from grader.errors import UserError
from grader.paths import broken_file, load_module
from grader.runner import child, wire
from grader.runner.kernels import Kernel, Smooth
from grader.scoring.catalogue import sample_answers
from grader.tasks import Task, Unit


def reference_of(task: Task) -> Callable[..., Any]:
    return getattr(load_module(task.solution), task.name)


class Answers:
    """A `Key` computed from the tasks' solutions, each part when it is first wanted."""

    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self._solutions = {task.name: load_module(task.solution) for task in unit.tasks}
        self._expected: dict[tuple[str, bytes], Expectation] = {}
        self._task_keys: dict[str, TaskKey] = {}
        self._mistakes: dict[str, list[KnownMistake]] = {}

    def reference(self, task: str) -> Callable[..., Any]:
        return getattr(self._solutions[task], task)

    def expect(self, task: str, args: tuple[Any, ...]) -> Expectation:
        call = inspect.signature(self.reference(task)).bind(*args)
        call.apply_defaults()
        rule = getattr(self._solutions[task], "expect", _close_to_reference)
        with allowing(self.unit.rules.jitter):
            return rule(self.reference(task), *pickle.loads(pack(call.args)))

    def oracle(self, task: str, args: tuple[Any, ...], pickled: bytes) -> Expectation:
        """`expect`, remembered: every student of a course gets the same inputs."""
        if (task, pickled) not in self._expected:
            self._expected[task, pickled] = self.expect(task, args)
        return self._expected[task, pickled]

    def task_key(self, task: str) -> TaskKey:
        if task not in self._task_keys:
            try:
                parameters = inspect.signature(self.reference(task)).parameters
                examples: list[Example] = list(getattr(self._solutions[task], "examples", list)())
                scored = [(e, self.expect(task, e.args)) for e in examples if e.role != "technique"]
            except Exception as error:
                raise broken_file(self.unit.task(task).solution, error) from None
            self._task_keys[task] = TaskKey(
                parameters=list(parameters),
                defaults={n: p.default for n, p in parameters.items() if p.default is not p.empty},
                examples=scored,
                technique=next((e for e in examples if e.role == "technique"), None),
                variations=list(self._variations(task, list(parameters), scored)),
            )
        return self._task_keys[task]

    def _variations(
        self, task: str, parameters: list[str], scored: list[tuple[Example, Expectation]]
    ) -> Iterator[Variation]:
        telling = [pair for pair in scored if pair[0].role == "telling"]
        if not telling:
            return
        example, expected = max(telling, key=lambda pair: (len(pair[0].args), size(pair[0].args)))
        if isinstance(expected, Draws):
            return
        for position, arg in enumerate(example.args):
            if isinstance(arg, Kernel):
                varied: Any = arg * Smooth(3.0, 0.9)
            elif isinstance(arg, float | np.ndarray) and np.asarray(arg).dtype == float:
                varied = arg * 0.9
            else:
                continue
            if parameters[position] in getattr(self._solutions[task], "NOT_VARIED", ()):
                continue
            args = (*example.args[:position], varied, *example.args[position + 1 :])
            with allowing(self.unit.rules.jitter):
                differs = expected.judge(_run(self.reference(task), args))
            if differs:
                yield Variation(parameters[position], example.args, args)

    def mistakes(self, task: str) -> list[KnownMistake]:
        if task not in self._mistakes:
            named = [
                s for s in sample_answers(self.unit.task(task)) if s.verdict == "mistake" and s.says
            ]
            self._mistakes[task] = [self._behaviours(task, s.id, s.says, s.code) for s in named]
        return self._mistakes[task]

    def _behaviours(self, task: str, id_: str, says: str, code: str) -> KnownMistake:
        namespace: dict[str, Any] = {}
        try:
            exec(code, namespace)  # a task's author is trusted
            function = namespace[task]
        except Exception as error:
            raise UserError(
                f"{self.unit.task(task).table}, {id_}: its code does not load: {error!r}"
            ) from None
        behaviours = []
        for example, expected in self.task_key(task).examples:
            outcome = _run(function, example.args)
            with np.errstate(all="ignore"), allowing(self.unit.rules.jitter):
                trial = Trial(example.args, expected, outcome, expected.judge(outcome))
                behaviours.append(behaviour_of(trial))
        return KnownMistake(id_, self.unit.rules.fill(says), behaviours)


def _close_to_reference(reference: Callable[..., Any], *args: Any) -> Expectation:
    """For a task that does not say what counts as right."""

    def close_to(result: Any) -> Expectation:
        if isinstance(result, tuple):
            return Parts({f"result {n}": close_to(part) for n, part in enumerate(result, 1)})
        want = np.asarray(result)
        if want.dtype.kind in "iu":
            return Close(want)
        return Close(want, 10 * allowed_jitter() * max(1.0, np.abs(want).max()))

    return close_to(reference(*args))


def _run(function: Callable[..., Any], args: tuple[Any, ...]) -> wire.Outcome:
    """Call trusted code, and report it as the runner would. Only an error's kind is kept."""
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            outcome = wire.Outcome(function(*pickle.loads(pickle.dumps(args))))
    except Exception as error:
        outcome = wire.Outcome(error=replace(child.describe(error), text=""))
    return wire.decode(wire.encode(outcome))
