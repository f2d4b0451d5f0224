"""The reference, what counts as right, and the public examples."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from grader.authoring import (
    SOLVER_RTOL,
    Example,
    Expectation,
    Parts,
    Reference,
    allowed_jitter,
    rows,
    within,
)


def condition_gaussian(
    mean: np.ndarray, cov: np.ndarray, observed_idx: np.ndarray, observed_values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Having seen some components of z ~ N(mean, cov), describe the others.

    With o for the observed components and u for the unobserved ones:

        new mean = mean_u + cov_uo cov_oo^-1 (observed_values - mean_o)
        new cov  = cov_uu - cov_uo cov_oo^-1 cov_ou

    mean is (n,), and cov is (n, n) and positive definite. observed_idx is an
    integer array of k distinct indices from 0 to n - 1, in any order, with
    0 < k < n. observed_values[i] is the exact value of z[observed_idx[i]].

    Return (new mean, new cov), of shapes (n - k,) and (n - k, n - k), with the
    unobserved components in ascending order of index.

    By hand: mean = [0, 1] and cov = [[2, 1], [1, 2]], with component 0 seen to
    be 3, give ([2.5], [[1.5]]).
    Before you code: which of the two results depends on the values seen?
    """
    ### BEGIN SOLUTION
    o, u = observed_idx, np.setdiff1d(np.arange(len(mean)), observed_idx)  # u is ascending
    L = cholesky(cov[np.ix_(o, o)], lower=True)  # (k, k)
    V = solve_triangular(L, cov[np.ix_(o, u)], lower=True)  # (k, n - k)
    surprise = solve_triangular(L, observed_values - mean[o], lower=True)  # (k,)
    return mean[u] + V.T @ surprise, cov[np.ix_(u, u)] - V.T @ V
    ### END SOLUTION


JITTERS = 3  # one task may be built on another, so jitter can reach a result by several routes
COV2 = rows((2, 1), (1, 2))
COV3 = rows((4, -1.5, 1), (-1.5, 2, 0.5), (1, 0.5, 3))
COV4 = rows((3, 1, -1, 0.5), (1, 2, -0.25, 0.75), (-1, -0.25, 4, 1.5), (0.5, 0.75, 1.5, 2.5))
TWINS = rows((50, 49.996, 0.02), (49.996, 50, -0.02), (0.02, -0.02, 1))


def vector(*entries: float) -> np.ndarray:
    return np.array(entries, dtype=float)


def chain(n: int) -> np.ndarray:
    """A covariance in which each component follows its neighbours."""
    return 2 * 0.5 ** np.abs(np.subtract.outer(np.arange(n), np.arange(n)))


def mean_and_cov(
    exact: tuple[np.ndarray, np.ndarray], jittered: tuple[np.ndarray, np.ndarray], scale: float
) -> Parts:
    """A conditioned Gaussian. `scale` is the size of the values that went into its mean."""
    return Parts(
        {
            "mean": within(exact[0], jittered[0], rtol=SOLVER_RTOL, atol=1e-9 * scale),
            "cov": within(exact[1], jittered[1], rtol=1e-6, atol=JITTERS * allowed_jitter()),
        }
    )


def expect(
    reference: Reference, mean: np.ndarray, cov: np.ndarray, idx: np.ndarray, values: np.ndarray
) -> Expectation:
    exact, jittered = (
        reference(mean, cov + jitter * np.eye(len(cov)), idx, values)
        for jitter in (0, allowed_jitter())
    )
    return mean_and_cov(exact, jittered, np.abs([*mean, *values]).max())


def examples() -> Iterator[Example]:
    mean3, mean4 = vector(0.5, 1, -2), vector(1, -2, 3, 0.5)
    yield Example(
        "mean [0, 1], cov [[2, 1], [1, 2]], component 0 seen to be 3",
        (vector(0, 1), COV2, np.array([0]), vector(3)),
    )
    yield Example("3 components, the middle one observed", (mean3, COV3, np.array([1]), vector(-2)))
    yield Example("3 components, 0 and 1 observed", (mean3, COV3, np.array([0, 1]), vector(2, -1)))
    yield Example("4 components, 2 and 3 observed", (mean4, COV4, np.array([2, 3]), vector(-1, 2)))
    yield Example(
        "4 components, 2 and 0 observed, in that order",
        (mean4, COV4, np.array([2, 0]), vector(-1, 2)),
    )
    yield Example(
        "4 components, 2 and 0 observed, with different values",
        (mean4, COV4, np.array([2, 0]), vector(4, 0.5)),
    )
    yield Example(
        "4 components, 3, 0 and 2 observed, in that order",
        (mean4, COV4, np.array([3, 0, 2]), vector(2, -1.5, 0)),
    )
    yield Example(
        "10 components, all but 1 and 8 observed",
        (np.arange(10.0), chain(10), np.array([0, 2, 3, 4, 5, 6, 7, 9]), np.ones(8)),
    )
    yield Example(
        "3 components with small variances",
        (mean3 / 10, COV3 / 400, np.array([2]), vector(-0.1)),
        "edge",
    )
    yield Example(
        "two observed components that all but coincide",
        (np.zeros(3), TWINS, np.array([0, 1]), vector(1, 1.1)),
        "edge",
    )
    yield Example(
        "a mean and a value near 1e-7", (1e-7 * mean3, COV3, np.array([2]), vector(3e-7)), "edge"
    )
    yield Example(
        "12 components, 6 observed",
        (np.zeros(12), chain(12), np.arange(6), np.ones(6)),
        "technique",
    )
