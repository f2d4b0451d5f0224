"""Mistakes that any task can have, recognised from the pattern of the results.

Each recogniser claims a pattern only if it holds on every example that it applies to.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from grader.checks.expect import Close, Raises, Shaped
from grader.checks.key import TaskKey
from grader.checks.proxy import Trial
from grader.checks.result import Finding

PATTERN_RTOL = 1e-4  # on top of the example's own slack
LOOSE = 0.01  # where this much slack is allowed, as for a fit, any pattern would match
MIN_EVIDENCE = 3  # distinct numbers that a pattern must explain

# Features of the point sets that can separate the failing calls from the passing ones.
SPLITS: dict[str, tuple[Callable[[list[np.ndarray]], bool], str]] = {
    "only-one-dimension": (
        lambda sets: any(points.shape[1] > 1 for points in sets),
        "It is right for points with one coordinate and wrong for more. Each row is one point: is "
        "every column used, and combined before anything else is done?",
    ),
    "only-equal-sizes": (
        lambda sets: len(set(map(len, sets))) > 1,
        "It is right only when the sets of points are equally large. Write down the shape of each "
        "array for sets of 3 and 5 points.",
    ),
    "only-the-same-points": (
        lambda sets: len({points.tobytes() for points in sets}) > 1,
        "It is right only when the sets of points are the same set. For different sets the matrix "
        "is not symmetric, and need not be square.",
    ),
}


@dataclass(frozen=True)
class Pair:
    """One array that came back, beside the right one."""

    got: Any
    want: np.ndarray
    slack: Any
    trial: Trial

    @property
    def is_wrong(self) -> bool:
        return Close(self.want, self.slack).fault(self.got) is not None

    def equals(self, guess: Any, stretch: float = 1) -> bool:
        slack = stretch * np.max(self.slack) + PATTERN_RTOL * np.abs(guess)
        return Close(np.asarray(guess, float), slack).fault(self.got) is None


def in_results(task_key: TaskKey, trials: list[Trial]) -> Finding | None:
    """The family that explains these trials, some of which are wrong."""
    wrong = [trial for trial in trials if trial.fault]
    if all(isinstance(t.expected, Raises) and t.outcome.error for t in wrong):
        return Finding("wrong-exception", "It gives up rightly, but not with the stated exception.")
    if all(t.outcome.value is None and not t.outcome.error for t in wrong):
        return Finding("no-return", "The function returns None. Does every path reach a return?")
    return next(filter(None, _in_each_part(task_key, trials)), None)


def _in_each_part(task_key: TaskKey, trials: list[Trial]) -> Iterator[Finding | None]:
    """For each array of the results that is wrong, the pattern that explains it."""
    by_name: dict[str, list[Pair]] = {}
    for trial in trials:
        if not trial.outcome.error:
            for name, close, got in trial.expected.arrays(trial.outcome.value):
                pair = Pair(got, np.asarray(close.want), close.slack, trial)
                by_name.setdefault(name, []).append(pair)
    for name, pairs in by_name.items():
        if any(pair.is_wrong for pair in pairs):
            yield next(_wrong_numbers(task_key, name, pairs), None)


def _wrong_numbers(task_key: TaskKey, name: str, pairs: list[Pair]) -> Iterator[Finding]:
    if any(Shaped(pair.want.shape).fault(pair.got) for pair in pairs):
        return
    if all(np.max(pair.slack) > LOOSE * np.abs(pair.want).max() for pair in pairs):
        return
    got = np.concatenate([pair.got.ravel() for pair in pairs]).astype(float)
    want = np.concatenate([pair.want.ravel() for pair in pairs]).astype(float)
    if len(np.unique(want)) < MIN_EVIDENCE or not got.any():
        return

    def explains(rule: Callable[[Pair], Any], stretch: float = 1) -> bool:
        return is_gross and all(pair.equals(rule(pair), stretch) for pair in pairs)

    def strictly(rule: Callable[[Pair], Any]) -> bool:
        return all(not Close(rule(pair), pair.slack).fault(pair.got) for pair in pairs)

    # An error too slight to show against the patterns' own tolerance would fit several of them.
    is_gross = not all(pair.equals(pair.want) for pair in pairs)
    if explains(lambda p: p.want.T if p.want.shape == p.want.T.shape else np.nan):
        yield Finding("reordered", f"Your {name} is transposed. Which index picks the row?")
    yours = f"Your {name} is the right one"
    if explains(lambda p: -p.want):
        yield Finding("sign", f"{yours} with the opposite sign.")
    if explains(lambda p: p.want**2, stretch=2 * np.abs(want).max()):
        yield Finding("squared", f"{yours} squared. Is a variance taken for a deviation?")
    if explains(lambda p: np.sqrt(np.abs(p.want)), stretch=100):
        yield Finding("square-root", f"Your {name} is the square root of the right one.")
    for digits in range(9):
        if np.array_equal(got, got.round(digits)) and np.abs(got - want).max() < 10.0**-digits:
            yield Finding("rounded", f"{yours} cut to {digits} decimals. Keep every digit.")
    for limit, clip in ((got.min(), np.maximum), (got.max(), np.minimum)):
        was_typed = float(f"{limit:.2g}") == limit  # else it is just a result that recurs
        has_others = np.count_nonzero(got != limit) >= MIN_EVIDENCE
        if was_typed and has_others and strictly(lambda p: clip(p.want, limit)):  # noqa: B023
            yield Finding("clipped", f"{yours} clipped at {limit:.3g}, which cuts real values.")
    factor, offset = got @ want / (want @ want), float(np.median(got - want))
    if abs(factor - 1) > 10 * PATTERN_RTOL and explains(lambda p: factor * p.want, abs(factor)):
        yield Finding("constant-factor", f"{yours} times {factor:.4g}. Check your constants.")
    if strictly(lambda p: p.want + offset):
        yield Finding("constant-offset", f"{yours} plus {offset:.4g}. What is being added?")
    for parameter in task_key.parameters:
        values = {id(pair): argument(task_key, pair.trial, parameter) for pair in pairs}
        if not all(isinstance(v, float) and v > 0 for v in values.values()):
            continue
        for power, words in ((1, "times"), (-1, "divided by"), (2, "times the square of")):
            if explains(lambda p: p.want * values[id(p)] ** power, 10):  # noqa: B023
                yield Finding("argument-factor", f"{yours} {words} {parameter}.")
        for sign, words in ((1, "plus"), (-1, "minus")):
            if strictly(lambda p: p.want + sign * values[id(p)]):  # noqa: B023
                yield Finding("argument-offset", f"{yours} {words} {parameter}.")
    if is_gross and all(
        not Close(np.sort(p.want, None), np.max(p.slack)).fault(np.sort(p.got, None)) for p in pairs
    ):
        yield Finding(
            "reordered", "The right numbers are in the wrong places. Keep the order given."
        )


def argument(task_key: TaskKey, trial: Trial, parameter: str) -> Any:
    position = task_key.parameters.index(parameter)
    return trial.args[position] if position < len(trial.args) else task_key.defaults[parameter]


def in_inputs(task_key: TaskKey, trials: list[Trial]) -> Finding | None:
    """The kind of input that alone separates the failing trials from the passing ones."""
    for earlier, later in pairwise(trials):
        a, b = earlier.outcome.value, later.outcome.value
        fresh_then_wrong = later.fault and later.fault.kind == "values" and not earlier.fault
        # Indices, or a single number, could recur by chance.
        is_telling = isinstance(a, np.ndarray) and a.dtype == float and a.size > 1
        if fresh_then_wrong and is_telling and np.array_equal(a, b):
            says = (
                "A call returned the result of the call before it. Is something kept between calls?"
            )
            return Finding("stale-result", says)

    def has_several(trial: Trial) -> bool:  # broadcasting can save a call with a single point
        return min(map(len, _point_sets(task_key, trial)), default=0) > 1

    for name, (has_feature, says) in SPLITS.items():
        exposed = [trial for trial in trials if has_feature(_point_sets(task_key, trial))]
        plain = [trial for trial in trials if not has_feature(_point_sets(task_key, trial))]
        is_cause = any(map(has_several, plain)) and not any(trial.fault for trial in plain)
        if is_cause and all(trial.fault for trial in filter(has_several, exposed)):
            return Finding(name, says)
    return None


def _point_sets(task_key: TaskKey, trial: Trial) -> list[np.ndarray]:
    named = zip(task_key.parameters, trial.args, strict=False)
    return [np.asarray(arg) for name, arg in named if name.startswith("X") and np.ndim(arg) == 2]


def holds(pattern: str, task_key: TaskKey, trials: list[Trial]) -> bool:
    """Whether a pattern that was found on the examples shows on these calls too."""
    if pattern in SPLITS:
        plain = [t for t in trials if not SPLITS[pattern][0](_point_sets(task_key, t))]
        return 2 * sum(not trial.fault for trial in plain) > len(plain)
    # In small groups, so that one extreme input does not hide it.
    groups = [trials[i : i + 3] for i in range(0, len(trials), 3)]
    found = [
        [in_results(task_key, group), *_in_each_part(task_key, group)]
        for group in groups
        if any(trial.fault for trial in group)
    ]
    fitting = sum(all(each and each.id == pattern for each in parts) for parts in found)
    return 2 * fitting >= max(len(found), 1)
