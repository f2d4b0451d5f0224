"""Slips in how a function takes its arguments. Calling it in another way gets round them."""

import contextlib
import copy
import itertools
from collections.abc import Callable

from grader.checks.draws import Draws
from grader.checks.key import TaskKey
from grader.checks.proxy import Args, Student, Trial
from grader.checks.result import Finding
from grader.runner.connection import Stopped

DEFAULT_CHANGED = Finding(
    "default-changed",
    "It needs arguments that the stub lets a caller omit. Keep the stub's defaults.",
)
SEED_REQUIRED = Finding(
    "seed-required",
    "It fails when random_state is None, which is the default and means that no seed is given. "
    "np.random.default_rng takes either a number or None.",
)


def changed_argument(task_key: TaskKey, trials: list[Trial]) -> Finding | None:
    positions = sorted({i for t in trials for i in t.outcome.changed if i < len(t.args)})
    names = " and ".join(task_key.parameters[i] for i in positions)
    says = (
        f"It changes {names} in place, so the caller's data is altered. Operators such as -= and "
        "/=, and options such as out= or overwrite_b=, write into the array they are given."
    )
    return Finding("argument-changed", says) if positions else None


def separate(args: Args) -> Args:
    """If one array is given twice, changing it in place would spoil the numbers too."""
    return tuple(map(copy.copy, args))


def find(student: Student, task_key: TaskKey, trials: list[Trial]) -> tuple[Finding, Trial] | None:
    """Adopt a remedy that helps. Returns the slip, and a call that shows it."""
    parameters, seeds = task_key.parameters, itertools.count()

    def with_defaults(args: Args) -> Args:
        omitted = itertools.takewhile(lambda name: name != "random_state", parameters[len(args) :])
        return (*args, *(task_key.defaults[name] for name in omitted))

    def with_seed(args: Args) -> Args:
        full = with_defaults(args)
        return (*full, next(seeds)) if len(full) < len(parameters) else full

    options: list[tuple[Finding, Callable[[Args], Args]]] = [(DEFAULT_CHANGED, with_defaults)]
    if "random_state" in parameters and all(trial.outcome.error for trial in trials):
        options.insert(0, (SEED_REQUIRED, with_seed))
    for finding, remedy in options:
        for trial in (t for t in trials if t.fault and len(remedy(t.args)) > len(t.args)):
            with contextlib.suppress(Stopped):
                after = student.unscored(*remedy(trial.args))
                if _helps(trial, Trial.of(trial.args, trial.expected, after, student.turned)):
                    student.remedies.append(remedy)
                    return finding, trial
    return None


def _helps(before: Trial, after: Trial) -> bool:
    if before.outcome.error:
        return not after.outcome.error
    by_chance = (
        isinstance(before.expected, Draws) and before.fault and before.fault.kind == "values"
    )
    return not after.fault and not by_chance
