"""What grading runs. Each criterion needs real work, so that no constant meets one."""

import numpy as np

from grader.authoring import Expectation, Parts, criterion, grid, number, points, targets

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


def regression(rng, n, m, d):
    return points(rng, n, d), targets(rng, n), points(rng, m, d)


def linear_model(rng, n, m, p, *eigenvalues):
    """Features are scaled so that the prior variance of f stays below 100."""
    Phi, y, Phi_test = regression(rng, n, m, p)
    return Phi / p**0.5, y, Phi_test / p**0.5, covariance(rng, p, *eigenvalues)


@criterion("the mean", 2)
def test_weight_space_mean(student, rng):
    for sizes in [(8, 5, 3), (4, 7, 2)]:
        matches_in(student, "mean", *linear_model(rng, *sizes), number(rng, 0.2, 0.6))


@criterion("the variance", 2)
def test_weight_space_variance(student, rng):
    for sizes in [(8, 5, 3), (4, 7, 2)]:
        matches_in(student, "var", *linear_model(rng, *sizes), number(rng, 0.2, 0.6))


@criterion("a prior covariance of I, and noise_var 1")
def test_weight_space_with_unit_scales(student, rng):
    student.matches(*regression(rng, 6, 4, 3), np.eye(3), 1.0)


@criterion("small and large noise, priors and targets")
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


@criterion("sizes of one, large sets, and more features than points")
def test_weight_space_edges(student, rng):
    for sizes in [*SIZES_OF_ONE, EQUAL_SIZES, (3, 4, 40), (110, 2, 2), (2, 270, 2)]:
        student.matches(*linear_model(rng, *sizes), 0.2)
    Phi, y, Phi_test, prior_cov = linear_model(rng, 5, 3, 4)
    Phi[:, 1], Phi[:, 2] = Phi[:, 0], 0.0  # one feature twice, and one that is never seen
    student.matches(Phi[[0, 1, 1, 2, 1]], y, Phi_test, prior_cov, 0.2)


@criterion("one call after another")
def test_weight_space_keeps_nothing_between_calls(student, rng):
    student.matches_in_turn(*([*linear_model(rng, 5, 4, 3), noise] for noise in (0.1, 0.7)))
