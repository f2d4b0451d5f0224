"""The hidden suite of `inference`. Each marker names a criterion and its weight.

`student.matches(...)` compares with the reference, and `rng` follows the course's secret seed.
Every criterion needs real work, so that no constant meets one.
"""

from dataclasses import replace

import numpy as np
import pytest

from grader.checks.expect import Expectation, Parts
from grader.marking.inputs import grid, number, points, stationary, targets, varying, with_repeats
from grader.runner.kernels import Polynomial, Smooth, Trend

criterion = pytest.mark.task
LOGPDF, CONDITION, POSTERIOR = "gaussian_logpdf", "condition_gaussian", "gp_posterior"
SAMPLER, WEIGHTS = "sample_gp_posterior", "weight_space_predict"
SIZES_OF_ONE = [(1, 4, 3), (5, 1, 2), (4, 3, 1), (1, 1, 1)]  # N, M, and d or p
EQUAL_SIZES = (3, 3, 3)


class Anything(Expectation):
    def fault(self, value):
        return None


def matches_in(student, name, *args):
    """Judge one of the two results, so that it earns its marks whatever the other is."""
    parts = student.expected(*args).parts
    student.gives(Parts(dict.fromkeys(parts, Anything()) | {name: parts[name]}), *args)


def covariance(rng, n, low=0.3, high=5.0):
    """With correlations of both signs, and eigenvalues spread between `low` and `high`."""
    axes = np.linalg.qr(rng.normal(size=(n, n)))[0]
    cov = axes * np.geomspace(low * number(rng, 1.05, 1.5), high, n) @ axes.T
    return (cov + cov.T) / 2


def gaussian(rng, n, *eigenvalues):
    return targets(rng, n), covariance(rng, n, *eigenvalues)


@criterion(LOGPDF, "highest at the mean, and alike on either side of it")
def test_logpdf_peaks_at_the_mean(student, rng):
    (mean, cov), step = gaussian(rng, 3), rng.uniform(1, 2, 3)
    left, peak, right = (student(mean + t * step, mean, cov, shape=()) for t in (-1, 0, 1))
    assert peak > left
    assert abs(left - right) < 1e-3 * (peak - left)


@criterion(LOGPDF, "how fast it falls away from the mean")
def test_logpdf_falls_with_the_whitened_distance(student, rng):
    (mean, cov), white = gaussian(rng, 4), rng.uniform(1, 2, 4)
    away = mean + np.linalg.cholesky(cov) @ white
    fall = student(mean.copy(), mean, cov, shape=()) - student(away, mean, cov, shape=())
    assert abs(fall - white @ white / 2) < 1e-3


@criterion(LOGPDF, "independent components")
def test_logpdf_of_independent_components(student, rng):
    for n in (1, 5):
        student.matches(targets(rng, n), targets(rng, n), np.diag(rng.uniform(2, 6, n)))


@criterion(LOGPDF, "correlated components, one call after another", 3)
def test_logpdf_of_correlated_components(student, rng):
    for n in (2, 7, 40):
        student.matches(targets(rng, n), *gaussian(rng, n))
    student.matches_in_turn(*([targets(rng, 3), *gaussian(rng, 3)] for _ in range(2)))


@criterion(LOGPDF, "small and large variances, and points far out")
def test_logpdf_extremes(student, rng):
    for low, high in [(1e-3, 1e-2), (1e-3, 100.0), (30.0, 100.0)]:
        mean, cov = gaussian(rng, 6, low, high)
        student.matches(mean.copy(), mean, cov)
        student.matches(mean + 1e4 * rng.normal(size=6), mean, cov)
    mean, cov = gaussian(rng, 3)
    student.matches(1e4 + targets(rng, 3), 1e4 + mean, cov)


@criterion(LOGPDF, "a determinant too small for a float", 2)
def test_logpdf_where_the_determinant_underflows(student, rng):
    n = 230  # enough for the product of a Cholesky factor's diagonal to underflow as well
    mean, shared = targets(rng, n), rng.normal(0, 0.02, n)
    cov = np.diag(rng.uniform(1.05e-3, 1.3e-3, n)) + np.outer(shared, shared)
    student.matches(mean + rng.normal(0, 0.03, n), mean, cov)


def observing(rng, n, idx, *eigenvalues):
    return *gaussian(rng, n, *eigenvalues), np.array(idx), targets(rng, len(idx))


