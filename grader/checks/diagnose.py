"""Work out which mistakes a function has, from what it did on the public examples."""

import contextlib
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from grader.checks import exceptions, families, inspection
from grader.checks.draws import is_vague
from grader.checks.expect import SAME_MISTAKE, Shaped
from grader.checks.key import Behaviour, Key, KnownMistake, TaskKey
from grader.checks.proxy import Student, Trial
from grader.checks.result import Finding
from grader.runner.connection import Stopped

CONSTANT = Finding("constant-result", "It returns the same numbers whatever it is given.")


@dataclass
class Diagnosis:
    findings: list[Finding] = field(default_factory=list)
    # Known mistakes that fit, by their positions in the key: one each, or two together.
    suspects: list[tuple[int, ...]] = field(default_factory=list)
    has_every_example: bool = False  # right, where there are enough for that to be telling
    shown: Trial | None = None  # the call that the findings are about, if only one


def behaviour_of(trial: Trial) -> Behaviour:
    outcome = trial.outcome
    value = None if outcome.error else trial.expected.summarise(outcome.value)
    if not trial.fault and not isinstance(value, dict):
        value = None  # that it is right says it all
    return Behaviour(trial.fault is None, replace(outcome, value=value, printed=""))


def numbers_of(trial: Trial) -> np.ndarray | None:
    """All the numbers of a well-formed result, in a row."""
    arrays = list(trial.expected.arrays(trial.outcome.value))
    if not arrays or any(Shaped(np.shape(close.want)).fault(got) for _, close, got in arrays):
        return None
    return np.concatenate([got.ravel() for _, _, got in arrays]).astype(float)


def is_constant(trials: list[Trial]) -> bool:
    def flat(value: object) -> list[np.ndarray]:
        if isinstance(value, list):
            return [array for part in value for array in flat(part)]
        return [value.ravel()[:1000]] if isinstance(value, np.ndarray) else []

    returned = [arrays for trial in trials if (arrays := flat(trial.outcome.value))]
    numbers = [frozenset(np.concatenate(arrays).tolist()) for arrays in returned]
    wrong = sum(bool(trial.fault) for trial in trials)
    if min(len(numbers), wrong) < max(2, len(trials) / 2):
        return False
    usual, count = Counter(numbers).most_common(1)[0]
    is_fixed = count >= 0.9 * len(numbers) and bool(np.isfinite(list(usual)).all())
    return is_fixed or frozenset.union(*numbers) <= {0, 1}  # an identity matrix of any size


def from_catalogue(student: Student, key: Key, trials: list[Trial]) -> Diagnosis:
    """`trials` follow the key's examples. A wrong name is worse than none."""
    name = student.task.name
    if is_constant(trials) and inspection.is_short(student.code.program, name):
        return Diagnosis([CONSTANT])
    examples, mistakes = key.task_key(name).examples, key.mistakes(name)
    telling = [i for i, (example, _) in enumerate(examples) if example.role == "telling"]
    theirs, suspects = [behaviour_of(trial) for trial in trials], list(range(len(mistakes)))
    for indices in (telling, [i for i in range(len(trials)) if i not in telling]):
        suspects = [
            n
            for n in suspects
            if all(same(trials[i], theirs[i], mistakes[n].behaviours[i]) for i in indices)
        ]
        is_unique = len({mistakes[n].id for n in suspects}) == 1
        if is_unique and any(_evidence(theirs, mistakes[n], indices, telling) for n in suspects):
            return Diagnosis([mistakes[suspects[0]].finding], [(n,) for n in suspects])
    return Diagnosis(suspects=[(n,) for n in suspects])


def from_patterns(student: Student, key: Key, trials: list[Trial]) -> Diagnosis:
    """For wrong results that match no one known mistake."""
    task_key = key.task_key(student.task.name)
    pairs = zip(trials, task_key.examples, strict=True)
    telling = [trial for trial, (example, _) in pairs if example.role == "telling"]
    plainly_wrong = any(trial.fault for trial in telling)
    relevant = telling if plainly_wrong else trials
    if is_constant(trials):
        return Diagnosis([CONSTANT])
    if found := families.in_results(task_key, relevant):
        return Diagnosis([found])
    if plainly_wrong and (both := _two_mistakes(key, student.task.name, trials)):
        return both
    if found := families.in_inputs(task_key, relevant) or (
        _ignored_argument(student, task_key) if plainly_wrong else None
    ):
        return Diagnosis([found])
    for trial in (trial for trial in relevant if trial.fault and trial.outcome.error):
        assert trial.outcome.error
        found = exceptions.explain(trial.outcome.error, student.code.skipped, student.code.program)
        return Diagnosis([found], shown=trial) if found else Diagnosis()
    return Diagnosis()


