"""The hidden suite of `practice`. Each marker names a criterion and its weight.

`student.matches(...)` compares with the reference, and `rng` follows the course's secret seed.
Every criterion needs real work, so that no constant meets one.
"""

from functools import cache

import numpy as np
import pytest

from grader.checks.expect import Close, Parts, Shaped
from grader.marking.allowances import JITTER
from grader.marking.inputs import grid, number, points, stationary, targets, varying, with_repeats
from grader.runner.kernels import Polynomial, Smooth

criterion = pytest.mark.task
INTERVAL, LOO, CALIBRATION = "prediction_interval", "leave_one_out", "calibration_factor"
CHOICE, IMPROVEMENT, SPARSE = "choose_next_points", "expected_improvement", "sparse_gp_predict"
LENGTHS = (1, 2, 1100)  # two values can pass for a pair of results
TINY = np.array([1e-8, 1e-7])  # variances well above the highest floor allowed
MIN_LEAD = 1e-3  # of each winner over the next candidate, as promised
MAX_KUU_CONDITION = 300  # inside the promised 1e3


def pair(student, length, *args):
    """The two arrays that the function returns, whatever their values."""
    return student.gives(Parts({"first": Shaped((length,)), "second": Shaped((length,))}), *args)


def check_no_floor(implied):
    """`implied` are the variances behind the results for TINY. A jitter cancels; a floor not."""
    assert np.isclose(implied[1] - implied[0], TINY[1] - TINY[0], rtol=0.1, atol=0)


def predictions(rng, m):
    return targets(rng, m), rng.uniform(0.1, 4.0, m)


@criterion(INTERVAL, "centred on the mean, and wider where the variance is larger")
def test_interval_surrounds_the_mean(student, rng):
    mean, var = targets(rng, 5), np.cumsum(rng.uniform(0.2, 1.0, 5))
    lower, upper = pair(student, 5, mean, var, 0.3, 0.95)
    assert np.allclose((lower + upper) / 2, mean, atol=1e-3)
    assert (np.diff(upper - lower, prepend=0) > 0).all()


@criterion(INTERVAL, "the default level, with small and large noise", 2)
def test_interval_noise(student, rng):
    for noise_var in (number(rng, 0.01, 0.03), number(rng, 0.2, 0.6), number(rng, 3, 20)):
        student.matches(*predictions(rng, 6), noise_var)


@criterion(INTERVAL, "any level", 2)
def test_interval_levels(student, rng):
    mean, var = predictions(rng, 4)
    for level in (0.9, 0.99, 0.5, 0.9545, number(rng, 0.6, 0.85), number(rng, 0.01, 0.4), 0.999999):
        student.matches(mean, var, 0.4, level)


@criterion(INTERVAL, "zero variance, any length and any scale")
def test_interval_edges(student, rng):
    for m in LENGTHS:
        student.matches(*predictions(rng, m), 0.2, 0.95)
    mean, var = predictions(rng, 4)
    student.matches(mean / 1e3, var * [0, 1e-6, 1e-4, 0], 1e-4, 0.95)
    student.matches(mean + 1e7, var, 0.2, 0.95)
    student.matches(mean * 1e3, var * 1e6, 3e5, 0.95)


@criterion(INTERVAL, "one call after another")
def test_interval_keeps_nothing_between_calls(student, rng):
    first = [*predictions(rng, 3), 0.1, 0.95]
    student.matches_in_turn(first, [*predictions(rng, 3), 0.7, 0.8])


def observations(rng, n, d):
    return points(rng, n, d), targets(rng, n)


@criterion(LOO, "a target moves its neighbours' predictions and not its own")
def test_loo_does_not_see_the_target(student, rng):
    X, y, kernel = grid(0, 4, 5), targets(rng, 5), Smooth(1.0, number(rng, 2, 4))
    before, _ = pair(student, 5, X, y, kernel, 0.2)
    after, _ = pair(student, 5, X, y + np.array([0, 0, 10, 0, 0]), kernel, 0.2)
    assert abs(after[2] - before[2]) < 1e-2
    assert (after - before)[[1, 3]].min() > 1