@criterion(CONDITION, "the mean", 2)
def test_conditional_mean(student, rng):
    for n, idx in [(5, [0, 1]), (6, [1, 2, 4])]:
        matches_in(student, "mean", *observing(rng, n, idx))


@criterion(CONDITION, "the covariance", 2)
def test_conditional_covariance(student, rng):
    for n, idx in [(7, [0, 1]), (6, [1, 2, 4])]:
        matches_in(student, "cov", *observing(rng, n, idx))


@criterion(CONDITION, "indices in any order, results in ascending order", 2)
def test_conditioning_order(student, rng):
    for n, idx in [(7, [5, 0, 3]), (6, [4, 3, 1]), (5, [2, 4, 0, 3])]:
        student.matches(*observing(rng, n, idx))
    # A Python set of these few large indices is not in ascending order.
    student.matches(*observing(rng, 40, rng.permutation(np.delete(np.arange(40), [6, 17, 32]))))


@criterion(CONDITION, "single components, large sets and scales")
def test_conditioning_edges(student, rng):
    for n, idx in [(2, [0]), (2, [1]), (5, [3]), (4, [0, 1, 2]), (4, [1, 2, 3])]:
        student.matches(*observing(rng, n, idx))
    shared = rng.normal(0, 0.5, (110, 3))
    mean, cov = targets(rng, 110), np.eye(110) + shared @ shared.T
    for k in (2, 107):
        student.matches(mean, cov, np.sort(rng.permutation(110)[:k]), targets(rng, k))
    for low, high in [(1e-3, 4e-3), (1e-3, 100.0), (20.0, 100.0)]:
        student.matches(*observing(rng, 8, [0, 2, 3, 4, 6, 7], low, high))
    student.matches(*observing(rng, 4, [2], 1e-3, 4e-3))
    # Two observed components that all but coincide: their small difference is the evidence.
    cov = np.array([[90, 89.998, 0.02], [89.998, 90, -0.02], [0.02, -0.02, number(rng, 1, 2)]])
    student.matches(np.zeros(3), cov, np.array([0, 1]), np.array([1.0, number(rng, 1.05, 1.1)]))
    mean, cov, idx, values = observing(rng, 5, [1, 3])
    student.matches(mean, cov, idx, np.array([0.0, values[1]]))  # 0 is a value like any other
    for scale in (1e-6, 1e6):
        student.matches(scale * mean, cov, idx, scale * values)


@criterion(CONDITION, "one call after another")
def test_conditioning_keeps_nothing_between_calls(student, rng):
    student.matches_in_turn([*observing(rng, 5, [0, 3])], observing(rng, 5, [1, 2]))


def regression(rng, n, m, d):
    return points(rng, n, d), targets(rng, n), points(rng, m, d)


def trend(rng):
    return Trend(number(rng, -4, -2), number(rng, 0.5, 1.5))


@criterion(POSTERIOR, "the mean, with no prior mean", 2)
def test_posterior_mean(student, rng):
    matches_in(student, "mean", *regression(rng, 8, 5, 1), stationary(rng), number(rng, 0.2, 0.6))
    matches_in(student, "mean", *regression(rng, 4, 7, 2), varying(rng), 0.1, None)


@criterion(POSTERIOR, "the covariance", 2)
def test_posterior_covariance(student, rng):
    matches_in(student, "cov", *regression(rng, 8, 5, 1), stationary(rng), number(rng, 0.2, 0.6))
    matches_in(student, "cov", *regression(rng, 4, 7, 2), varying(rng), 0.1)


@criterion(POSTERIOR, "a prior mean", 2)
def test_posterior_with_a_prior_mean(student, rng):
    for n, m, d in [(9, 4, 2), (4, 7, 1), EQUAL_SIZES, *SIZES_OF_ONE]:
        student.matches(*regression(rng, n, m, d), varying(rng), number(rng, 0.1, 0.4), trend(rng))
    student.matches(*regression(rng, 5, 3, 1), stationary(rng), 0.2, Trend(number(rng, 20, 40)))


