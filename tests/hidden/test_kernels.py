"""The hidden suite of `kernels`. Each marker names a criterion and its weight.

`student.matches(...)` compares with the reference, and `rng` follows the course's secret seed.
Every criterion needs real work, so that no constant meets one.
"""

from functools import partial

import numpy as np
import pytest

from grader.checks.expect import Close, Parts, Shaped
from grader.marking.inputs import grid, number, points, stationary, varying, with_repeats
from grader.runner.kernels import Polynomial, Smooth

criterion = pytest.mark.task
MATERN, PERIODIC, ARD = "matern_kernel", "periodic_kernel", "ard_rbf_kernel"
COMBINE, CHOLESKY = "combine_kernels", "stable_cholesky"
SIZES_OF_ONE = [(1, 4, 3), (5, 1, 2), (1, 1, 1)]  # n1, n2, d
LARGE_SIZES = [(1100, 2, 1), (2, 1100, 2), (40, 35, 2)]
EQUAL_SIZES = (3, 3, 3)
NUS = (0.5, 1.5, 2.5)
RUNGS = [10.0**power for power in range(-10, -3)]


def two_sets(rng, n1, n2, d):
    return points(rng, n1, d), points(rng, n2, d)


def all_but_equal(rng, X):
    """Against X, an expanded square is negative for about one in four of these points."""
    return X + 1e-9 * rng.normal(size=X.shape)


@criterion(MATERN, "highest at distance 0, and falling with distance")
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


@criterion(MATERN, "nu = 0.5, on a line")
def test_matern_one_half(student, rng):
    check_matern_on_a_line(student, rng, 0.5)


@criterion(MATERN, "nu = 1.5, on a line")
def test_matern_three_halves(student, rng):
    check_matern_on_a_line(student, rng, 1.5)


@criterion(MATERN, "nu = 2.5 and the defaults, on a line")
def test_matern_five_halves(student, rng):
    check_matern_on_a_line(student, rng, 2.5)
    student.matches(*two_sets(rng, 6, 9, 1))


@criterion(MATERN, "any sizes and dimensions, one call after another", 2)
def test_matern_shapes(student, rng):
    sizes = [(7, 4, 2), EQUAL_SIZES, (4, 3, 12), *SIZES_OF_ONE, *LARGE_SIZES]
    for (n1, n2, d), nu in zip(sizes, NUS * 3, strict=True):
        student.matches(*two_sets(rng, n1, n2, d), 1.3 * d**0.5, number(rng, 2, 4), nu)
    first = [*two_sets(rng, 4, 3, 2), 1.5, 2.0, 0.5]
    student.matches_in_turn(first, [*two_sets(rng, 4, 3, 2), 2.5, 0.7, 1.5])


@criterion(MATERN, "tiny distances, and points that coincide or nearly do")
def test_matern_at_distance_zero(student, rng):
    for nu in NUS:
        A, B = two_sets(rng, 4, 3, 1)
        student.matches(A / 1e3, B / 1e3, number(rng, 1.2, 2) / 1e3, 3.0, nu)
        X = with_repeats(rng, points(rng, 3, 3), 2)
        student.matches(X, X, number(rng, 0.8, 1.2), 1.7, nu)
        student.matches(X, X + 1e-4 * X[::-1], 0.1, 1.7, nu)
        far = points(rng, 24, 2) + 60
        student.matches(far, all_but_equal(rng, far), 1.1, 2.0, nu)


@criterion(PERIODIC, "highest at whole periods, and lower in between")
def test_periodic_repeats(student, rng):
    period, height = number(rng, 1.5, 3), number(rng, 2, 5)
    x = period * np.array([[0.0], [1.0], [3.0], [0.3], [2.3]])
    k = student(x[:1], x, 1.0, height, period, shape=(1, 5))[0]
    assert np.allclose(k[:3], height, rtol=0.01)
    assert np.isclose(k[3], k[4], rtol=0.02) and k[3] < 0.95 * height


@criterion(PERIODIC, "default parameters")
def test_periodic_defaults(student, rng):
    student.matches(*two_sets(rng, 6, 9, 1))


@criterion(PERIODIC, "lengthscale and variance", 2)
def test_periodic_lengthscale(student, rng):
    A, B = two_sets(rng, 7, 5, 1)
    for scale, height in [(0.05, 3.0), (0.3, 1e-5), (1.2, 90.0), (20.0, 0.3)]:
        student.matches(A, B, scale * number(rng, 1.1, 1.5), height)


@criterion(PERIODIC, "short and long periods", 2)
def test_periodic_period(student, rng):
    A, B = two_sets(rng, 5, 8, 1)
    for scale in (1e-3, 0.3, 2.0):
        student.matches(A * scale, B * scale, 1.0, 1.0, scale * number(rng, 1.2, 1.8))
    student.matches(A * 300, B * 300, 9.0, 2.0, 365.25)
    student.matches(A + 40, B - 40, 0.7, 2.0, number(rng, 1.2, 1.8))


