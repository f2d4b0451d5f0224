"""The hidden suite of `basics`. Each marker names a criterion and its weight.

`student.matches(...)` compares with the reference, and `rng` follows the course's secret seed.
Every criterion needs real work, so that no constant meets one.
"""

import numpy as np
import pytest

from grader.checks.draws import Draws
from grader.checks.expect import Close
from grader.marking.inputs import (
    factor,
    grid,
    number,
    points,
    stationary,
    targets,
    varying,
    with_repeats,
)
from grader.runner.kernels import Polynomial, Smooth

criterion = pytest.mark.task
KERNEL, MEAN = "rbf_kernel_manual", "gp_predict_mean"
VARIANCE, PRIOR = "gp_predict_variance", "sample_gp_prior"
SIZES_OF_ONE = [(1, 4, 3), (5, 1, 2), (1, 1, 1)]  # N, M, d
EQUAL_SIZES = (3, 3, 3)


@criterion(KERNEL, "highest at distance 0, and falling with distance")
def test_kernel_peaks_at_the_variance(student, rng):
    x, height = np.cumsum(rng.uniform(0.1, 0.3, (4, 1)), axis=0), number(rng, 2, 5)
    K = student(x, x.copy(), 1.0, height, shape=(4, 4))
    assert np.allclose(np.diag(K), height, atol=1e-5)
    assert (np.diff(K[0]) < 0).all()


@criterion(KERNEL, "points on a line, default parameters")
def test_kernel_on_a_line(student, rng):
    student.matches(points(rng, 6, 1), points(rng, 9, 1))


@criterion(KERNEL, "lengthscale and variance", 2)
def test_kernel_parameters(student, rng):
    A, B = points(rng, 7, 1), points(rng, 5, 1)
    student.matches(A, B, number(rng, 0.3, 0.6))
    for scale, height in [(1e-5, 1e-5), (1e-2, 3.0), (1.0, 90.0), (1e4, 0.3)]:
        student.matches(A * scale, B * scale, scale * number(rng, 1.2, 2), height)


@criterion(KERNEL, "several dimensions", 2)
def test_kernel_in_several_dimensions(student, rng):
    for n1, n2, d in [(7, 4, 2), (2, 5, 3), EQUAL_SIZES, (4, 3, 12)]:
        student.matches(points(rng, n1, d), points(rng, n2, d), d**0.5 * 1.3, number(rng, 2, 4))


@criterion(KERNEL, "single points, repeated points, large and distant sets")
def test_kernel_edges(student, rng):
    for n1, n2, d in [*SIZES_OF_ONE, (1100, 2, 1), (2, 1100, 2)]:
        student.matches(points(rng, n1, d), points(rng, n2, d), 1.4, 2.2)
    repeated = with_repeats(rng, points(rng, 3, 2), 2)
    student.matches(repeated, repeated, 0.9, 1.7)
    student.matches(repeated, repeated + 1e-5 * repeated[::-1], 0.1, 1.7)
    student.matches(grid(-3, 3, 4), grid(-9, 9, 19), 1.0, 2.0)  # whole numbers, and the far tail
    student.matches(points(rng, 4, 2) + 60, points(rng, 5, 2) + 60, 1.1, 2.0)


@criterion(KERNEL, "one call after another")
def test_kernel_keeps_nothing_between_calls(student, rng):
    first = [points(rng, 4, 2), points(rng, 3, 2), 1.5, 2.0]
    student.matches_in_turn(first, [points(rng, 4, 2), points(rng, 3, 2), 2.5, 0.7])


def regression(rng, n, m, d):
    return points(rng, n, d), targets(rng, n), points(rng, m, d)


@criterion(MEAN, "linear in the targets, and zero far from the data")
def test_mean_is_linear_and_local(student, rng):
    X, y = grid(0, 9, 4), targets(rng, 4)
    Xs = np.vstack([X[:2] + 0.3, [[60.0]]])
    once = student(X, y, Xs, Smooth(), 0.1, shape=(3,))
    student.gives(Close([*(-2 * once[:2]), 0.0], 1e-4), X, -2 * y, Xs, Smooth(), 0.1)
    assert np.abs(once[:2]).max() > 1e-3


