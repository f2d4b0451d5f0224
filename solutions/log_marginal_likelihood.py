"""The reference, what counts as right, and the public examples."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from grader.authoring import (
    Example,
    Expectation,
    Polynomial,
    Reference,
    Smooth,
    allowed_jitter,
    grid,
    rows,
    within,
)


def _log_density(L: np.ndarray, y: np.ndarray) -> float:
    """log N(y; 0, L L^T)."""
    z = solve_triangular(L, y, lower=True)  # (N,); z @ z equals y^T Ky^-1 y
    log_det = 2 * np.log(np.diag(L)).sum()  # det(Ky) itself can underflow to 0
    return float(-0.5 * (z @ z + log_det + len(y) * np.log(2 * np.pi)))


Kernel = Callable[[np.ndarray, np.ndarray], np.ndarray]


def log_marginal_likelihood(
    X: np.ndarray, y: np.ndarray, kernel_fn: Kernel, noise_var: float
) -> float:
    """Say how well the model expected the targets y, before it saw them.

        log N(y; 0, Ky) = -y^T Ky^-1 y / 2 - log det(Ky) / 2 - N log(2 pi) / 2

    Ky is the (N, N) covariance of the noisy observations: the kernel between
    the points, with noise_var added on its diagonal. Logarithms are natural.
    The result must be right also for hundreds of points, where det(Ky) is too
    small for a float. Points may be unsorted or repeated.

    X is (N, d) and y is (N,). Return a single number.

    By hand: x = [0, 1], y = [1, 2], an RBF kernel with lengthscale and variance
    1, and noise_var 0.01, give -3.6357.
    Before you code: which of the three terms depend on the values in y?
    """
    ### BEGIN SOLUTION
    Ky = kernel_fn(X, X) + noise_var * np.eye(len(X))  # (N, N)
    return _log_density(cholesky(Ky, lower=True), y)
    ### END SOLUTION


RBF = Smooth()
TALL = Smooth(0.8, 2.5)
SLOPED = Smooth(1.5, 2.0, 2.0) + Polynomial(0.5, 0.25)
LINE = rows(1.5, -1, 0.25)
THREE_TARGETS = np.array([2.0, -1.0, 3.5])
SQUARE = rows((0, 1), (1.5, -0.5))
SPACE = rows((0, 1, 2), (1, -1, 0.5), (-0.5, 0, 1), (1, 1, 1))
REPEATED = rows(1, 0, 1, 1, -1, 1, 1)


def expect(
    reference: Reference, X: np.ndarray, y: np.ndarray, k: Kernel, noise_var: float
) -> Expectation:
    exact, jittered, exact_at_0, jittered_at_0 = (
        reference(X, targets, k, noise_var + jitter)
        for targets in (y, 0 * y)
        for jitter in (0, allowed_jitter())
    )
    # A jitter moves the two terms in opposite directions, and may have reached only one of them.
    complexity = jittered_at_0 - exact_at_0
    return within(exact, exact + complexity, jittered - complexity, atol=1e-6)


def examples() -> Iterator[Example]:
    y2, y3 = np.array([1.0, 2.0]), THREE_TARGETS
    yield Example("x = [0, 1], y = [1, 2], unit RBF, noise_var 0.01", (rows(0, 1), y2, RBF, 0.01))
    yield Example("3 points on a line, noise_var 0.3", (LINE, y3, TALL, 0.3))
    yield Example("3 points on a line with different targets", (LINE, 1 - 2 * y3, TALL, 0.3))
    yield Example(
        "3 points on a line with a kernel whose k(x, x) varies", (LINE, 1 - 2 * y3, SLOPED, 0.3)
    )
    yield Example("2 points in the plane, noise_var 2.5", (SQUARE, y2, SLOPED, 2.5))
    yield Example("4 points in three dimensions", (SPACE, np.arange(4.0), SLOPED, 0.05))
    yield Example(
        "3 small targets, a faint kernel, noise_var 0.0001",
        (LINE, y3 / 1000, Smooth(3.0, 0.001), 1e-4),
    )
    yield Example("one point in three dimensions", (SPACE[:1], y3[:1], SLOPED, 0.1), "edge")
    yield Example(
        "targets so large that the density underflows", (LINE, 40 * y3, TALL, 0.3), "edge"
    )
    yield Example("repeated points", (REPEATED, np.arange(7.0), TALL, 0.2), "edge")
    yield Example(
        "200 points with noise_var 0.0001, where det(Ky) is 1e-764",
        (grid(0, 199, 200), np.ones(200), Smooth(100.0), 1e-4),
        "edge",
    )
    yield Example("30 points", (grid(0, 3, 30), np.ones(30), RBF, 0.1), "technique")
