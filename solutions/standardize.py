"""The reference, what counts as right, and the public examples."""

from collections.abc import Iterator

import numpy as np

from grader.authoring import Close, Example, Expectation, Parts, Reference, rows


def standardize(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give each column mean 0 and spread 1, and say how to undo that.

        Z = (X - mean) / scale,  column by column

    scale is the population standard deviation: its average divides by n. A
    column whose values are all equal gets scale 1. Beware: rounding can make
    the computed deviation of such a column tiny rather than 0. Every other
    column that you are graded on has a deviation above 1e-3, though its mean
    may be a million times larger than that deviation.

    X is (n, d). Return (Z, mean, scale), with shapes (n, d), (d,) and (d,).

    By hand: the column [1, 5] has mean 3 and scale 2, and becomes [-1, 1].
    Before you code: is the mean of [0.1, 0.1, 0.1] exactly 0.1 in NumPy?
    """
    ### BEGIN SOLUTION
    mean = X.mean(axis=0)
    # Comparing the values themselves is exact, so it needs no threshold.
    scale = np.where(np.ptp(X, axis=0) == 0, 1.0, X.std(axis=0))
    return (X - mean) / scale, mean, scale
    ### END SOLUTION


SCALE_RTOL = 1e-5  # covers 1e-8 added to the smallest graded deviation, 1e-3


def expect(reference: Reference, X: np.ndarray) -> Expectation:
    Z, mean, scale = reference(X)
    Z[np.abs(Z) < 1e-12] = 0.0  # so that no message says it expected 1e-17
    # The mean square less the squared mean is a right method too, and loses digits far from 0.
    rtol = SCALE_RTOL + 10 * np.finfo(float).eps * (mean / scale) ** 2
    return Parts(
        {
            "Z": Close(Z, rtol * np.abs(Z) + 1e-9),
            "mean": Close(mean, 1e-10 * np.abs(X).max(axis=0)),
            "scale": Close(scale, rtol * scale),
        }
    )


def examples() -> Iterator[Example]:
    yield Example("the column [1, 5]", (rows(1, 5),))
    yield Example("the column [7, -2, 0, 1, 9]", (rows(7, -2, 0, 1, 9),))
    yield Example("rows (1, 10), (2, 40), (6, 20)", (rows((1, 10), (2, 40), (6, 20)),))
    yield Example("rows (0, 3), (1, -4), (0.5, 9)", (rows((0, 3), (1, -4), (0.5, 9)),))
    yield Example("rows (1, 10), (4, 2)", (rows((1, 10), (4, 2)),))
    yield Example("rows (1, -3, 20), (2, 5, 50)", (rows((1, -3, 20), (2, 5, 50)),))
    yield Example("a column of 4s beside another", (rows((4, 1), (4, 2), (4, 6)),), "edge")
    yield Example("a column of 0.1s beside another", (rows((1, 0.1), (2, 0.1), (6, 0.1)),), "edge")
    yield Example("one point in three dimensions", (rows((2, -3, 0)),), "edge")
    yield Example("the column [1000001, 1000005]", (1e6 + rows(1, 5),), "edge")
    yield Example(
        "one column in thousandths, one in millions",
        (rows((0.001, 2e6), (0.002, 9e6), (0.004, 3e6)),),
        "edge",
    )
