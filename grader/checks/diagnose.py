"""Work out which mistake a function has, from what it did on the public examples."""

import contextlib
from dataclasses import replace

import numpy as np

from grader.checks import exceptions, families
from grader.checks.draws import is_vague
from grader.checks.key import Behaviour, Key, KnownMistake, TaskKey
from grader.checks.proxy import Student, Trial
from grader.checks.result import Finding
from grader.runner.connection import Stopped


def behaviour_of(trial: Trial) -> Behaviour:
    outcome = trial.outcome
    value = None if outcome.error else trial.expected.summarise(outcome.value)
    if not trial.fault and not isinstance(value, dict):
        value = None  # that it is right says it all
    return Behaviour(trial.fault is None, replace(outcome, value=value, printed=""))


def diagnose(student: Student, key: Key, trials: list[Trial]) -> Finding | None:
    """`trials` follow the task_key's examples. A wrong name is worse than none."""
    task_key = key.task_key(student.task.name)
    telling = [i for i, (example, _) in enumerate(task_key.examples) if example.role == "telling"]
    edge = [i for i in range(len(trials)) if i not in telling]
    plainly_wrong = any(trials[i].fault for i in telling)
    if student.changed and not plainly_wrong:
        return changed_argument(task_key, student.changed)
    if not any(trial.fault for trial in trials):
        return None

    if _default_changed(student, task_key, trials):
        says = "It is right only when every argument is given. Keep the stub's default values."
        return Finding("default-changed", says)

    theirs = [behaviour_of(trial) for trial in trials]
    suspects = key.mistakes(student.task.name)
    for indices in (telling, edge):
        suspects = [
            m
            for m in suspects
            if all(_same(trials[i], theirs[i], m.behaviours[i]) for i in indices)
        ]
        ids = {suspect.id for suspect in suspects}
        if len(ids) == 1 and any(_evidence(theirs, suspect, indices) for suspect in suspects):
            return Finding(suspects[0].id, suspects[0].says)

    relevant = [trials[i] for i in telling] if plainly_wrong else trials
    errors = [t.outcome.error for t in relevant if t.fault and t.outcome.error]
    return (
        families.in_results(task_key, relevant)
        or (_ignored_argument(student, task_key) if plainly_wrong else None)
        or families.in_inputs(task_key, relevant)
        or (exceptions.explain(errors[0], student.code.skipped) if errors else None)
    )


def changed_argument(task_key: TaskKey, positions: set[int]) -> Finding:
    names = " and ".join(task_key.parameters[i] for i in sorted(positions))
    return Finding(
        "argument-changed",
        f"It changes {names} in place, so the caller's data is altered. Operators such as -= and "
        "/=, and options such as out= or overwrite_b=, write into the array they are given.",
    )


def _same(trial: Trial, theirs: Behaviour, known: Behaviour) -> bool:
    if theirs.is_right and known.is_right:
        return True
    ours, other = theirs.outcome, known.outcome
    if ours.error or other.error:
        return bool(ours.error and other.error) and theirs.is_right == known.is_right
    # Of random draws: near the line, a verdict can go either way.
    if isinstance(ours.value, dict) and isinstance(other.value, dict):
        return trial.expected.resembles(ours.value, other.value)
    return theirs.is_right == known.is_right and trial.expected.resembles(ours.value, other.value)


def _evidence(theirs: list[Behaviour], suspect: KnownMistake, indices: list[int]) -> bool:
    """Whether the match rests on more than both having raised something."""
    pairs = [(theirs[i], suspect.behaviours[i]) for i in indices]
    wrong = [(a.outcome, b.outcome) for a, b in pairs if not a.is_right and not b.is_right]
    if any(not ours.error and not is_vague(ours.value) for ours, _ in wrong):
        return True
    # A failed factorisation is specific enough, if the function is right where it factorises.
    kinds = {outcome.error.kind for pair in wrong for outcome in pair if outcome.error}
    return kinds == {"LinAlgError"} and any(behaviour.is_right for behaviour in theirs)


def _default_changed(student: Student, task_key: TaskKey, trials: list[Trial]) -> bool:
    """Whether every failure goes away once the stub's defaults are spelt out."""
    parameters = [name for name in task_key.parameters if name != "random_state"]
    for trial in trials:
        if trial.fault:
            omitted = [task_key.defaults[name] for name in parameters[len(trial.args) :]]
            try:
                if not omitted or trial.expected.judge(student.unscored(*trial.args, *omitted)):
                    return False
            except Stopped:
                return False
    return True


def _ignored_argument(student: Student, task_key: TaskKey) -> Finding | None:
    ignored = []
    with contextlib.suppress(Stopped):
        for variation in task_key.variations:
            before, after = (
                student.unscored(*variation.base).value,
                student.unscored(*variation.args).value,
            )
            if isinstance(before, np.ndarray | list) and _identical(before, after):
                ignored.append(variation.parameter)
    if not ignored or len(ignored) == len(
        task_key.variations
    ):  # the latter computes nothing at all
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
