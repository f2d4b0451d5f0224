"""What grading runs. Each criterion needs real work, so that no constant meets one."""

import numpy as np

from grader.authoring import (
    Polynomial,
    Smooth,
    criterion,
    number,
    points,
    stationary,
    targets,
    varying,
    widened,
    with_repeats,
)

SIZES_OF_ONE = [(1, 3), (5, 1), (1, 1)]  # N, d
EQUAL_SIZES = (3, 3)


def data(rng, n, d):
    return points(rng, n, d), targets(rng, n)


@criterion("falls with the square of the targets")
def test_likelihood_is_quadratic_in_the_targets(student, rng):
    (X, y), kernel = data(rng, 6, 1), stationary(rng)
    zero, once, twice = (student(X, c * y, kernel, 0.3, shape=()) for c in (0, 1, -2))
    assert once < zero
    assert np.isclose(twice - zero, 4 * (once - zero), rtol=widened(1e-4))


@criterion("small and large noise", 2)
def test_likelihood_noise(student, rng):
    X, y = data(rng, 8, 1)
    for noise_var in (number(rng, 0.01, 0.03), number(rng, 0.2, 0.6), number(rng, 3, 20)):
        student.matches(X, y, stationary(rng), noise_var)
    student.matches(X, y, Smooth(1.0, 0.002), 1e-4)


@criterion("any kernel, in several dimensions, one call after another", 2)
def test_likelihood_kernels(student, rng):
    first, second = ([*data(rng, 9, 2), varying(rng), noise] for noise in (0.1, 0.7))
    student.matches_in_turn(first, second)
    student.matches(*data(rng, *EQUAL_SIZES), varying(rng), 0.2)
    student.matches(*data(rng, 4, 7), Polynomial(0.7), 0.3)


@criterion("single points, repeated points and scales")
def test_likelihood_edges(student, rng):
    for n, d in SIZES_OF_ONE:
        student.matches(*data(rng, n, d), varying(rng), 0.2)
    X = with_repeats(rng, points(rng, 3, 2), 2)
    student.matches(X, 1e4 * targets(rng, len(X)), Smooth(1.0, 90.0), 0.3)
    student.matches(X, 1e-3 * targets(rng, len(X)), Smooth(1.0, 0.01), 0.01)  # a density above 1


@criterion("so many points that the determinant underflows", 2)
def test_likelihood_underflow(student, rng):
    X = points(rng, 210, 1)  # even the square root of the determinant is below 1e-324
    y = np.sin(X[:, 0]) + rng.normal(0, 0.01, len(X))
    student.matches(X, y, Smooth(1.5, number(rng, 1, 2)), 2e-4)
