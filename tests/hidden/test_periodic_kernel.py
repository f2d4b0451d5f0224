"""What grading runs. Each criterion needs real work, so that no constant meets one."""

import numpy as np

from grader.authoring import criterion, grid, number, points, with_repeats

SIZES_OF_ONE = [(1, 4, 3), (5, 1, 2), (1, 1, 1)]  # n1, n2, d
LARGE_SIZES = [(1100, 2, 1), (2, 1100, 2), (40, 35, 2)]
EQUAL_SIZES = (3, 3, 3)


def two_sets(rng, n1, n2, d):
    return points(rng, n1, d), points(rng, n2, d)


def all_but_equal(rng, X):
    """Against X, an expanded square is negative for about one in four of these points."""
    return X + 1e-9 * rng.normal(size=X.shape)


@criterion("highest at whole periods, and lower in between")
def test_periodic_repeats(student, rng):
    period, height = number(rng, 1.5, 3), number(rng, 2, 5)
    x = period * np.array([[0.0], [1.0], [3.0], [0.3], [2.3]])
    k = student(x[:1], x, 1.0, height, period, shape=(1, 5))[0]
    assert np.allclose(k[:3], height, rtol=0.01)
    assert np.isclose(k[3], k[4], rtol=0.02) and k[3] < 0.95 * height


@criterion("default parameters")
def test_periodic_defaults(student, rng):
    student.matches(*two_sets(rng, 6, 9, 1))


@criterion("lengthscale and variance", 2)
def test_periodic_lengthscale(student, rng):
    A, B = two_sets(rng, 7, 5, 1)
    for scale, height in [(0.05, 3.0), (0.3, 1e-5), (1.2, 90.0), (20.0, 0.3)]:
        student.matches(A, B, scale * number(rng, 1.1, 1.5), height)


@criterion("short and long periods", 2)
def test_periodic_period(student, rng):
    A, B = two_sets(rng, 5, 8, 1)
    for scale in (1e-3, 0.3, 2.0):
        student.matches(A * scale, B * scale, 1.0, 1.0, scale * number(rng, 1.2, 1.8))
    student.matches(A * 300, B * 300, 9.0, 2.0, 365.25)
    student.matches(A + 40, B - 40, 0.7, 2.0, number(rng, 1.2, 1.8))


@criterion("single points, large sets, and points that coincide or nearly do")
def test_periodic_edges(student, rng):
    for n1, n2, _ in [*SIZES_OF_ONE, EQUAL_SIZES, *LARGE_SIZES]:
        student.matches(*two_sets(rng, n1, n2, 1), 1.4, 2.2, 1.7)
    repeated = with_repeats(rng, points(rng, 3, 1), 2)
    student.matches(repeated, repeated, 0.9, 1.7, 2.3)
    student.matches(grid(-3, 3, 4), grid(-9, 9, 19), 0.5, 2.0, 7.0)  # whole numbers
    far = points(rng, 50, 1) + 60
    student.matches(far, all_but_equal(rng, far), 1.1, 2.0, 0.8)


@criterion("one call after another")
def test_periodic_keeps_nothing_between_calls(student, rng):
    first = [*two_sets(rng, 4, 3, 1), 1.5, 2.0, 1.3]
    student.matches_in_turn(first, [*two_sets(rng, 4, 3, 1), 0.8, 0.7, 2.9])