@criterion(PERIODIC, "single points, large sets, and points that coincide or nearly do")
def test_periodic_edges(student, rng):
    for n1, n2, _ in [*SIZES_OF_ONE, EQUAL_SIZES, *LARGE_SIZES]:
        student.matches(*two_sets(rng, n1, n2, 1), 1.4, 2.2, 1.7)
    repeated = with_repeats(rng, points(rng, 3, 1), 2)
    student.matches(repeated, repeated, 0.9, 1.7, 2.3)
    student.matches(grid(-3, 3, 4), grid(-9, 9, 19), 0.5, 2.0, 7.0)  # whole numbers
    far = points(rng, 50, 1) + 60
    student.matches(far, all_but_equal(rng, far), 1.1, 2.0, 0.8)


@criterion(PERIODIC, "one call after another")
def test_periodic_keeps_nothing_between_calls(student, rng):
    first = [*two_sets(rng, 4, 3, 1), 1.5, 2.0, 1.3]
    student.matches_in_turn(first, [*two_sets(rng, 4, 3, 1), 0.8, 0.7, 2.9])


def unequal(rng, d):
    """Lengthscales that differ clearly, in no order."""
    return rng.permutation(np.geomspace(0.7, 3.0, d)) * d**0.5 * number(rng, 1.1, 1.3)


@criterion(ARD, "falls fastest along the input with the shortest lengthscale")
def test_ard_tells_the_inputs_apart(student, rng):
    lengthscales, height = np.array([2.0, 0.7, 5.0]), number(rng, 2, 5)
    steps = np.vstack([np.zeros(3), number(rng, 0.6, 0.9) * np.eye(3)])
    same, middle, short, long = student(steps[:1], steps, lengthscales, height, shape=(1, 4))[0]
    assert short < middle < long < same
    assert np.isclose(same, height, atol=1e-5)


@criterion(ARD, "the RBF kernel when the lengthscales are equal")
def test_ard_with_one_lengthscale(student, rng):
    for d in (1, 3):
        student.matches(*two_sets(rng, 6, 4, d), np.full(d, number(rng, 1.3, 1.8)))


@criterion(ARD, "a lengthscale for each input", 3)
def test_ard_with_several_lengthscales(student, rng):
    for n1, n2, d in [(7, 4, 2), (2, 5, 3), EQUAL_SIZES, (4, 3, 12), (3, 2, 40)]:
        student.matches(*two_sets(rng, n1, n2, d), unequal(rng, d), number(rng, 2, 4))


@criterion(ARD, "inputs in very different units, and an irrelevant one")
def test_ard_scales(student, rng):
    A, B = two_sets(rng, 5, 6, 3)
    units = np.array([1e4, 1e-5, 1.0])
    for height in (1e-5, 90.0):
        student.matches(A * units, B * units, unequal(rng, 3) * units, height)
    student.matches(A, B, np.array([0.9, 1e8, 1.6]), 2.0)


@criterion(ARD, "single points, repeated points, large and distant sets")
def test_ard_edges(student, rng):
    for n1, n2, d in [*SIZES_OF_ONE, *LARGE_SIZES]:
        student.matches(*two_sets(rng, n1, n2, d), unequal(rng, d), 2.2)
    repeated = with_repeats(rng, points(rng, 3, 2), 2)
    student.matches(repeated, repeated, unequal(rng, 2), 1.7)
    student.matches(grid(-3, 3, 4), grid(-9, 9, 19), np.ones(1), 2.0)  # whole numbers; the far tail
    student.matches(points(rng, 4, 2) + 60, points(rng, 5, 2) + 60, unequal(rng, 2), 2.0)


@criterion(ARD, "one call after another")
def test_ard_keeps_nothing_between_calls(student, rng):
    first, second = ([*two_sets(rng, 4, 3, 2), unequal(rng, 2), height] for height in (2.0, 0.7))
    student.matches_in_turn(first, second)


def recipe(rng, *lengths):
    """Terms with these numbers of factors. Every kernel is another, and k(x, x) stays below 100."""

    def kernel(position):
        smooth = Smooth(number(rng, 1.5, 3), number(rng, 1.1, 1.4), number(rng, 1, 3))
        return smooth if position % 2 else Polynomial(number(rng, 0.1, 0.2), number(rng, 0.1, 0.3))

    return [[kernel(i + j) for j in range(length)] for i, length in enumerate(lengths)]


@criterion(COMBINE, "sums of kernels")
def test_combine_adds(student, rng):
    for count in (1, 2, 5):
        student.matches(*two_sets(rng, 4, 6, 1), recipe(rng, *[1] * count))


@criterion(COMBINE, "products of kernels")
def test_combine_multiplies(student, rng):
    for count in (2, 3, 5):
        student.matches(*two_sets(rng, 5, 3, 1), recipe(rng, count))


@criterion(COMBINE, "sums of products, in several dimensions", 3)
def test_combine_mixes(student, rng):
    for sizes, lengths in [((7, 4, 2), (1, 2)), (EQUAL_SIZES, (2, 2)), ((2, 5, 3), (3, 1, 2, 1))]:
        student.matches(*two_sets(rng, *sizes), recipe(rng, *lengths))


