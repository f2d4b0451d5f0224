"""The reference, what counts as right, and the public examples."""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtr

from grader.authoring import Close, Example, Expectation, Reference, allowed_jitter, grid


def expected_improvement(mean: np.ndarray, var: np.ndarray, best: float) -> np.ndarray:
    """Say by how much each point is expected to beat `best`. Larger is better.

        EI = E[max(f - best, 0)],  f ~ N(mean, var)
           = (mean - best) Phi(z) + sd phi(z),  z = (mean - best) / sd

    sd is the standard deviation of f. Phi is the standard normal distribution
    function, and phi its density. Where var is 0, f is known, and the result is
    max(mean - best, 0).

    mean and var are (M,), with var >= 0, and best is one number. Return (M,).

    By hand: mean 1, var 4 and best 0 give 1.3956.
    Before you code: can a point whose mean is below `best` be worth a try?
    """
    ### BEGIN SOLUTION
    gain, sd = mean - best, np.sqrt(var)
    is_known = sd == 0
    z = gain / np.where(is_known, 1.0, sd)
    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    return np.maximum(np.where(is_known, gain, gain * ndtr(z) + sd * density), 0.0)
    ### END SOLUTION


QUADRATURE_RTOL = 1e-6  # an expectation may be integrated numerically
AXIS = grid(-3, 4, 29)
MEANS = np.array([2.0, -1.5, 0.5, 4.0])
VARS = np.array([0.25, 3.0, 1.5, 0.04])


def expect(reference: Reference, mean: np.ndarray, var: np.ndarray, best: float) -> Expectation:
    exact = reference(mean, var, best)
    drift = np.abs(reference(mean, var + allowed_jitter(), best) - exact)
    return Close(exact, 1.01 * drift + QUADRATURE_RTOL * (exact + np.sqrt(var)) + 1e-9)


def examples() -> Iterator[Example]:
    yield Example("mean 1, var 4, best 0", (np.array([1.0]), np.array([4.0]), 0.0))
    yield Example("mean 2, var 9, best 2", (np.array([2.0]), np.array([9.0]), 2.0))
    yield Example("mean 1, var 0.25, best 1.5", (np.array([1.0]), np.array([0.25]), 1.5))
    yield Example("4 points, best 1.5", (MEANS, VARS, 1.5))
    yield Example("4 points with best -2", (MEANS, VARS, -2.0))
    yield Example("4 points with best 5", (MEANS, VARS, 5.0))
    x = AXIS[:, 0]
    yield Example("means from -3 to 4, var 0.5, best 1", (x, np.full(len(x), 0.5), 1.0), curve=x)
    known = np.array([3.0, -2.0, 1.0])
    yield Example("mean [3, -2], var 0, best 1", (known[:2], np.zeros(2), 1.0), "edge")
    yield Example("mean [3, -2, 1], var 0, best 1", (known, np.zeros(3), 1.0), "edge")
    yield Example(
        "mean [3, -2, 1], var [4, 0, 0], best 1", (known, np.array([4.0, 0.0, 0.0]), 1.0), "edge"
    )
    yield Example("variances near 0.0001", (MEANS / 100, VARS / 1e4, 0.015), "edge")
