"""What grading runs. Each criterion needs real work, so that no constant meets one."""

from functools import cache

import numpy as np

from grader.authoring import (
    Polynomial,
    Smooth,
    allowed_jitter,
    criterion,
    number,
    points,
    stationary,
    varying,
)

MIN_LEAD = 1e-3  # of each winner over the next candidate, as promised
MAX_DRAWS = 50_000


def winners(X, candidates, kernel, noise_var, n_points):
    """Each pick in turn with its variance, or nothing unless each one leads as promised."""
    cross = kernel(X, candidates)
    weights = np.linalg.solve(kernel(X, X) + noise_var * np.eye(len(X)), cross)
    cov = kernel(candidates, candidates) - cross.T @ weights
    left, found = list(range(len(candidates))), {}
    for _ in range(n_points):
        left.sort(key=lambda i: cov[i, i])
        pick = left.pop()
        found[pick] = cov[pick, pick]
        if found[pick] - (cov[left[-1], left[-1]] if left else 0) < MIN_LEAD:
            return {}
        cov -= np.outer(cov[pick], cov[pick]) / (found[pick] + noise_var)
    return found


def has_one_answer(X, candidates, kernel, noise_var, n_points):
    exact, jittered = (
        list(winners(X, candidates, kernel, noise_var + jitter, n_points))
        for jitter in (0, 2 * allowed_jitter())
    )
    return exact and exact == jittered


@cache
def plans(seed, draw, settings):
    """The calls from `draw(rng, *settings)`, redrawn until each has one clear answer."""
    rng = np.random.default_rng(seed)
    for _ in range(MAX_DRAWS):
        calls = draw(rng, *settings)
        if calls and all(has_one_answer(*call) for call in calls):
            return calls
    raise RuntimeError("no inputs were found that have one clear answer")


def check_plans(student, rng, draw, *settings):
    for call in plans(int(rng.integers(2**62)), draw, settings):
        student.matches(*call)


def scattered(rng, n, m, d, kernel, noise_var, n_points):
    return [(points(rng, n, d), points(rng, m, d, 3.0), kernel(rng), noise_var, n_points)]


def between_yardsticks(rng, noise_var):
    """A plan whose order shows each winner's variance to within a few thousandths.

    Under this kernel, points on different axes are independent. So each further axis can hold
    a candidate of any variance, and one is set just above and one just below each winner.
    """
    kernel = Smooth(number(rng, 2, 3), 1.0, 2.0) * Polynomial()
    X, candidates = points(rng, 3, 2, 1.0), points(rng, 4, 2, 3.0)
    X = np.vstack([X, X[:1]])
    variances, noisier = (
        list(winners(X, candidates, kernel, noise_var * share, 3).values()) for share in (1, 1.05)
    )
    gap = 1.5 * MIN_LEAD
    if not (variances and noisier) or min(variances[-1], noisier[0] - variances[0]) < 2 * gap:
        return None  # no room for a yardstick, or the noise hardly matters
    sticks = np.add.outer(variances, [-gap, gap]).ravel()
    X, candidates = (np.pad(A, [(0, 0), (0, len(sticks))]) for A in (X, candidates))
    candidates = np.vstack([candidates, np.pad(np.diag(np.sqrt(sticks)), [(0, 0), (2, 0)])])
    return [(X, rng.permutation(candidates), kernel, noise_var, 9)]


def on_the_data(rng):
    """The data are so noisy that it is worth measuring at the training points again."""
    X = points(rng, 3, 2)
    candidates = rng.permutation(np.vstack([X, points(rng, 3, 2)]))
    return [(X, candidates, varying(rng), number(rng, 5, 20), len(candidates))]


def winner_last(rng, m):
    candidates = np.vstack([points(rng, m - 1, 1), [[number(rng, 8, 9)]]])
    return [(points(rng, 2, 1), candidates, varying(rng), 0.2, 2)]


def late_evidence(rng, n):
    """The last training point alone rules out the candidate that would otherwise win."""
    far = number(rng, 20, 30)
    X = np.vstack([points(rng, n - 1, 1), [[far]]])
    return [(X, np.array([[0.0], [far + 0.1], [4.0]]), Smooth(1.0, number(rng, 2, 4)), 0.2, 1)]


def one_change_at_a_time(rng):
    first, second = (scattered(rng, 3, 7, 2, varying, noise, 5)[0] for noise in (0.05, 9.0))
    return [(*second[:changed], *first[changed:]) for changed in range(5)]


@criterion("the first pick")
def test_choice_starts_with_the_greatest_variance(student, rng):
    check_plans(student, rng, scattered, 4, 9, 1, stationary, 0.1, 1)
    check_plans(student, rng, scattered, 5, 8, 2, stationary, 0.3, 1)
    check_plans(student, rng, late_evidence, 4)
    check_plans(student, rng, winner_last, 12)


@criterion("each pick allows for the earlier ones", 2)
def test_choice_updates_the_variances(student, rng):
    for n, m, d, n_points in [(2, 12, 1, 5), (4, 10, 2, 7), (3, 3, 3, 3)]:
        check_plans(student, rng, scattered, n, m, d, stationary, 0.05, n_points)


@criterion("small and large noise, at the training points and at the picks", 2)
def test_choice_noise(student, rng):
    for noise_var in (max(0.01, 1000 * allowed_jitter()), 0.3, 1.5, 4.0):
        check_plans(student, rng, between_yardsticks, noise_var)
    check_plans(student, rng, scattered, 3, 7, 2, stationary, 1e-4, 4)


@criterion("kernels whose k(x, x) varies, with every candidate chosen once")
def test_choice_never_repeats(student, rng):
    check_plans(student, rng, scattered, 4, 8, 3, varying, 15.0, 8)
    check_plans(student, rng, on_the_data)


@criterion("single points and large sets")
def test_choice_edges(student, rng):
    for n, m, d, n_points in [(1, 5, 2, 3), (4, 1, 2, 1), (1, 1, 1, 1)]:
        check_plans(student, rng, scattered, n, m, d, varying, 0.2, n_points)
    check_plans(student, rng, winner_last, 130)
    check_plans(student, rng, late_evidence, 105)


@criterion("one call after another")
def test_choice_keeps_nothing_between_calls(student, rng):
    check_plans(student, rng, one_change_at_a_time)
