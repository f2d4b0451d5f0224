"""What grading runs. Each criterion needs real work, so that no constant meets one."""

import numpy as np

from grader.authoring import criterion, number, targets, widened


def covariance(rng, n, low=0.3, high=5.0):
    """With correlations of both signs, and eigenvalues spread between `low` and `high`."""
    axes = np.linalg.qr(rng.normal(size=(n, n)))[0]
    cov = axes * np.geomspace(low * number(rng, 1.05, 1.5), high, n) @ axes.T
    return (cov + cov.T) / 2


def gaussian(rng, n, *eigenvalues):
    return targets(rng, n), covariance(rng, n, *eigenvalues)


@criterion("highest at the mean, and alike on either side of it")
def test_logpdf_peaks_at_the_mean(student, rng):
    (mean, cov), step = gaussian(rng, 3), rng.uniform(1, 2, 3)
    left, peak, right = (student(mean + t * step, mean, cov, shape=()) for t in (-1, 0, 1))
    assert peak > left
    assert abs(left - right) < 1e-3 * (peak - left)


@criterion("how fast it falls away from the mean")
def test_logpdf_falls_with_the_whitened_distance(student, rng):
    (mean, cov), white = gaussian(rng, 4), rng.uniform(1, 2, 4)
    away = mean + np.linalg.cholesky(cov) @ white
    fall = student(mean.copy(), mean, cov, shape=()) - student(away, mean, cov, shape=())
    assert abs(fall - white @ white / 2) < widened(1e-3)


@criterion("independent components")
def test_logpdf_of_independent_components(student, rng):
    for n in (1, 5):
        student.matches(targets(rng, n), targets(rng, n), np.diag(rng.uniform(2, 6, n)))


@criterion("correlated components, one call after another", 3)
def test_logpdf_of_correlated_components(student, rng):
    for n in (2, 7, 40):
        student.matches(targets(rng, n), *gaussian(rng, n))
    student.matches_in_turn(*([targets(rng, 3), *gaussian(rng, 3)] for _ in range(2)))


@criterion("small and large variances, and points far out")
def test_logpdf_extremes(student, rng):
    for low, high in [(1e-3, 1e-2), (1e-3, 100.0), (30.0, 100.0)]:
        mean, cov = gaussian(rng, 6, low, high)
        student.matches(mean.copy(), mean, cov)
        student.matches(mean + 1e4 * rng.normal(size=6), mean, cov)
    mean, cov = gaussian(rng, 3)
    student.matches(1e4 + targets(rng, 3), 1e4 + mean, cov)


@criterion("a determinant too small for a float", 2)
def test_logpdf_where_the_determinant_underflows(student, rng):
    n = 230  # enough for the product of a Cholesky factor's diagonal to underflow as well
    mean, shared = targets(rng, n), rng.normal(0, 0.02, n)
    cov = np.diag(rng.uniform(1.05e-3, 1.3e-3, n)) + np.outer(shared, shared)
    student.matches(mean + rng.normal(0, 0.03, n), mean, cov)