@criterion(COMBINE, "kernels that are repeated, faint, or plain functions")
def test_combine_takes_any_kernels(student, rng):
    A, B = two_sets(rng, 4, 5, 2)
    a, b = stationary(rng), varying(rng)
    student.matches(A, B, [[a, a], [b], [b], [a, a]])
    student.matches(A, B, [[Smooth(1.0, 1e-5), Smooth(2.0, 1e-5)], [Smooth(0.5, 1e-10)]])
    student.matches(A, B, [[partial(a)], [partial(a), partial(b)]])  # these have no + or *


@criterion(COMBINE, "single points, repeated points and large sets")
def test_combine_edges(student, rng):
    for sizes in [*SIZES_OF_ONE, (1100, 1, 1), (2, 110, 2)]:
        student.matches(*two_sets(rng, *sizes), recipe(rng, 2, 1))
    repeated = with_repeats(rng, points(rng, 3, 2), 2)
    student.matches(repeated, repeated, recipe(rng, 1, 2))


@criterion(COMBINE, "one call after another")
def test_combine_keeps_nothing_between_calls(student, rng):
    first, second = ([*two_sets(rng, 4, 3, 2), recipe(rng, 2, 1)] for _ in range(2))
    student.matches_in_turn(first, second)


def with_lowest(rng, n, *lowest, height=3.0):
    """A full symmetric matrix with these lowest eigenvalues; the rest are near `height`."""
    axes, _ = np.linalg.qr(rng.normal(size=(n, n)))
    eigenvalues = np.concatenate([lowest, height * rng.uniform(0.3, 1, n - len(lowest))])
    K = (axes * eigenvalues) @ axes.T
    return (K + K.T) / 2


def needing(rng, rung, n, height=3.0):
    """This rung works and the one before it fails, each by far more than rounding."""
    return with_lowest(rng, n, -rung * number(rng, 0.3, 0.7), height=height)


def check_rung(student, K, rung):
    """The jitter alone, so that a slip in the factor does not cost the credit for the search."""
    student.gives(Parts({"L": Shaped(K.shape), "jitter": Close(rung, 1e-6 * rung)}), K)


def check_factor(L, target, atol):
    assert np.abs(np.triu(L, 1)).max() <= atol and (np.diag(L) > 0).all()
    assert np.abs(L @ L.T - target).max() <= atol


@criterion(CHOLESKY, "a lower factor that gives the matrix back, to within the largest jitter")
def test_cholesky_factorises(student, rng):
    for K in (with_lowest(rng, 4), needing(rng, 1e-8, 3)):
        L, _ = student.gives(Parts({"L": Shaped(K.shape), "jitter": Close(0.0, 2e-4)}), K)
        check_factor(L, K, 2e-4)


@criterion(CHOLESKY, "no jitter where none is needed", 2)
def test_cholesky_leaves_a_sound_matrix_alone(student, rng):
    for n, height in [(1, 3.0), (2, 3.0), (5, 90.0), (5, 1e-12), (110, 3.0)]:
        student.matches(with_lowest(rng, n, height=height))
    student.matches(with_lowest(rng, 4, 1e-11, height=1.0))


@criterion(CHOLESKY, "the first rung that works, one call after another", 2)
def test_cholesky_climbs_the_ladder(student, rng):
    for rung in [
        *RUNGS[::-2],
        *RUNGS[1::2],
    ]:  # down and up, so that no call may start from the last
        check_rung(student, needing(rng, rung, 4), rung)
    check_rung(student, with_lowest(rng, 4), 0.0)


@criterion(CHOLESKY, "the factor on every rung and at any scale, each try from the original", 2)
def test_cholesky_factor_holds_the_reported_jitter(student, rng):
    for rung in RUNGS:
        student.matches(needing(rng, rung, 3))
    for n, height in [(1, 1.0), (3, 1e-3), (6, 90.0), (40, 3.0)]:
        student.matches(needing(rng, 1e-7, n, height))
    student.matches(with_lowest(rng, 5, -4e-6, -2e-6))  # its determinant is positive
    student.matches(with_lowest(rng, 3, -1.05e-6))  # the earlier rungs, added up, would do
    student.matches(with_lowest(rng, 3, -0.95e-8))


@criterion(CHOLESKY, "dense grids and repeated points")
def test_cholesky_where_rounding_decides(student, rng):
    dense, repeated = grid(0, number(rng, 2, 3), 60), with_repeats(rng, points(rng, 3, 2), 2)
    for K in (Smooth(1.0, number(rng, 2, 4))(dense, dense), stationary(rng)(repeated, repeated)):
        L, jitter = student.matches(K)
        check_factor(L, K + jitter * np.eye(len(K)), 1e-12)


@criterion(CHOLESKY, "LinAlgError only when the last rung fails", 2)
def test_cholesky_gives_up(student, rng):
    student.matches(with_lowest(rng, 3, -0.9e-4))
    for n, lowest in [(3, -1.05e-4), (5, -number(rng, 3e-4, 7e-4)), (4, -2.0), (1, -0.5)]:
        student.matches(with_lowest(rng, n, lowest))
