"""What grading runs. Each criterion needs real work, so that no constant meets one."""

import numpy as np

from grader.authoring import criterion, grid, number, points, with_repeats

SIZES_OF_ONE = [(1, 4, 3), (5, 1, 2), (1, 1, 1)]  # n1, n2, d
LARGE_SIZES = [(1100, 2, 1), (2, 1100, 2), (40, 35, 2)]
EQUAL_SIZES = (3, 3, 3)
NUS = (0.5, 1.5, 2.5)


def two_sets(rng, n1, n2, d):
    return points(rng, n1, d), points(rng, n2, d)


def all_but_equal(rng, X):
    """Against X, an expanded square is negative for about one in four of these points."""
    return X + 1e-9 * rng.normal(size=X.shape)


@criterion("highest at distance 0, and falling with distance")
def test_matern_peaks_at_the_variance(student, rng):
    x, height = np.cumsum(rng.uniform(0.1, 0.3, (4, 1)), axis=0), number(rng, 2, 5)
    K = student(x, x.copy(), 1.0, height, 0.5, shape=(4, 4))
    assert np.allclose(np.diag(K), height, rtol=0.01)
    assert (np.diff(K[0]) < 0).all()


def check_matern_on_a_line(student, rng, nu):
    A, B = two_sets(rng, 7, 5, 1)
    for scale, height in [(0.3, 1e-5), (1.0, 90.0), (1e4, 0.3)]:
        student.matches(A * scale, B * scale, scale * number(rng, 1.2, 2), height, nu)
    student.matches(grid(-3, 3, 4), grid(-12, 12, 25), 1.0, 2.0, nu)  # whole numbers; the far tail


@criterion("nu = 0.5, on a line")
def test_matern_one_half(student, rng):
    check_matern_on_a_line(student, rng, 0.5)


@criterion("nu = 1.5, on a line")
def test_matern_three_halves(student, rng):
    check_matern_on_a_line(student, rng, 1.5)


@criterion("nu = 2.5 and the defaults, on a line")
def test_matern_five_halves(student, rng):
    check_matern_on_a_line(student, rng, 2.5)
    student.matches(*two_sets(rng, 6, 9, 1))


@criterion("any sizes and dimensions, one call after another", 2)
def test_matern_shapes(student, rng):
    sizes = [(7, 4, 2), EQUAL_SIZES, (4, 3, 12), *SIZES_OF_ONE, *LARGE_SIZES]
    for (n1, n2, d), nu in zip(sizes, NUS * 3, strict=True):
        student.matches(*two_sets(rng, n1, n2, d), 1.3 * d**0.5, number(rng, 2, 4), nu)
    first = [*two_sets(rng, 4, 3, 2), 1.5, 2.0, 0.5]
    student.matches_in_turn(first, [*two_sets(rng, 4, 3, 2), 2.5, 0.7, 1.5])


@criterion("tiny distances, and points that coincide or nearly do")
def test_matern_at_distance_zero(student, rng):
    for nu in NUS:
        A, B = two_sets(rng, 4, 3, 1)
        student.matches(A / 1e3, B / 1e3, number(rng, 1.2, 2) / 1e3, 3.0, nu)
        X = with_repeats(rng, points(rng, 3, 3), 2)
        student.matches(X, X, number(rng, 0.8, 1.2), 1.7, nu)
        student.matches(X, X + 1e-4 * X[::-1], 0.1, 1.7, nu)
        far = points(rng, 24, 2) + 60
        student.matches(far, all_but_equal(rng, far), 1.1, 2.0, nu)
