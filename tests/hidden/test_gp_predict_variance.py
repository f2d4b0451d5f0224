"""What grading runs. Each criterion needs real work, so that no constant meets one."""

import numpy as np

from grader.authoring import (
    Polynomial,
    Smooth,
    criterion,
    factor,
    grid,
    number,
    points,
    stationary,
    varying,
    with_repeats,
)

SIZES_OF_ONE = [(1, 4, 3), (5, 1, 2), (1, 1, 1)]  # N, M, d
EQUAL_SIZES = (3, 3, 3)


def conditioned(X, Xs, kernel, noise_var):
    return X, Xs, kernel, factor(X, kernel, noise_var), noise_var


@criterion("small near the data, the prior's far from it")
def test_variance_recovers_the_prior(student, rng):
    X, height = grid(0, 9, 4), number(rng, 2, 5)
    Xs = np.vstack([X[:2], [[60.0]]])
    found = student(*conditioned(X, Xs, Smooth(1.0, height), 0.01), shape=(3,))
    assert (np.abs(found - [0, 0, height]) < 0.15).all()


@criterion("small, large and default noise", 2)
def test_variance_noise(student, rng):
    X, Xs = points(rng, 8, 1), points(rng, 5, 1)
    for noise_var in (number(rng, 0.01, 0.03), number(rng, 0.2, 0.6), number(rng, 3, 20)):
        student.matches(*conditioned(X, Xs, stationary(rng), noise_var))
    student.matches(*conditioned(X, Xs, stationary(rng), 1e-4)[:4])


@criterion("kernels whose k(x, x) varies, in several dimensions", 2)
def test_variance_kernels(student, rng):
    for n, m, d in [(9, 4, 2), (4, 7, 3), EQUAL_SIZES]:
        student.matches(*conditioned(points(rng, n, d), points(rng, m, d), varying(rng), 0.2))


@criterion("very small and very large variances")
def test_variance_extremes(student, rng):
    X = with_repeats(rng, points(rng, 3, 1), 11)
    student.matches(*conditioned(X, X, stationary(rng), 1e-4))
    student.matches(*conditioned(X, grid(0, 0.02, 5), Polynomial(0.8), 0.1))
    student.matches(*conditioned(X, grid(-20, 20, 9), Smooth(1.0, number(rng, 80, 100)), 0.1))


@criterion("single points and large sets")
def test_variance_edges(student, rng):
    for n, m, d in [*SIZES_OF_ONE, (2, 270, 1)]:
        student.matches(*conditioned(points(rng, n, d), points(rng, m, d), varying(rng), 0.2))
    student.matches(*conditioned(points(rng, 110, 1), points(rng, 3, 1), Smooth(0.1, 3.0), 0.01))


@criterion("one call after another")
def test_variance_keeps_nothing_between_calls(student, rng):
    args = [points(rng, 5, 2), points(rng, 3, 2), varying(rng), 0.1]
    student.matches(*conditioned(*args))
    for position, new in enumerate([points(rng, 5, 2), points(rng, 3, 2), varying(rng), 0.7]):
        args[position] = new
        student.matches(*conditioned(*args))
