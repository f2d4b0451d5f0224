"""The reference, what counts as right, and the public examples."""

from collections.abc import Iterator

import numpy as np

from grader.authoring import Example, Expectation, Reference, allowed_jitter, rows, within


def calibration_factor(y: np.ndarray, mean: np.ndarray, var: np.ndarray) -> float:
    """Say by what factor the intervals must be scaled to match the errors made.

        z = (y - mean) / sqrt(var),  factor = the root mean square of z

    y holds what was observed. mean and var are what had been predicted for it,
    noise included. A factor above 1 says that the intervals were too narrow,
    and one below 1 that they were too wide.

    y, mean and var are (N,), with N >= 1 and var > 0. Return a float.

    By hand: y = [3, -2], mean = [1, 1.5] and var = [4, 0.25] give z = [1, -7]
    and a factor of 5.
    Before you code: every z is 3. What is the factor, and what is z's spread?
    """
    ### BEGIN SOLUTION
    return float(np.sqrt(np.mean((y - mean) ** 2 / var)))
    ### END SOLUTION


Y5 = np.array([2.0, -1.0, 3.5, 0.5, 1.0])
MEANS = np.array([2.0, -1.5, 0.5, 4.0])
VARS = np.array([0.25, 3.0, 1.5, 0.04])


def expect(reference: Reference, y: np.ndarray, mean: np.ndarray, var: np.ndarray) -> Expectation:
    return within(reference(y, mean, var), reference(y, mean, var + allowed_jitter()), atol=1e-12)


def examples() -> Iterator[Example]:
    y = np.array([3.0, 1.0, -2.5, 3.5])
    yield Example(
        "y = [3, -2], mean = [1, 1.5], var = [4, 0.25]",
        (np.array([3.0, -2.0]), np.array([1.0, 1.5]), np.array([4.0, 0.25])),
    )
    yield Example("4 observations, each with its own variance", (y, MEANS, VARS))
    yield Example("4 observations with variances 100 times as large", (y, MEANS, 100 * VARS))
    yield Example("4 observations, all with variance 2.5", (y, MEANS, np.full(4, 2.5)))
    yield Example("3 observations, each 3 above its mean", (MEANS[:3] + 3, MEANS[:3], VARS[:3]))
    yield Example(
        "5 observations, one of them 40 from its mean",
        (Y5 + np.array([0.5, -1, 40, 0, 2]), Y5, np.array([1.0, 0.5, 2.0, 3.0, 4.0])),
    )
    yield Example("y = [1], mean = [7], var = [9]", tuple(rows(1, 7, 9)), "edge")
    yield Example("every prediction exactly right", (MEANS, MEANS.copy(), VARS), "edge")
    yield Example("variances near 0.001", (y / 20, MEANS / 20, VARS / 400), "edge")
