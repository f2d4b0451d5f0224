"""What grading runs. Each criterion needs real work, so that no constant meets one."""

import numpy as np

from grader.authoring import (
    Close,
    Polynomial,
    Smooth,
    criterion,
    grid,
    number,
    points,
    stationary,
    targets,
    varying,
    widened,
    with_repeats,
)

SIZES_OF_ONE = [(1, 4, 3), (5, 1, 2), (1, 1, 1)]  # N, M, d
EQUAL_SIZES = (3, 3, 3)


def regression(rng, n, m, d):
    return points(rng, n, d), targets(rng, n), points(rng, m, d)


@criterion("linear in the targets, and zero far from the data")
def test_mean_is_linear_and_local(student, rng):
    X, y = grid(0, 9, 4), targets(rng, 4)
    Xs = np.vstack([X[:2] + 0.3, [[60.0]]])
    once = student(X, y, Xs, Smooth(), 0.1, shape=(3,))
    student.gives(Close([*(-2 * once[:2]), 0.0], widened(1e-4)), X, -2 * y, Xs, Smooth(), 0.1)
    assert np.abs(once[:2]).max() > 1e-3


@criterion("close to the data when there is little noise")
def test_mean_interpolates(student, rng):
    X, y = rng.permutation(grid(0, 8, 5)), targets(rng, 5)
    student.gives(Close(y, 0.02), X, y, X.copy(), Smooth(1.0, 3.0), 1e-4)


@criterion("small, large and default noise", 2)
def test_mean_noise(student, rng):
    X, y, Xs = regression(rng, 8, 5, 1)
    for noise_var in (number(rng, 0.01, 0.03), number(rng, 0.2, 0.6), number(rng, 3, 20)):
        student.matches(X, y, Xs, stationary(rng), noise_var)
    student.matches(X, y, Xs, Smooth(1.0, 0.002))  # so faint that the default noise matters
    student.matches(X, y, Xs, Smooth(1.0, 20.0), 2e-4)


@criterion("any kernel, in several dimensions", 2)
def test_mean_kernels(student, rng):
    for n, m, d in [(9, 4, 2), (4, 7, 3), EQUAL_SIZES]:
        student.matches(*regression(rng, n, m, d), varying(rng), number(rng, 0.1, 0.4))
    student.matches(*regression(rng, 6, 3, 2), Polynomial(0.7), 0.3)


@criterion("single points, repeated points, large sets and scales")
def test_mean_edges(student, rng):
    for n, m, d in [*SIZES_OF_ONE, (2, 1100, 1)]:
        student.matches(*regression(rng, n, m, d), varying(rng), 0.2)
    student.matches(*regression(rng, 110, 3, 1), Smooth(0.1, 3.0, 2.0), 0.01)  # of high rank
    X = with_repeats(rng, points(rng, 3, 2), 2)
    for scale in (1e-6, 1e6):
        student.matches(X, scale * targets(rng, len(X)), X, varying(rng), 0.3)


@criterion("one call after another")
def test_mean_keeps_nothing_between_calls(student, rng):
    first, second = ([*regression(rng, 5, 3, 2), varying(rng), noise] for noise in (0.1, 0.7))
    student.matches_in_turn(first, second)