@criterion(LOO, "the means")
def test_loo_means(student, rng):
    (X, y), kernel = observations(rng, 7, 1), stationary(rng)
    precision = np.linalg.inv(kernel(X, X) + 0.3 * np.eye(7))
    mean = Close(y - precision @ y / precision.diagonal(), 1e-3)
    student.gives(Parts({"mean": mean, "var": Shaped((7,))}), X, y, kernel, 0.3)


@criterion(LOO, "small and large noise", 2)
def test_loo_noise(student, rng):
    X, y = observations(rng, 8, 1)
    for noise_var in (1e-4, number(rng, 0.01, 0.03), number(rng, 0.2, 0.6), number(rng, 3, 20)):
        student.matches(X, y, stationary(rng), noise_var)


@criterion(LOO, "any kernel, in several dimensions", 2)
def test_loo_kernels(student, rng):
    for n, d in [(9, 2), (3, 3), (4, 6)]:
        student.matches(*observations(rng, n, d), varying(rng), number(rng, 0.1, 0.4))
    student.matches(*observations(rng, 6, 2), Polynomial(0.7), 0.3)


@criterion(LOO, "two points, repeated points, larger sets and scales")
def test_loo_edges(student, rng):
    student.matches(*observations(rng, 2, 1), varying(rng), 0.2)
    student.matches(grid(0, 40, 3), 5 + rng.random(3), Smooth(1.0, number(rng, 80, 100)), 0.2)
    # No larger: N refits that each call the kernel pair by pair make N^3 calls.
    student.matches(*observations(rng, 36, 1), stationary(rng), 0.2)
    X = with_repeats(rng, points(rng, 3, 2), 2)
    for scale, noise_var in [(1e-6, 0.3), (1e6, 0.3), (1.0, 1e-4)]:
        student.matches(X, scale * targets(rng, len(X)), varying(rng), noise_var)


@criterion(LOO, "one call after another")
def test_loo_keeps_nothing_between_calls(student, rng):
    first, second = ([*observations(rng, 5, 2), varying(rng), noise] for noise in (0.1, 0.7))
    student.matches_in_turn(first, second)


def forecasts(rng, n, spread):
    """Observations that miss their predictions by about `spread` standard deviations."""
    mean, var = predictions(rng, n)
    return mean + spread * np.sqrt(var) * rng.standard_normal(n), mean, var


@criterion(CALIBRATION, "larger for larger errors, smaller for larger variances")
def test_calibration_moves_the_right_way(student, rng):
    y, mean, var = forecasts(rng, 8, 2.0)
    factor = student(y, mean, var, shape=())
    assert student(3 * y - 2 * mean, mean, var, shape=()) > factor > 0
    assert student(y, mean, 9 * var, shape=()) < factor


@criterion(CALIBRATION, "intervals that are too narrow or too wide", 2)
def test_calibration_values(student, rng):
    for n, spread in [(12, 3.0), (7, 0.2), (40, 1.0)]:
        student.matches(*forecasts(rng, n, spread))


@criterion(CALIBRATION, "biased predictions, exact ones and outliers", 2)
def test_calibration_unusual_errors(student, rng):
    mean, var = predictions(rng, 5)
    for z in ([2.5] * 5, [0, -1.5, 0, 0.5, 0], [0] * 5, [1, -1, 0.5, -900, 2]):
        student.matches(mean + np.sqrt(var) * z, mean, var)


@criterion(CALIBRATION, "any length and any scale")
def test_calibration_edges(student, rng):
    for n in LENGTHS:
        student.matches(*forecasts(rng, n, 1.5))
    y, mean, var = forecasts(rng, 6, 1.5)
    for scale in (1e-2, 1e5):
        student.matches(y * scale, mean * scale, (1 + var) * scale**2)
    student.matches(y + 1e7, mean + 1e7, var)
    factors = np.array([student(mean[:1] + 1, mean[:1], var, shape=()) for var in TINY[:, None]])
    check_no_floor(1 / factors**2)


