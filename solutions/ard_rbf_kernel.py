"""The reference, what counts as right, and the public examples."""

from collections.abc import Iterator

import numpy as np

from grader.authoring import Example, Expectation, Reference, grid, kernel_matrix, rows


def _squared_distances(
    X1: np.ndarray, X2: np.ndarray, lengthscales: float | np.ndarray
) -> np.ndarray:
    """(n1, n2), with each coordinate measured in its lengthscale."""
    # Subtract before scaling or squaring: that stays exact far from the origin, and never negative.
    r2 = np.zeros((len(X1), len(X2)))
    for column, lengthscale in enumerate(np.broadcast_to(lengthscales, X1.shape[1])):
        r2 += (np.subtract.outer(X1[:, column], X2[:, column]) / lengthscale) ** 2
    return r2


def ard_rbf_kernel(
    X1: np.ndarray, X2: np.ndarray, lengthscales: np.ndarray, variance: float = 1.0
) -> np.ndarray:
    """Give the RBF kernel with a lengthscale of its own for each input.

        k = variance * exp(-q / 2)
        q = the sum over the columns c of (x[c] - y[c])^2 / lengthscales[c]^2

    x and y are two points. ARD stands for automatic relevance determination:
    once fitted, the lengthscales show which inputs matter.

    X1 is (n1, d), X2 is (n2, d) and lengthscales is (d,), all of them positive.
    Return (n1, n2): entry [i, j] is k for X1[i] and X2[j].

    By hand: (0, 0) and (3, 4), lengthscales (3, 2), variance 3, give 0.2463.
    Before you code: what becomes of an input whose lengthscale is enormous?
    """
    ### BEGIN SOLUTION
    return variance * np.exp(-_squared_distances(X1, X2, lengthscales) / 2)
    ### END SOLUTION


LINE = rows(1.5, -1, 0.25)
OTHERS = rows(2, -0.5, 0.75, -3)
PLANE = rows((0, 1), (1.5, -0.5), (-1, 0.5))
PROBES = rows((0.5, 2), (-1, -0.25))
SQUARE = rows((0, 1), (1.5, -0.5))
MIRROR = rows((0.5, 1.25), (1, -1))
SPACE = rows((0, 1, 2), (1, -1, 0.5), (-0.5, 0, 1), (1, 1, 1))
CORNER = rows((3, 4))
ORIGIN = rows((0, 0))
AXIS = grid(-3, 4, 29)
MANY = grid(0, 3, 30), grid(0, 2, 24)


def expect(
    reference: Reference, X1: np.ndarray, X2: np.ndarray, lengthscales: np.ndarray, variance: float
) -> Expectation:
    return kernel_matrix(reference(X1, X2, lengthscales, variance))


def examples() -> Iterator[Example]:
    two, three = np.array([0.8, 2.5]), np.array([3.0, 0.7, 1.5])
    yield Example(
        "(0, 0) and (3, 4), lengthscales (3, 2), variance 3",
        (ORIGIN, CORNER, np.array([3.0, 2.0]), 3.0),
    )
    yield Example(
        "3 and 4 points on a line, lengthscales (1.7,), variance 0.4",
        (LINE, OTHERS, np.array([1.7]), 0.4),
    )
    yield Example("3 and 2 points in the plane, lengthscales (0.8, 2.5)", (PLANE, PROBES, two))
    yield Example(
        "2 and 2 points in the plane, lengthscales (0.8, 2.5), variance 2.5",
        (SQUARE, MIRROR, two, 2.5),
    )
    yield Example(
        "those sets again, lengthscales (2.5, 0.8), variance 2.5",
        (SQUARE, MIRROR, two[::-1].copy(), 2.5),
    )
    yield Example(
        "4 points and 1 in three dimensions, lengthscales (3, 0.7, 1.5), variance 6",
        (SPACE, rows((1, 0, -1)), three, 6.0),
    )
    yield Example(
        "4 points against a copy, lengthscales (3, 0.7, 1.5), variance 2",
        (SPACE, SPACE.copy(), three, 2.0),
    )
    yield Example(
        "(0, 0) against a grid of (x, 1), lengthscales (0.8, 2.5), variance 2",
        (ORIGIN, np.hstack([AXIS, np.ones_like(AXIS)]), two, 2.0),
        curve=AXIS[:, 0],
    )
    units = np.array([1e-4, 1e4])
    yield Example(
        "columns in very different units, lengthscales (0.0001, 10000), variance 0.001",
        (PLANE * units, PROBES * units, units, 1e-3),
        "edge",
    )
    yield Example(
        "2 points and 1 in 12 dimensions, lengthscales from 2 to 4",
        (np.tile(SQUARE, 6), np.tile(MIRROR[:1], 6), np.linspace(2, 4, 12)),
        "edge",
    )
    yield Example("points 8 lengthscales apart", (ORIGIN, CORNER, np.array([3.0, 0.5])), "edge")
    yield Example("30 and 24 points", (*MANY, np.ones(1)), "technique")
