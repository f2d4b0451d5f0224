"""What grading runs. Each criterion needs real work, so that no constant meets one."""

import numpy as np

from grader.authoring import criterion, grid, number, points, targets, with_repeats

SIZES_OF_ONE = [(1, 3), (5, 1), (1, 1)]  # N, d
EQUAL_SIZES = (3, 3)


def data(rng, n, d):
    return points(rng, n, d), targets(rng, n)


def log_params(rng):
    """No parameter is near 1, where a lost chain-rule factor would not show."""
    return np.log([number(rng, 1.4, 2.2), number(rng, 2.5, 5), number(rng, 0.15, 0.5)])


@criterion("points uphill")
def test_gradient_points_uphill(student, rng):
    X = grid(0, 6, 9) + rng.uniform(-0.1, 0.1, (9, 1))
    y = number(rng, 2, 3) * np.cos(X[:, 0] / 2)
    for params, signs in [((0.5, 0.1, 0.01), [1, 1, 1]), ((2.0, 90.0, 20.0), [1, -1, -1])]:
        assert (np.sign(student(X, y, np.log(params), shape=(3,))) == signs).all()


@criterion("points on a line, one call after another", 2)
def test_gradient_on_a_line(student, rng):
    first, second = ([*data(rng, 7, 1), log_params(rng)] for _ in range(2))
    student.matches_in_turn(first, second)


@criterion("several dimensions", 2)
def test_gradient_in_several_dimensions(student, rng):
    for n, d in [(9, 2), EQUAL_SIZES, (12, 3)]:
        student.matches(*data(rng, n, d), log_params(rng))
    student.matches(points(rng, 4, 12, spread=0.5), targets(rng, 4), log_params(rng))


@criterion("small and large parameters", 2)
def test_gradient_scales(student, rng):
    X = points(rng, 8, 1)
    y = np.sin(2 * X[:, 0]) + rng.normal(0, 0.3, 8)
    for length, height in [(1e-3, 0.06), (1e3, 4.0)]:
        student.matches(
            X * length, y * height, log_params(rng) + np.log([length, *[height**2] * 2])
        )
    student.matches(X, y, np.log([0.7, 0.3, number(rng, 3, 9)]))
    student.matches(X, y, np.log([number(rng, 0.6, 0.9), 0.002, 2e-4]))


@criterion("single points, repeated points and large sets")
def test_gradient_edges(student, rng):
    for n, d in [*SIZES_OF_ONE, (2, 1), (110, 1)]:
        student.matches(*data(rng, n, d), log_params(rng))
    X = with_repeats(rng, points(rng, 3, 2), 2)
    student.matches(X, targets(rng, len(X)), log_params(rng))