@criterion(POSTERIOR, "small and large noise and variances")
def test_posterior_extremes(student, rng):
    X, y, Xs = regression(rng, 8, 5, 1)
    for noise_var in (number(rng, 0.01, 0.03), number(rng, 3, 20)):
        student.matches(X, y, Xs, stationary(rng), noise_var)
    student.matches(X, y, Xs, Smooth(1.0, 0.002), 1e-4)
    student.matches(X, y, Xs, Smooth(1.0, 0.002), 0.1)  # so faint that a large jitter shows
    student.matches(X, y, Xs, Smooth(1.0, 20.0), 2e-4)
    student.matches(X, y, grid(-20, 20, 9), Smooth(1.0, number(rng, 80, 100)), 0.1)
    student.matches(X, y, grid(0, 0.02, 5), Polynomial(0.8), 0.1)


@criterion(POSTERIOR, "single points, repeated points, large sets and scales")
def test_posterior_edges(student, rng):
    for n, m, d in [*SIZES_OF_ONE, EQUAL_SIZES, (2, 110, 1)]:
        student.matches(*regression(rng, n, m, d), varying(rng), 0.2)
    student.matches(*regression(rng, 110, 3, 1), Smooth(0.1, 3.0, 2.0), 0.01)  # of high rank
    X = with_repeats(rng, points(rng, 3, 2), 2)
    for scale in (1e-6, 1e6):
        student.matches(X, scale * targets(rng, len(X)), X, varying(rng), 0.3)


@criterion(POSTERIOR, "one call after another")
def test_posterior_keeps_nothing_between_calls(student, rng):
    calls = ([*regression(rng, 5, 3, 2), varying(rng), noise, trend(rng)] for noise in (0.1, 0.7))
    student.matches_in_turn(*calls)


def spread_out(rng, n, d, low=-2.0, high=2.5):
    """Shuffled points that are well correlated, yet far enough apart to need no jitter."""
    return rng.permutation(grid(low, high, n)) + rng.uniform(-0.1, 0.1, (n, d))


def sampling(rng, n, m, d):
    """Test points among and beyond the data. The noise is enough to drown any jitter on Ky."""
    data = spread_out(rng, n, d, -2.0, 0.5), rng.uniform(2, 5, n)
    return *data, spread_out(rng, m, d), varying(rng), number(rng, 0.25, 0.5)


def check_draws(student, args, *aspects):
    student.gives(replace(student.expected(*args), aspects=aspects), *args)


@criterion(SAMPLER, "mean of the draws", 2)
def test_draws_are_centred_on_the_posterior_mean(student, rng):
    check_draws(student, (*sampling(rng, 3, 4, 1), 1500), "mean")
    # Large targets make a small slip in the mean stand out from the spread of the draws.
    X, y, Xs, kernel, _ = sampling(rng, 4, 3, 2)
    check_draws(student, (X, 30 * y, Xs, kernel, number(rng, 2, 3), 500), "mean")


@criterion(SAMPLER, "covariance of the draws", 3)
def test_draws_have_the_posterior_covariance(student, rng):
    check_draws(student, (*sampling(rng, 3, 8, 2), 4000), "covariance", "mean")
    X, y, Xs, _, noise_var = sampling(rng, *EQUAL_SIZES)
    for height in (90.0, 1e-3):
        check_draws(student, (X, y, Xs, Smooth(2.0, height, 2.0), noise_var, 300), "covariance")


@criterion(SAMPLER, "independent rows of Gaussian shape")
def test_draws_are_independent_and_gaussian(student, rng):
    check_draws(student, (*sampling(rng, 2, 1, 2), 3000), "shape")
    # With no correlation to blend them, each point shows its own distribution.
    X, y, Xs, _, noise_var = sampling(rng, 2, 6, 1)
    unrelated = Smooth(0.05, 2.0) * Polynomial(1.0, 1.0)
    check_draws(student, (X, y, Xs, unrelated, noise_var, 4000), "shape", "independence")


@criterion(SAMPLER, "at the training points, with little and much noise")
def test_draws_at_the_data(student, rng):
    X, y = spread_out(rng, 3, 1, -4.0, 4.0), targets(rng, 3)  # apart, so that Ky^-1 y stays small
    for noise_var in (1e-4, number(rng, 0.02, 0.04), number(rng, 5, 9)):
        student.matches(X, y, X.copy(), Smooth(1.0, number(rng, 3, 5)), noise_var, 400)


