"""The share of a task that wrong numbers earn. docs/grading.md gives the scale in words.

All of it rests on the hidden inputs, so matching the public examples gains nothing.
"""

from dataclasses import dataclass

import numpy as np

from grader.checks import families
from grader.checks.diagnose import CONSTANT, Diagnosis, behaviour_of, is_constant, same
from grader.checks.draws import MANY, Draws
from grader.checks.form import SLIPS
from grader.checks.key import Key
from grader.checks.proxy import Oracle, Trial, judge_all
from grader.checks.result import Finding
from grader.tasks import Task


@dataclass(frozen=True)
class Band:
    lowest: float
    highest: float
    usual: float
    earned_for: str


BANDS = {
    "form": Band(0.7, 0.9, 0.8, "the right numbers"),
    "numerical": Band(0.6, 0.9, 0.8, "the right method"),
    "partial": Band(0.3, 0.8, 0.5, "right results on a part of the inputs"),
    "slip": Band(0.2, 0.6, 0.5, "the structure of the solution"),
    "formula": Band(0.0, 0.2, 0.1, "an attempt at the task"),
    "none": Band(0.0, 0.0, 0.0, ""),
}
# The share that is kept after each slip that leaves the numbers alone.
KEPT = dict.fromkeys([*SLIPS, "default-changed"], 0.8) | {
    "seed-required": 0.75,
    "argument-changed": 0.9,
}
# The band and the credit of each general pattern.
PATTERNS = {
    **dict.fromkeys(["rounded", "clipped", "wrong-exception"], ("numerical", 0.7)),
    **dict.fromkeys(families.SPLITS, ("partial", 0.5)),
    **dict.fromkeys(
        ["sign", "squared", "square-root", "constant-factor", "constant-offset"], ("slip", 0.5)
    ),
    **dict.fromkeys(["argument-factor", "argument-offset", "reordered"], ("slip", 0.5)),
}
PUBLIC_ONLY = "a wrong result on a public example"
NEAR = 0.02  # of a result's largest entry
UNNAMED = 0.2  # the bottom of "one slip", and the top of "not the formula"
AFTER_A_LIMIT = 0.5
# Codings of one mistake differ on ill-conditioned inputs, so not every call has to agree.
SAME_WHERE_WRONG, SAME_WHERE_RIGHT = 0.6, 0.9


@dataclass(frozen=True)
class Credit:
    share: float
    band: str
    cause: str  # of the rest being lost
    findings: list[Finding]


def for_numbers(
    task: Task, key: Key, oracle: Oracle, diagnosis: Diagnosis, trials: list[Trial], check: str
) -> Credit:
    """`trials` are the hidden calls. `check` is the first hidden check that failed, if any did."""
    mistakes, findings = key.mistakes(task.name), diagnosis.findings
    if CONSTANT not in findings:
        fitting = [
            s for s in diagnosis.suspects if _behaves_as(task, oracle, s, trials, bool(findings))
        ]
        if len({frozenset(mistakes[n].id for n in suspect) for suspect in fitting}) == 1:
            known = [mistakes[n] for n in fitting[0]]
            shares = [task.credit.get(mistake.id, mistake.credit) for mistake in known]
            # Two slips cost more than either, but no more than a slip that nobody could name.
            share = float(np.prod(shares))
            share = max(share, UNNAMED) if min(shares) > UNNAMED else share
            band = min(known, key=lambda mistake: mistake.credit).band
            cause = " and ".join(mistake.id for mistake in known)
            return Credit(share, band, cause, [mistake.finding for mistake in known])
    if is_constant(trials):
        return Credit(0, "none", "results that do not depend on the inputs", [CONSTANT])
    share, band = _by_results(trials)
    if band == "formula" and diagnosis.has_every_example:  # a table of the public values
        return Credit(0, "none", "results that are right in public and hardly anywhere else", [])
    name = findings[0].id if findings else ""
    if name in PATTERNS and families.holds(name, key.task_key(task.name), trials):
        band, share = max([PATTERNS[name], (band, share)], key=lambda option: option[1])
        return Credit(task.credit.get(name, share), band, name, findings)
    if findings and diagnosis.suspects:  # it has that mistake in public, and something more here
        share = min(
            share,
            *(task.credit.get(mistakes[n].id, mistakes[n].credit) for n in diagnosis.suspects[0]),
        )
    wrong = sum(bool(trial.fault) for trial in trials)
    cause = (
        f"no right result on {wrong} of {len(trials)} hidden calls"
        if wrong
        else check or PUBLIC_ONLY
    )
    return Credit(share, band, cause, findings)


