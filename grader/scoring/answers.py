"""Work out a unit's answer key, and what the reference expects of any call."""

import contextlib
import inspect
import pickle
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from grader.checks.allowances import allowed_jitter, allowing
from grader.checks.diagnose import behaviour_of, numbers_of
from grader.checks.draws import Draws
from grader.checks.evidence import size
from grader.checks.expect import Close, Expectation, Parts
from grader.checks.families import LOOSE
from grader.checks.key import Example, KnownMistake, Pairs, TaskKey, Variation
from grader.checks.proxy import Args, Trial, judge_all, pack
from grader.errors import UserError
from grader.paths import broken_file, load_module
from grader.runner import child, wire
from grader.runner.kernels import Kernel, Smooth
from grader.scoring.mistakes import Mistakes
from grader.tasks import Task, Unit

PAIRED_EXAMPLES, MAX_PAIRED_NUMBERS = 3, 16


def reference_of(task: Task) -> Callable[..., Any]:
    return getattr(load_module(task.solution), task.name)


class Answers:
    """A `Key` and an `Oracle`, from the tasks' solutions. Each part is made when first wanted."""

    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self._solutions = {task.name: load_module(task.solution) for task in unit.tasks}
        self._expected: dict[tuple[str, bytes], Expectation] = {}
        self._outcomes: dict[tuple[str, tuple[int, ...], bytes], wire.Outcome] = {}
        self._catalogues: dict[str, Mistakes] = {}
        self._pairs: dict[str, Pairs] = {}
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

    def expected(self, task: str, args: Args) -> Expectation:
        """`expect`, remembered: every student of a course gets the same inputs."""
        if (call := (task, pack(args))) not in self._expected:
            self._expected[call] = self.expect(task, args)
        return self._expected[call]

    def outcome(self, task: str, mistakes: tuple[int, ...], args: Args) -> wire.Outcome:
        if (call := (task, mistakes, pack(args))) not in self._outcomes:
            self._outcomes[call] = _run(self._function(task, mistakes), args)
        return self._outcomes[call]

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
                paired_examples=_paired_examples(scored),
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
            count = len(self._catalogue(task).named)
            self._mistakes[task] = [self._known(task, n) for n in range(count)]
        return self._mistakes[task]

    def pairs(self, task: str) -> Pairs:
        if task not in self._pairs:
            task_key = self.task_key(task)
            examples = [task_key.examples[i] for i in task_key.paired_examples]
            positions, rows = [], []
            for pair in self._catalogue(task).pairs() if examples else ():
                if (row := self._numbers(task, pair, examples)) is not None:
                    positions.append(list(pair))
                    rows.append([float(f"{number:.6g}") for number in row])
            self._pairs[task] = Pairs(positions, np.array(rows))
        return self._pairs[task]

    def _numbers(
        self, task: str, pair: tuple[int, ...], examples: list[tuple[Example, Expectation]]
    ) -> np.ndarray | None:
        parts = []
        with contextlib.suppress(UserError), np.errstate(all="ignore"):
            function = self._function(task, pair)
            for example, expected in examples:
                outcome = _run(function, example.args, seeded=False)
                numbers = numbers_of(Trial.of(example.args, expected, outcome, False))
                if numbers is None:
                    return None
                parts.append(numbers)
        return np.concatenate(parts) if parts else None

    def _catalogue(self, task: str) -> Mistakes:
        if task not in self._catalogues:
            self._catalogues[task] = Mistakes(self.unit.task(task))
        return self._catalogues[task]

    def _function(self, task: str, mistakes: tuple[int, ...]) -> Callable[..., Any]:
        return self._catalogue(task).function(mistakes) if mistakes else self.reference(task)

    def _known(self, task: str, position: int) -> KnownMistake:
        case, function = self._catalogue(task).named[position], self._function(task, (position,))
        calls = [(e.args, want, _run(function, e.args)) for e, want in self.task_key(task).examples]
        with np.errstate(all="ignore"), allowing(self.unit.rules.jitter):
            trials = judge_all(calls)[0]
            behaviours = list(map(behaviour_of, trials))
        slips = sorted({slip for trial in trials for slip in trial.slips})
        says = self.unit.rules.fill(case.says)
        return KnownMistake(case.id, says, behaviours, case.band, case.credit, slips)


def _paired_examples(scored: list[tuple[Example, Expectation]]) -> list[int]:
    """The few examples on which two mistakes together are recognised: small, but not trivial."""

    def is_exact(expected: Expectation) -> bool:
        closes = expected.parts.values() if isinstance(expected, Parts) else [expected]
        return all(
            isinstance(close, Close)
            and np.size(close.want) <= MAX_PAIRED_NUMBERS
            and 0 < np.max(close.slack) <= LOOSE * np.abs(close.want).max()
            for close in closes
        )

    usable = [i for i, (e, want) in enumerate(scored) if e.role == "telling" and is_exact(want)]
    usable.sort(key=lambda i: (-len(scored[i][0].args), -size(scored[i][0].args)))
    return usable[:PAIRED_EXAMPLES] if len(usable) >= PAIRED_EXAMPLES else []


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


def _run(function: Callable[..., Any], args: Args, seeded: bool = True) -> wire.Outcome:
    """Call trusted code, and report it as the runner would. Credit must not rest on chance."""
    try:
        with (
            child.repeatable() if seeded else contextlib.nullcontext(),
            warnings.catch_warnings(action="ignore"),
            np.errstate(all="ignore"),
        ):
            outcome = wire.Outcome(function(*pickle.loads(pickle.dumps(args))))
    except Exception as error:
        outcome = wire.Outcome(error=child.describe(error))
    return wire.decode(wire.encode(outcome))