@criterion(SAMPLER, "dense grids and repeated points", 2)
def test_draws_where_the_covariance_is_singular(student, rng):
    X, y, Xs, kernel, noise_var = sampling(rng, 3, 2, 1)
    dense = grid(0, number(rng, 2, 3), 110)
    student.matches(X, y, dense, Smooth(1.0, number(rng, 2, 4)), noise_var, 4)
    student.matches(X, y, grid(0, 60, 70), Smooth(0.8, 2.0), noise_var, 10)  # of full rank
    student.matches(X, y, grid(-1, 1, 5), Polynomial(number(rng, 1, 2)), noise_var, 200)
    X = with_repeats(rng, X, 4)
    student.matches(X, targets(rng, len(X)), with_repeats(rng, Xs, 2), kernel, noise_var, 200)


@criterion(SAMPLER, "any number of draws and points, one call after another")
def test_draws_shapes(student, rng):
    for n, m, n_samples in [(2, 4, 1), (1, 1, 5), (1, 1, 1), (110, 2, 40), (2, 12, 12)]:
        student.matches(*sampling(rng, n, m, 2), n_samples)
    student.matches(*sampling(rng, 2, 4, 1))
    X, y, Xs, _, _ = sampling(rng, 2, 2, 1)
    first = [X, y, Xs, Smooth(2.0, 0.5), 0.2, 100]
    student.matches_in_turn(first, [X + 2, -3 * y, Xs / 2, Smooth(2.0, 40.0), 9.0])


def linear_model(rng, n, m, p, *eigenvalues):
    """Features are scaled so that the prior variance of f stays below 100."""
    Phi, y, Phi_test = regression(rng, n, m, p)
    return Phi / p**0.5, y, Phi_test / p**0.5, covariance(rng, p, *eigenvalues)


@criterion(WEIGHTS, "the mean", 2)
def test_weight_space_mean(student, rng):
    for sizes in [(8, 5, 3), (4, 7, 2)]:
        matches_in(student, "mean", *linear_model(rng, *sizes), number(rng, 0.2, 0.6))


@criterion(WEIGHTS, "the variance", 2)
def test_weight_space_variance(student, rng):
    for sizes in [(8, 5, 3), (4, 7, 2)]:
        matches_in(student, "var", *linear_model(rng, *sizes), number(rng, 0.2, 0.6))


@criterion(WEIGHTS, "a prior covariance of I, and noise_var 1")
def test_weight_space_with_unit_scales(student, rng):
    student.matches(*regression(rng, 6, 4, 3), np.eye(3), 1.0)


@criterion(WEIGHTS, "small and large noise, priors and targets")
def test_weight_space_extremes(student, rng):
    Phi, y, Phi_test, prior_cov = linear_model(rng, 6, 5, 3)
    for noise_var in (number(rng, 0.01, 0.03), number(rng, 3, 20)):
        student.matches(Phi, y, Phi_test, prior_cov, noise_var)
    student.matches(Phi / 4, y, Phi_test, covariance(rng, 3, 1e-3, 4e-3), 1e-4)
    student.matches(Phi * 9, y, Phi_test * 9, covariance(rng, 3, 1e-3, 4e-3), 2.0)
    student.matches(Phi / 3, y, Phi_test / 3, covariance(rng, 3, 1e-3, 100.0), 0.5)
    student.matches(Phi, y, Phi_test * grid(0, 0.02, 5), prior_cov, 0.1)
    student.matches(Phi / 9, y, np.eye(3), covariance(rng, 3, 40.0, 100.0), 5.0)
    for scale in (1e-6, 1e6):
        student.matches(Phi, scale * y, Phi_test, prior_cov, 0.3)


@criterion(WEIGHTS, "sizes of one, large sets, and more features than points")
def test_weight_space_edges(student, rng):
    for sizes in [*SIZES_OF_ONE, EQUAL_SIZES, (3, 4, 40), (110, 2, 2), (2, 270, 2)]:
        student.matches(*linear_model(rng, *sizes), 0.2)
    Phi, y, Phi_test, prior_cov = linear_model(rng, 5, 3, 4)
    Phi[:, 1], Phi[:, 2] = Phi[:, 0], 0.0  # one feature twice, and one that is never seen
    student.matches(Phi[[0, 1, 1, 2, 1]], y, Phi_test, prior_cov, 0.2)


@criterion(WEIGHTS, "one call after another")
def test_weight_space_keeps_nothing_between_calls(student, rng):
    student.matches_in_turn(*([*linear_model(rng, 5, 4, 3), noise] for noise in (0.1, 0.7)))
