"""The reference, what counts as right, and the public examples."""

from collections.abc import Iterator

import numpy as np

from grader.authoring import Close, Example, Expectation, Reference, grid, kernel_matrix, rows


def periodic_kernel(
    X1: np.ndarray,
    X2: np.ndarray,
    lengthscale: float = 1.0,
    variance: float = 1.0,
    period: float = 1.0,
) -> np.ndarray:
    """Give the covariances of a function that repeats itself exactly.

        k = variance * exp(-2 sin^2(pi r / period) / lengthscale^2)

    r is the distance between two points on a line. The lengthscale has no unit
    here: the smaller it is, the more detail fits into one period.
    There must be no NaN where points coincide, or nearly do.

    X1 is (n1, 1) and X2 is (n2, 1): in this task d is always 1.
    Return (n1, n2): entry [i, j] is k for X1[i] and X2[j].

    By hand: 0 and 1, lengthscale 0.5, variance 3, period 4, give 0.05495.
    Before you code: at which distances is k largest? Does it ever reach 0?
    """
    ### BEGIN SOLUTION
    phase = np.pi * (X1 - X2.T) / period  # (n1, n2); the square below removes its sign
    return variance * np.exp(-2 * (np.sin(phase) / lengthscale) ** 2)
    ### END SOLUTION


EPS = float(np.finfo(float).eps)
GUARD = 1e-12  # often put under a square root in place of 0; it does about as much as rounding
LINE = rows(1.5, -1, 0.25)
OTHERS = rows(2, -0.5, 0.75, -3)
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
    period: float,
) -> Expectation:
    return radial_kernel(reference, X1, X2, period, lengthscale, variance, period)


def examples() -> Iterator[Example]:
    yield Example(
        "0 and 1, lengthscale 0.5, variance 3, period 4", (rows(0), rows(1), 0.5, 3.0, 4.0)
    )
    yield Example("3 and 4 points, default parameters", (LINE, OTHERS + 0.1))
    yield Example(
        "3 and 4 points, lengthscale 1.7, variance 0.4, period 2.2", (LINE, OTHERS, 1.7, 0.4, 2.2)
    )
    yield Example(
        "3 and 3 points, lengthscale 0.8, variance 2.5, period 0.7",
        (LINE, OTHERS[:3], 0.8, 2.5, 0.7),
    )
    yield Example(
        "those sets swapped, lengthscale 0.8, variance 2.5, period 0.7",
        (OTHERS[:3], LINE, 0.8, 2.5, 0.7),
    )
    yield Example(
        "3 points against a copy, lengthscale 3, variance 6, period 8",
        (LINE, LINE.copy(), 3.0, 6.0, 8.0),
    )
    yield Example(
        "0 against a grid, lengthscale 0.8, variance 2, period 3",
        (rows(0), AXIS, 0.8, 2.0, 3.0),
        curve=AXIS[:, 0],
    )
    yield Example(
        "0.3 and 0.300000001, lengthscale 1, variance 2", (*NEARLY_EQUAL, 1.0, 2.0), "edge"
    )
    yield Example(
        "tiny distances, lengthscale 0.6, variance 0.001, period 0.0013",
        (LINE / 1e3, OTHERS / 1e3, 0.6, 1e-3, 1.3e-3),
        "edge",
    )
    yield Example(
        "points 20 periods apart, lengthscale 0.9, variance 50, period 1.9",
        (LINE + 40, OTHERS, 0.9, 50.0, 1.9),
        "edge",
    )
    yield Example("30 and 24 points", MANY, "technique")
