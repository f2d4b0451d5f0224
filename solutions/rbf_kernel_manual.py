"""The reference, what counts as right, and the public examples."""

from collections.abc import Iterator

import numpy as np

from grader.authoring import Example, Expectation, Reference, grid, kernel_matrix, rows


def rbf_kernel_manual(
    X1: np.ndarray, X2: np.ndarray, lengthscale: float = 1.0, variance: float = 1.0
) -> np.ndarray:
    """Say how strongly each point of X1 covaries with each point of X2.

        k = variance * exp(-r^2 / (2 lengthscale^2)),  r = Euclidean distance

    X1 is (n1, d) and X2 is (n2, d).
    Return (n1, n2): entry [i, j] is k for X1[i] and X2[j].

    By hand: (0, 0) and (3, 4), lengthscale 4, variance 3, give 1.3735.
    Before you code: what is k for a point and itself? For two distant points?
    """
    ### BEGIN SOLUTION
    # Subtract before scaling or squaring: that stays exact far from the origin.
    r2 = np.zeros((len(X1), len(X2)))
    for column in range(X1.shape[1]):
        r2 += np.subtract.outer(X1[:, column], X2[:, column]) ** 2
    return variance * np.exp(-r2 / (2 * lengthscale**2))
    ### END SOLUTION


LINE = rows(1.5, -1, 0.25)
OTHERS = rows(2, -0.5, 0.75, -3)
PLANE = rows((0, 1), (1.5, -0.5), (-1, 0.5))
PROBES = rows((0.5, 2), (-1, -0.25))
SQUARE = rows((0, 1), (1.5, -0.5))
MIRROR = rows((0.5, 1.25), (1, -1))
SPACE = rows((0, 1, 2), (1, -1, 0.5), (-0.5, 0, 1), (1, 1, 1))
REPEATED = rows(1, 0, 1, 1, -1, 1, 1)
AXIS = grid(-3, 4, 29)


def expect(
    reference: Reference, X1: np.ndarray, X2: np.ndarray, lengthscale: float, variance: float
) -> Expectation:
    return kernel_matrix(reference(X1, X2, lengthscale, variance))


def examples() -> Iterator[Example]:
    yield Example("the points 0 and 1, default parameters", (rows(0), rows(1)))
    yield Example(
        "(0, 0) and (3, 4), lengthscale 4, variance 3", (rows((0, 0)), rows((3, 4)), 4.0, 3.0)
    )
    yield Example("3 and 4 points on a line, default parameters", (LINE, OTHERS))
    yield Example(
        "3 and 4 points on a line, lengthscale 1.7, variance 0.4", (LINE, OTHERS, 1.7, 0.4)
    )
    yield Example(
        "2 and 2 points in the plane, lengthscale 1.5, variance 2.5", (SQUARE, MIRROR, 1.5, 2.5)
    )
    yield Example("those sets swapped, lengthscale 1.5, variance 2.5", (MIRROR, SQUARE, 1.5, 2.5))
    yield Example("3 and 2 points in the plane, lengthscale 0.7", (PLANE, PROBES, 0.7))
    yield Example(
        "3 points on a line against a copy, lengthscale 2, variance 3",
        (LINE, LINE.copy(), 2.0, 3.0),
    )
    yield Example(
        "4 points and 1 in three dimensions, lengthscale 3, variance 6",
        (SPACE, rows((1, 0, -1)), 3.0, 6.0),
    )
    yield Example(
        "0 against a grid, lengthscale 0.8, variance 2", (rows(0), AXIS, 0.8, 2.0), curve=AXIS[:, 0]
    )
    yield Example(
        "one array as both X1 and X2, with repeated points", (REPEATED, REPEATED, 0.5, 2.0), "edge"
    )
    yield Example(
        "points far from the origin, lengthscale 0.7, variance 50",
        (LINE + 60.1, OTHERS + 60.3, 0.7, 50.0),
        "edge",
    )
    yield Example(
        "tiny distances, lengthscale 0.0001, variance 0.001",
        (LINE / 1e4, OTHERS / 1e4, 1e-4, 1e-3),
        "edge",
    )
    yield Example("long distances, lengthscale 500", (LINE * 700, OTHERS * 700, 500.0), "edge")
    yield Example(
        "3 points on a line and 4 others, default parameters", (LINE, OTHERS - 0.5), "edge"
    )
    yield Example(
        "2 points and 1 in 12 dimensions, lengthscale 3",
        (np.tile(SQUARE, 6), np.tile(MIRROR[:1], 6), 3.0),
        "edge",
    )
    yield Example("30 and 24 points", (grid(0, 3, 30), grid(0, 2, 24)), "technique")
