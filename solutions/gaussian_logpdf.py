"""The reference, what counts as right, and the public examples."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from grader.authoring import Close, Example, Expectation, Reference, allowed_jitter, rows


def gaussian_logpdf(z: np.ndarray, mean: np.ndarray, cov: np.ndarray) -> float:
    """Say how plausible the vector z is under N(mean, cov), on a log scale.

        log p = -(r^T cov^-1 r + log det(cov) + n log(2 pi)) / 2,  r = z - mean

    z and mean are (n,), and cov is (n, n) and positive definite. Logarithms are
    natural. Return one number, not an array that holds one.

    The result must be finite and right also where det(cov), its square root or
    the density itself is too small for a float. A few hundred small variances
    are enough for that.

    By hand: z = [1, 2], mean = [0, 1] and cov = [[2, 1], [1, 2]] give -2.7205.
    Before you code: can a log density be positive?
    """
    ### BEGIN SOLUTION
    L = cholesky(cov, lower=True)  # (n, n)
    white = solve_triangular(L, z - mean, lower=True)  # (n,); white @ white is r^T cov^-1 r
    log_det = 2 * np.log(L.diagonal()).sum()  # det(cov) itself can underflow to 0
    return float(-(white @ white + log_det + len(z) * np.log(2 * np.pi)) / 2)
    ### END SOLUTION


COV2 = rows((2, 1), (1, 2))
COV3 = rows((4, -1.5, 1), (-1.5, 2, 0.5), (1, 0.5, 3))
COV4 = rows((3, 1, -1, 0.5), (1, 2, -0.25, 0.75), (-1, -0.25, 4, 1.5), (0.5, 0.75, 1.5, 2.5))
TWINS = rows((50, 49.996, 0.02), (49.996, 50, -0.02), (0.02, -0.02, 1))


def vector(*entries: float) -> np.ndarray:
    return np.array(entries, dtype=float)


def chain(n: int) -> np.ndarray:
    """A covariance in which each component follows its neighbours."""
    return 2 * 0.5 ** np.abs(np.subtract.outer(np.arange(n), np.arange(n)))


def expect(reference: Reference, z: np.ndarray, mean: np.ndarray, cov: np.ndarray) -> Expectation:
    # Jitter moves the distance and the determinant opposite ways. Bound each, as they may cancel.
    jittered = cov + allowed_jitter() * np.eye(len(z))
    exact, peak = reference(z, mean, cov), reference(mean, mean, cov)
    of_peak = reference(mean, mean, jittered) - peak
    of_distance = reference(z, mean, jittered) - exact - of_peak
    return Close(exact, 3 * (abs(of_peak) + abs(of_distance)) + 1e-7 * (abs(exact) + 1))


def examples() -> Iterator[Example]:
    z3, mean3 = vector(2, -1, 0.5), vector(0.5, 1, -2)
    yield Example(
        "z = [1, 2], mean [0, 1], cov [[2, 1], [1, 2]]", (vector(1, 2), vector(0, 1), COV2)
    )
    yield Example("one component: z = 4, mean 1, variance 4", (vector(4), vector(1), rows(4)))
    yield Example(
        "2 independent components with variances 0.25 and 9",
        (vector(1, -2), vector(0, 0), rows((0.25, 0), (0, 9))),
    )
    yield Example("3 correlated components", (z3, mean3, COV3))
    yield Example("3 correlated components with z at the mean", (mean3.copy(), mean3, COV3))
    yield Example("3 components in a chain", (z3, mean3, chain(3)))
    yield Example("3 correlated components with small variances", (z3 / 10, mean3 / 10, COV3 / 50))
    yield Example("4 correlated components", (vector(1, 0, -3, 2), vector(-1, 0.5, 0, 1), COV4))
    yield Example("two components that all but coincide", (z3 / 10, mean3 / 10, TWINS), "edge")
    yield Example("z so far out that the density underflows", (2000 * z3, mean3, COV3), "edge")
    yield Example(
        "220 components of variance 0.001, so that det(cov) and its root underflow",
        (np.full(220, 0.02), np.zeros(220), 0.001 * np.eye(220)),
        "edge",
    )
    yield Example("12 components", (np.ones(12), np.zeros(12), chain(12)), "technique")