@criterion(MEAN, "close to the data when there is little noise")
def test_mean_interpolates(student, rng):
    X, y = rng.permutation(grid(0, 8, 5)), targets(rng, 5)
    student.gives(Close(y, 0.02), X, y, X.copy(), Smooth(1.0, 3.0), 1e-4)


@criterion(MEAN, "small, large and default noise", 2)
def test_mean_noise(student, rng):
    X, y, Xs = regression(rng, 8, 5, 1)
    for noise_var in (number(rng, 0.01, 0.03), number(rng, 0.2, 0.6), number(rng, 3, 20)):
        student.matches(X, y, Xs, stationary(rng), noise_var)
    student.matches(X, y, Xs, Smooth(1.0, 0.002))  # so faint that the default noise matters
    student.matches(X, y, Xs, Smooth(1.0, 20.0), 2e-4)


@criterion(MEAN, "any kernel, in several dimensions", 2)
def test_mean_kernels(student, rng):
    for n, m, d in [(9, 4, 2), (4, 7, 3), EQUAL_SIZES]:
        student.matches(*regression(rng, n, m, d), varying(rng), number(rng, 0.1, 0.4))
    student.matches(*regression(rng, 6, 3, 2), Polynomial(0.7), 0.3)


@criterion(MEAN, "single points, repeated points, large sets and scales")
def test_mean_edges(student, rng):
    for n, m, d in [*SIZES_OF_ONE, (2, 1100, 1)]:
        student.matches(*regression(rng, n, m, d), varying(rng), 0.2)
    student.matches(*regression(rng, 110, 3, 1), Smooth(0.1, 3.0, 2.0), 0.01)  # of high rank
    X = with_repeats(rng, points(rng, 3, 2), 2)
    for scale in (1e-6, 1e6):
        student.matches(X, scale * targets(rng, len(X)), X, varying(rng), 0.3)


@criterion(MEAN, "one call after another")
def test_mean_keeps_nothing_between_calls(student, rng):
    first, second = ([*regression(rng, 5, 3, 2), varying(rng), noise] for noise in (0.1, 0.7))
    student.matches_in_turn(first, second)


def conditioned(X, Xs, kernel, noise_var):
    return X, Xs, kernel, factor(X, kernel, noise_var), noise_var


@criterion(VARIANCE, "small near the data, the prior's far from it")
def test_variance_recovers_the_prior(student, rng):
    X, height = grid(0, 9, 4), number(rng, 2, 5)
    Xs = np.vstack([X[:2], [[60.0]]])
    found = student(*conditioned(X, Xs, Smooth(1.0, height), 0.01), shape=(3,))
    assert (np.abs(found - [0, 0, height]) < 0.15).all()


@criterion(VARIANCE, "small, large and default noise", 2)
def test_variance_noise(student, rng):
    X, Xs = points(rng, 8, 1), points(rng, 5, 1)
    for noise_var in (number(rng, 0.01, 0.03), number(rng, 0.2, 0.6), number(rng, 3, 20)):
        student.matches(*conditioned(X, Xs, stationary(rng), noise_var))
    student.matches(*conditioned(X, Xs, stationary(rng), 1e-4)[:4])


@criterion(VARIANCE, "kernels whose k(x, x) varies, in several dimensions", 2)
def test_variance_kernels(student, rng):
    for n, m, d in [(9, 4, 2), (4, 7, 3), EQUAL_SIZES]:
        student.matches(*conditioned(points(rng, n, d), points(rng, m, d), varying(rng), 0.2))


@criterion(VARIANCE, "very small and very large variances")
def test_variance_extremes(student, rng):
    X = with_repeats(rng, points(rng, 3, 1), 11)
    student.matches(*conditioned(X, X, stationary(rng), 1e-4))
    student.matches(*conditioned(X, grid(0, 0.02, 5), Polynomial(0.8), 0.1))
    student.matches(*conditioned(X, grid(-20, 20, 9), Smooth(1.0, number(rng, 80, 100)), 0.1))