@criterion(CALIBRATION, "one call after another")
def test_calibration_keeps_nothing_between_calls(student, rng):
    student.matches_in_turn(list(forecasts(rng, 4, 2.0)), forecasts(rng, 4, 2.0))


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
        for jitter in (0, 2 * JITTER)
    )
    return exact and exact == jittered


@cache
def plans(seed, draw, settings):
    """The calls from `draw(rng, *settings)`, redrawn until each has one clear answer."""
    rng = np.random.default_rng(seed)
    while True:
        calls = draw(rng, *settings)
        if calls and all(has_one_answer(*call) for call in calls):
            return calls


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


@criterion(CHOICE, "the first pick")
def test_choice_starts_with_the_greatest_variance(student, rng):
    check_plans(student, rng, scattered, 4, 9, 1, stationary, 0.1, 1)
    check_plans(student, rng, scattered, 5, 8, 2, stationary, 0.3, 1)
    check_plans(student, rng, late_evidence, 4)
    check_plans(student, rng, winner_last, 12)


@criterion(CHOICE, "each pick allows for the earlier ones", 2)
def test_choice_updates_the_variances(student, rng):
    for n, m, d, n_points in [(2, 12, 1, 5), (4, 10, 2, 7), (3, 3, 3, 3)]:
        check_plans(student, rng, scattered, n, m, d, stationary, 0.05, n_points)


@criterion(CHOICE, "small and large noise, at the training points and at the picks", 2)
def test_choice_noise(student, rng):
    for noise_var in (0.01, 0.3, 1.5, 4.0):
        check_plans(student, rng, between_yardsticks, noise_var)
    check_plans(student, rng, scattered, 3, 7, 2, stationary, 1e-4, 4)


@criterion(CHOICE, "kernels whose k(x, x) varies, with every candidate chosen once")
def test_choice_never_repeats(student, rng):
    check_plans(student, rng, scattered, 4, 8, 3, varying, 15.0, 8)
    check_plans(student, rng, on_the_data)


@criterion(CHOICE, "single points and large sets")
def test_choice_edges(student, rng):
    for n, m, d, n_points in [(1, 5, 2, 3), (4, 1, 2, 1), (1, 1, 1, 1)]:
        check_plans(student, rng, scattered, n, m, d, varying, 0.2, n_points)
    check_plans(student, rng, winner_last, 130)
    check_plans(student, rng, late_evidence, 105)


@criterion(CHOICE, "one call after another")
def test_choice_keeps_nothing_between_calls(student, rng):
    check_plans(student, rng, one_change_at_a_time)


@criterion(IMPROVEMENT, "positive, and rising with the mean and with the variance")
def test_improvement_rises(student, rng):
    steps, best = np.cumsum(rng.uniform(0.3, 0.6, 6)), number(rng, 1, 2)
    for mean, var in [(steps, np.full(6, 2.0)), (np.full(6, best - 0.3), steps)]:
        assert (np.diff(student(mean, var, best, shape=(6,)), prepend=0) > 0).all()


@criterion(IMPROVEMENT, "means above and below the best", 3)
def test_improvement_values(student, rng):
    for best in (number(rng, 1, 3), number(rng, -3, -1), 0.0):
        student.matches(*predictions(rng, 9), best)


@criterion(IMPROVEMENT, "zero variance", 2)
def test_improvement_of_known_values(student, rng):
    best = number(rng, 1, 3)
    mean = best + np.array([1, -1, 0, 1, -1, 0]) * rng.uniform(0.5, 2, 6)
    student.matches(mean, np.zeros(6), best)
    student.matches(mean, np.array([0, 0, 0, 1.5, 2, 3]), best)
    student.matches(mean, np.array([1.5, 2, 3, 0, 0, 0]), best)


@criterion(IMPROVEMENT, "far tails, any length and any scale")
def test_improvement_edges(student, rng):
    for m in LENGTHS:
        student.matches(*predictions(rng, m), 1.5)
    z = np.array([-1e4, -40, -9, -4.05, -3.3, -1, 0, 1, 3.3, 4.05, 9, 40, 1e4])
    for sd, best in [(5e-3, 0.0), (number(rng, 1, 2), -1e5), (1e4, 3e4)]:
        student.matches(best + sd * z, np.full(len(z), sd**2), best)
    check_no_floor(2 * np.pi * student(np.zeros(2), TINY, 0.0, shape=(2,)) ** 2)