def same(trial: Trial, theirs: Behaviour, known: Behaviour) -> bool:
    if theirs.is_right and known.is_right:
        return True
    ours, other = theirs.outcome, known.outcome
    if ours.error or other.error:
        return bool(ours.error and other.error) and theirs.is_right == known.is_right
    # Of random draws: near the line, a verdict can go either way.
    if isinstance(ours.value, dict) and isinstance(other.value, dict):
        return trial.expected.resembles(ours.value, other.value)
    return theirs.is_right == known.is_right and trial.expected.resembles(ours.value, other.value)


def _evidence(
    theirs: list[Behaviour], suspect: KnownMistake, indices: list[int], telling: list[int]
) -> bool:
    """Whether the match rests on more than both having raised something."""
    pairs = [(theirs[i], suspect.behaviours[i]) for i in indices]
    wrong = [(a.outcome, b.outcome) for a, b in pairs if not a.is_right and not b.is_right]
    if any(not ours.error and not is_vague(ours.value) for ours, _ in wrong):
        return True
    # The same exception will do at the edges, and a failed factorisation anywhere.
    kinds = {outcome.error.kind for pair in wrong for outcome in pair if outcome.error}
    if kinds == {"LinAlgError"}:
        return any(behaviour.is_right for behaviour in theirs)
    texts = {outcome.error.text for pair in wrong for outcome in pair if outcome.error}
    return len(kinds) == len(texts) == 1 and all(theirs[i].is_right for i in telling)


def _two_mistakes(key: Key, task: str, trials: list[Trial]) -> Diagnosis | None:
    task_key = key.task_key(task)
    chosen = [trials[i] for i in task_key.paired_examples]
    parts = [part for part in map(numbers_of, chosen) if part is not None]
    # Two mistakes can cancel, and would then fit any right results.
    if not any(trial.fault for trial in chosen) or len(parts) < len(chosen):
        return None
    if not (pairs := key.pairs(task)).positions:
        return None
    fits, start = np.ones(len(pairs.positions), bool), 0
    for trial, got in zip(chosen, parts, strict=True):
        closes = [close for _, close, _ in trial.expected.arrays(trial.outcome.value)]
        want = np.concatenate([np.ravel(close.want) for close in closes])
        known, start = pairs.results[:, start : start + len(got)], start + len(got)
        effect = np.minimum(np.abs(known - want), np.abs(known)).max(axis=1, keepdims=True)
        slack = max(np.max(close.slack) for close in closes) + SAME_MISTAKE * effect
        fits &= (np.abs(known - got) <= slack + 1e-5 * np.abs(known)).all(axis=1)
    mistakes, found = key.mistakes(task), [tuple(pairs.positions[n]) for n in np.flatnonzero(fits)]
    if len({frozenset(mistakes[n].id for n in pair) for pair in found}) != 1:
        return None
    return Diagnosis([mistakes[n].finding for n in found[0]], found)


def _ignored_argument(student: Student, task_key: TaskKey) -> Finding | None:
    ignored = []
    with contextlib.suppress(Stopped):
        for variation in task_key.variations:
            before, after = (
                student.unscored(*args).value for args in (variation.base, variation.args)
            )
            if isinstance(before, np.ndarray | list) and _identical(before, after):
                ignored.append(variation.parameter)
    if not ignored or len(ignored) == len(task_key.variations):
        return None
    names = " or ".join(ignored)
    return Finding(
        "argument-ignored",
        f"Changing {names} does not change your result. Is it unused, or cached?",
    )


def _identical(a: object, b: object) -> bool:
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(_identical, a, b))
    return isinstance(a, np.ndarray) and isinstance(b, np.ndarray) and np.array_equal(a, b)
