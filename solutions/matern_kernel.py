"""The reference, what counts as right, and the public examples."""

from collections.abc import Iterator

import numpy as np
from numpy.polynomial.polynomial import polyval

from grader.authoring import Close, Example, Expectation, Reference, grid, kernel_matrix, rows

MATERN_POLYNOMIALS = {0.5: [1.0], 1.5: [1.0, 1.0], 2.5: [1.0, 1.0, 1 / 3]}  # of s; constant first


def _squared_distances(
    X1: np.ndarray, X2: np.ndarray, lengthscales: float | np.ndarray
) -> np.ndarray:
    """(n1, n2), with each coordinate measured in its lengthscale."""
    # Subtract before scaling or squaring: that stays exact far from the origin, and never negative.
    r2 = np.zeros((len(X1), len(X2)))
    for column, lengthscale in enumerate(np.broadcast_to(lengthscales, X1.shape[1])):
        r2 += (np.subtract.outer(X1[:, column], X2[:, column]) / lengthscale) ** 2
    return r2


def matern_kernel(
    X1: np.ndarray,
    X2: np.ndarray,
    lengthscale: float = 1.0,
    variance: float = 1.0,
    nu: float = 2.5,
) -> np.ndarray:
    """Give the covariances of a function that is only so smooth.

        s = sqrt(2 nu) r / lengthscale,  r = Euclidean distance

        nu = 0.5:  k = variance * exp(-s)                     continuous
        nu = 1.5:  k = variance * exp(-s) (1 + s)             has a slope
        nu = 2.5:  k = variance * exp(-s) (1 + s + s^2 / 3)   has a curvature

    nu is one of these three. There must be no NaN where points coincide, or
    nearly do. Rounding can take |x|^2 + |y|^2 - 2 x.y below 0 there, so if you
    use that expansion, clip it at 0.

    X1 is (n1, d) and X2 is (n2, d).
    Return (n1, n2): entry [i, j] is k for X1[i] and X2[j].

    By hand: (0, 0) and (3, 4), lengthscale 5, variance 2, give 0.7358, 0.9667
    and 1.0480 for the three values of nu.
    Before you code: which of the three has a corner at r = 0?
    """
    ### BEGIN SOLUTION
    s = np.sqrt(2 * nu * _squared_distances(X1, X2, lengthscale))  # (n1, n2)
    return variance * np.exp(-s) * polyval(s, MATERN_POLYNOMIALS[nu])
    ### END SOLUTION


# Not varied alone to see whether they are ignored: it has only three values.
NOT_VARIED = ["nu"]
EPS = float(np.finfo(float).eps)
GUARD = 1e-12  # often put under a square root in place of 0; it does about as much as rounding
LINE = rows(1.5, -1, 0.25)
OTHERS = rows(2, -0.5, 0.75, -3)
SQUARE = rows((0, 1), (1.5, -0.5))
MIRROR = rows((0.5, 1.25), (1, -1))
SPACE = rows((0, 1, 2), (1, -1, 0.5), (-0.5, 0, 1), (1, 1, 1))
CORNER = rows((3, 4))
ORIGIN = rows((0, 0))
NEARLY_EQUAL = rows(0.3), rows(0.300000001)  # their expansion is negative, in whichever order
AXIS = grid(-3, 4, 29)
MANY = grid(0, 3, 30), grid(0, 2, 24)


def radial_kernel(
    reference: Reference, X1: np.ndarray, X2: np.ndarray, unit: float, *parameters: float
) -> Expectation:
    """A kernel of the distance r, give or take what an expanded square does to r.

    The expansion errs in r^2 by a few roundings of |x|^2 + |y|^2. Where points coincide, r errs
    by the square root of that, and Matern 0.5 passes it on in full. Elsewhere it hardly shows,
    so the slack is worked out entry by entry. `unit` is what an answer may divide the points by.
    """
    exact = kernel_matrix(reference(X1, X2, *parameters))
    r2 = ((X1[:, None] - X2) ** 2).sum(axis=2)
    reach = (np.vstack([X1, X2]) ** 2).sum(axis=1).max()
    error = 4 * (X1.shape[1] + 2) * EPS * reach + GUARD * max(1.0, unit**2)
    farthest = reference(np.sqrt(r2 + error).reshape(-1, 1), rows(0), *parameters)
    drift = np.abs(farthest.reshape(r2.shape) - exact.want)
    # Twice: an error towards 0 can move a square root further than the same error away from it.
    return Close(exact.want, exact.slack + 2 * drift)


def expect(
    reference: Reference,
    X1: np.ndarray,
    X2: np.ndarray,
    lengthscale: float,
    variance: float,
    nu: float,
) -> Expectation:
    return radial_kernel(reference, X1, X2, lengthscale, lengthscale, variance, nu)


def examples() -> Iterator[Example]:
    yield Example(
        "(0, 0) and (3, 4), lengthscale 5, variance 2, nu 1.5", (ORIGIN, CORNER, 5.0, 2.0, 1.5)
    )
    yield Example("3 and 4 points on a line, default parameters", (LINE, OTHERS))
    yield Example(
        "3 and 4 points on a line, lengthscale 1.7, variance 0.4, nu 0.5",
        (LINE, OTHERS, 1.7, 0.4, 0.5),
    )
    yield Example(
        "0 against a grid, lengthscale 0.8, variance 3, nu 1.5",
        (rows(0), AXIS, 0.8, 3.0, 1.5),
        curve=AXIS[:, 0],
    )
    yield Example(
        "2 and 2 points in the plane, lengthscale 1.5, variance 2.5, nu 2.5",
        (SQUARE, MIRROR, 1.5, 2.5, 2.5),
    )
    yield Example(
        "those sets swapped, lengthscale 1.5, variance 2.5, nu 2.5", (MIRROR, SQUARE, 1.5, 2.5, 2.5)
    )
    yield Example(
        "4 points and 1 in three dimensions, lengthscale 3, variance 6, nu 0.5",
        (SPACE, rows((1, 0, -1)), 3.0, 6.0, 0.5),
    )
    yield Example(
        "3 points on a line against a copy, lengthscale 2, variance 3, nu 0.5",
        (LINE, LINE.copy(), 2.0, 3.0, 0.5),
    )
    yield Example(
        "0.3 and 0.300000001, lengthscale 1, variance 2, nu 0.5",
        (*NEARLY_EQUAL, 1.0, 2.0, 0.5),
        "edge",
    )
    yield Example(
        "tiny distances, lengthscale 0.001, variance 0.001, nu 1.5",
        (LINE / 1e3, OTHERS / 1e3, 1e-3, 1e-3, 1.5),
        "edge",
    )
    yield Example(
        "long distances, lengthscale 200, variance 50",
        (LINE * 700, OTHERS * 700, 200.0, 50.0),
        "edge",
    )
    yield Example(
        "2 points in the plane against a copy, lengthscale 1, variance 0.5",
        (SQUARE, SQUARE.copy(), 1.0, 0.5),
        "edge",
    )
    yield Example("30 and 24 points", MANY, "technique")