@criterion(IMPROVEMENT, "one call after another")
def test_improvement_keeps_nothing_between_calls(student, rng):
    student.matches_in_turn([*predictions(rng, 5), 1.0], [*predictions(rng, 5), 2.5])


def inducing(rng, u, d, *kernels):
    """Spread out and shuffled, so that Kuu is well conditioned under each of the kernels."""
    while True:
        Z = points(rng, u, d)
        Z[:, 0] = rng.permutation(1.8 * (np.arange(u) - u / 2 + rng.uniform(0.4, 0.7, u)))
        if all(np.linalg.cond(kernel(Z, Z)) < MAX_KUU_CONDITION for kernel in kernels):
            return Z


def approximation(rng, n, m, u, d, kernel):
    return *observations(rng, n, d), points(rng, m, d), inducing(rng, u, d, kernel), kernel


@criterion(SPARSE, "the exact GP's mean when the inducing points are the data")
def test_sparse_mean_can_be_exact(student, rng):
    kernel = stationary(rng)
    X, y, Xs = inducing(rng, 4, 1, kernel), targets(rng, 4), points(rng, 6, 1)
    mean = Close(kernel(Xs, X) @ np.linalg.solve(kernel(X, X) + 0.3 * np.eye(4), y), 1e-3)
    student.gives(Parts({"mean": mean, "var": Shaped((6,))}), X, y, Xs, X.copy(), kernel, 0.3)


@criterion(SPARSE, "small and large noise", 2)
def test_sparse_noise(student, rng):
    X, y, Xs, Z, kernel = approximation(rng, 14, 5, 3, 1, stationary(rng))
    for noise_var in (1e-4, number(rng, 0.01, 0.03), number(rng, 0.2, 0.6), number(rng, 3, 20)):
        student.matches(X, y, np.vstack([Xs, Z, [[40.0]]]), Z, kernel, noise_var)


@criterion(SPARSE, "any kernel, in several dimensions", 2)
def test_sparse_kernels(student, rng):
    for sizes in [(9, 4, 5, 2), (6, 7, 2, 3), (3, 3, 3, 3)]:
        student.matches(*approximation(rng, *sizes, varying(rng)), number(rng, 0.1, 0.4))


@criterion(SPARSE, "single points, repeated points, large sets and scales")
def test_sparse_edges(student, rng):
    for sizes in [(1, 4, 3, 2), (5, 1, 2, 3), (6, 2, 1, 2), (1, 1, 1, 1), (3, 140, 2, 1)]:
        student.matches(*approximation(rng, *sizes, varying(rng)), 0.2)
    Z = rng.permutation(grid(-2, 2, 105))
    student.matches(*observations(rng, 12, 1), points(rng, 3, 1), Z, Smooth(0.03, 2.0), 0.2)
    X, _, Xs, Z, kernel = approximation(rng, 3, 4, 2, 2, varying(rng))
    X = with_repeats(rng, X, 2)
    for scale in (1e-6, 1e6):
        student.matches(X, scale * targets(rng, len(X)), Xs, Z, kernel, 0.3)


@criterion(SPARSE, "20,000 training points", 2)
def test_sparse_at_scale(student, rng):
    # Two inducing points keep even one kernel call per pair well inside the time limit.
    X, y, Xs, Z, kernel = approximation(rng, 20_000, 5, 2, 1, stationary(rng))
    y[[0, -1]] += 300  # so that dropping even a few rows shows
    student.matches(X, y, Xs, Z, kernel, number(rng, 0.5, 0.9))


@criterion(SPARSE, "one call after another")
def test_sparse_keeps_nothing_between_calls(student, rng):
    kernels = varying(rng), varying(rng)
    first, second = (
        [*observations(rng, 6, 2), points(rng, 4, 2), inducing(rng, 3, 2, *kernels), kernel, noise]
        for kernel, noise in zip(kernels, (0.1, 0.7), strict=True)
    )
    student.matches_in_turn(first, second)