def for_slips(task: Task, key: Key, slips: list[Finding]) -> list[tuple[str, float]]:
    """The share that each slip of form or interface leaves. Those of form count once together."""
    own = (
        {m.id: m.credit for m in key.mistakes(task.name)} if {s.id for s in slips} - {*KEPT} else {}
    )
    shares = [(s.id, task.credit.get(s.id, KEPT.get(s.id, own.get(s.id, 0)))) for s in slips]
    of_form = sorted((pair for pair in shares if pair[0] in SLIPS), key=lambda pair: pair[1])
    return [*of_form[:1], *(pair for pair in shares if pair[0] not in SLIPS)]


def _behaves_as(
    task: Task, oracle: Oracle, suspect: tuple[int, ...], trials: list[Trial], is_named: bool
) -> bool:
    calls = [(t.args, t.expected, oracle.outcome(task.name, suspect, t.args)) for t in trials]
    agrees: dict[bool, list[bool]] = {True: [], False: []}  # by whether the mistake is right there
    for theirs, known in zip(trials, judge_all(calls)[0], strict=True):
        is_same = same(theirs, behaviour_of(theirs), behaviour_of(known))
        if known.fault and known.fault.kind in ("raised", "nan"):  # rounding decides between these
            is_same |= bool(theirs.fault)
        agrees[not known.fault].append(is_same or (not known.fault and _is_near(theirs)))
    if not agrees[False] or not any(trial.fault for trial in trials):  # it shows only in public
        return is_named and bool(trials) and all(agrees[True] + agrees[False])
    return bool(
        np.mean(agrees[False]) >= SAME_WHERE_WRONG
        and np.mean(agrees[True] or 1) >= SAME_WHERE_RIGHT
    )


def _by_results(trials: list[Trial]) -> tuple[float, str]:
    """From how many results are right, or nearly so, where no mistake is recognised."""
    # A few draws pass for right whatever made them.
    trials = [
        t for t in trials if t.fault or not isinstance(t.expected, Draws) or t.expected.n >= MANY
    ]
    kinds = [trial.fault.kind if trial.fault else "right" for trial in trials]
    if all(trial.outcome.value is None for trial in trials):
        return 0.0, "none"
    right = kinds.count("right") / len(trials)
    near = sum(map(_is_near, trials)) / len(trials)
    if near and right + near >= 0.75:
        return 0.7, "numerical"
    right += sum(map(_has_the_spread, trials)) / len(trials)
    if right >= 0.8 and "values" not in kinds:
        return 0.7, "partial"
    for least, share in ((0.5, 0.6), (0.3, 0.4)):
        if right >= least:
            return share, "partial"
    if kinds.count("right") > max(kinds.count("values"), 1):  # right wherever it answers at all
        return 0.3, "partial"
    if 2 * kinds.count("values") >= len(trials):
        return UNNAMED, "formula"
    return (0.1, "formula") if {"values", "shape", "nan"} & set(kinds) else (0.0, "none")


def _has_the_spread(trial: Trial) -> bool:
    """Whether draws that are not right have, at least, about the right mean and covariance."""
    want = trial.expected
    if not isinstance(want, Draws) or not trial.fault or trial.fault.kind != "values":
        return False
    centred = trial.outcome.value - want.mean
    gap = np.abs(centred.T @ centred / want.n - want.cov).max()
    return want.n >= MANY and gap <= (NEAR + 5 / want.n**0.5) * np.abs(want.cov).max()


def _is_near(trial: Trial) -> bool:
    if not trial.fault or trial.fault.kind != "values":
        return False
    arrays = list(trial.expected.arrays(trial.outcome.value))
    return bool(arrays) and all(
        not close.fault(got)
        or (
            np.shape(got) == np.shape(close.want)
            and np.abs(got - close.want).max() <= NEAR * np.abs(close.want).max()
        )
        for _, close, got in arrays
    )