@criterion(VARIANCE, "single points and large sets")
def test_variance_edges(student, rng):
    for n, m, d in [*SIZES_OF_ONE, (2, 270, 1)]:
        student.matches(*conditioned(points(rng, n, d), points(rng, m, d), varying(rng), 0.2))
    student.matches(*conditioned(points(rng, 110, 1), points(rng, 3, 1), Smooth(0.1, 3.0), 0.01))


@criterion(VARIANCE, "one call after another")
def test_variance_keeps_nothing_between_calls(student, rng):
    args = [points(rng, 5, 2), points(rng, 3, 2), varying(rng), 0.1]
    student.matches(*conditioned(*args))
    for position, new in enumerate([points(rng, 5, 2), points(rng, 3, 2), varying(rng), 0.7]):
        args[position] = new
        student.matches(*conditioned(*args))


def check_draws(student, X, kernel, n, *aspects):
    student.gives(Draws(np.zeros(len(X)), kernel(X, X), n, aspects), X, kernel, n)


def spread_out(rng, n, d):
    """Shuffled points that are well correlated, yet far enough apart to need no jitter."""
    return rng.permutation(grid(-2, 2.5, n)) + rng.uniform(-0.1, 0.1, (n, d))


@criterion(PRIOR, "mean of the draws")
def test_draws_are_centred(student, rng):
    check_draws(student, spread_out(rng, 4, 1), varying(rng), 1500, "mean")


@criterion(PRIOR, "independent rows")
def test_draws_are_independent(student, rng):
    check_draws(student, spread_out(rng, 5, 1), varying(rng), 1500, "independence")


@criterion(PRIOR, "covariance of the draws", 2)
def test_draws_have_the_kernel_covariance(student, rng):
    check_draws(student, spread_out(rng, 8, 2), varying(rng), 4000, "covariance", "mean")
    check_draws(student, spread_out(rng, 3, 3), Smooth(3.0, 90.0, 2.0), 300, "covariance")
    check_draws(student, spread_out(rng, 3, 3), Smooth(3.0, 1e-3, 2.0), 300, "covariance")


@criterion(PRIOR, "Gaussian shape")
def test_draws_are_gaussian(student, rng):
    check_draws(student, points(rng, 1, 2), varying(rng), 3000, "shape")
    # With no correlation to blend them, each point shows its own distribution.
    unrelated = Smooth(0.05, 2.0) * Polynomial(1.0, 1.0)
    check_draws(student, spread_out(rng, 6, 1), unrelated, 4000, "shape", "independence")


@criterion(PRIOR, "dense grids and repeated points", 2)
def test_draws_where_the_covariance_is_singular(student, rng):
    # The sparse part has full rank, so that no direction can be dropped unnoticed.
    dense_then_sparse = np.vstack([grid(0, number(rng, 1, 2), 55), grid(3, 63, 50)])
    student.matches(dense_then_sparse, Smooth(1.0, number(rng, 2, 4)), 10)
    student.matches(with_repeats(rng, spread_out(rng, 2, 2), 2), varying(rng), 200)
    student.matches(grid(-1, 1, 5), Polynomial(number(rng, 1, 2)), 200)


@criterion(PRIOR, "any number of draws, one call after another")
def test_draws_shapes(student, rng):
    for n, size in [(1, 4), (5, 1), (1, 1)]:
        student.matches(spread_out(rng, size, 2), varying(rng), n)
    student.matches(spread_out(rng, 4, 1), varying(rng))
    student.matches(grid(0, 1, 12), Smooth(1.0, 3.0), 12)  # square, so a transpose keeps the shape
    X, kernel = spread_out(rng, 2, 1), Smooth(2.0, 0.05)
    student.matches(X, kernel, 200)
    student.matches(X, kernel := Smooth(2.0, 40.0), 200)
    student.matches(X / 50, kernel, 200)
