"""The reference, what counts as right, and the public examples."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from grader.authoring import (
    Draws,
    Example,
    Expectation,
    Polynomial,
    Reference,
    Smooth,
    grid,
    rows,
)

Kernel = Callable[[np.ndarray, np.ndarray], np.ndarray]


def _posterior(
    X: np.ndarray, y: np.ndarray, Xs: np.ndarray, kernel_fn: Kernel, noise_var: float
) -> tuple[np.ndarray, np.ndarray]:
    L = cholesky(kernel_fn(X, X) + noise_var * np.eye(len(X)), lower=True)
    V = solve_triangular(L, kernel_fn(X, Xs), lower=True)  # (N, M)
    return V.T @ solve_triangular(L, y, lower=True), kernel_fn(Xs, Xs) - V.T @ V


def sample_gp_posterior(
    X_train: np.ndarray,
    y_train: np.ndarray,
    X_test: np.ndarray,
    kernel_fn: Kernel,
    noise_var: float,
    n_samples: int = 3,
    random_state: int | None = None,
) -> np.ndarray:
    """Draw whole functions that fit the data, each evaluated at the test points.

        f ~ N(mean, cov),  mean = Ks Ky^-1 y,  cov = Kss - Ks Ky^-1 Ks^T

    Ky is the (N, N) kernel between the training points, with noise_var added on
    its diagonal. Ks is the (M, N) kernel between test and training points, and
    Kss the (M, M) kernel between the test points. The prior mean is zero.

    These are joint draws of the latent function, with no observation noise on
    them. It must work on dense grids and repeated points, where cov is singular
    to machine precision.

    X_train is (N, d), y_train is (N,) and X_test is (M, d).
    Return (n_samples, M): one draw per row, the rows independent.

    You are graded on the distribution of a few thousand draws (mean, covariance,
    independence, Gaussian shape), never on particular numbers, so any generator
    will do. It is good practice to make the same random_state give the same draws.

    By hand: x = [0, 1], y = [1, 2], an RBF kernel with lengthscale and variance
    1, and noise_var 0.01, give draws at x = 0.5 that average 1.6378 and have
    standard deviation 0.1909.
    Before you code: should every draw pass through the training targets?
    """
    ### BEGIN SOLUTION
    mean, cov = _posterior(X_train, y_train, X_test, kernel_fn, noise_var)
    # Cholesky would need a jitter where cov is singular; an eigendecomposition does not.
    variances, axes = np.linalg.eigh(cov)
    root = axes * np.sqrt(np.maximum(variances, 0.0))  # (M, M); root @ root.T equals cov
    z = np.random.default_rng(random_state).standard_normal((n_samples, len(X_test)))
    return mean + z @ root.T
    ### END SOLUTION


RBF = Smooth()
TALL = Smooth(0.8, 2.5)
SLOPED = Smooth(1.5, 2.0, 2.0) + Polynomial(0.5, 0.25)
TWO = rows(0, 1)
HALF = rows(0.5)
LINE = rows(1.5, -1, 0.25)
PLANE = rows((0, 1), (1.5, -0.5), (-1, 0.5))
PROBES = rows((0.5, 2), (-1, -0.25))
Y2 = np.array([1.0, 2.0])
Y3 = np.array([2.0, -1.0, 3.5])


def expect(
    reference: Reference,
    X: np.ndarray,
    y: np.ndarray,
    Xs: np.ndarray,
    k: Kernel,
    noise_var: float,
    n_samples: int,
    random_state: None,
) -> Expectation:
    """Jitter on Ky moves the mean by up to `jitter |Ky^-1 y| / sqrt(noise_var)` deviations.

    Draws has no room for more than a tenth of a standard error. So ask for many draws only with
    `noise_var >= 0.1`, or with training points that lie well apart.
    """
    mean, cov = _posterior(X, y, Xs, k, noise_var)
    return Draws(mean, cov, n_samples)


def examples() -> Iterator[Example]:
    near = rows(3, -1, 2.25, 0.75)
    yield Example(
        "x = [0, 1], y = [1, 2], unit RBF, noise_var 0.01, 2 test points, default n_samples",
        (TWO, Y2, rows(0.5, 2), RBF, 0.01),
    )
    yield Example(
        "x = [0, 1], y = [1, 2], unit RBF, noise_var 0.01, test point 0.5, 1500 draws",
        (TWO, Y2, HALF, RBF, 0.01, 1500),
    )
    yield Example(
        "3 points on a line, 4 test points, noise_var 0.3, 2000 draws",
        (LINE, Y3, near, Smooth(1.5, 6.0), 0.3, 2000),
        curve=near[:, 0],
    )
    yield Example(
        "3 points in the plane, tested at those points, noise_var 4, 1000 draws",
        (PLANE, 3 * Y3, PLANE.copy(), SLOPED, 4.0, 1000),
    )
    yield Example(
        "3 points in the plane with different targets, noise_var 0.1, 3 draws",
        (PLANE, -2 * Y3, PLANE.copy(), SLOPED, 0.1, 3),
    )
    yield Example(
        "3 points and 2 test points in the plane, 1 draw", (PLANE, Y3, PROBES, SLOPED, 0.2, 1)
    )
    yield Example(
        "repeated test points, 200 draws", (LINE, Y3, rows(1, 3, 1, 1, 3), TALL, 0.2, 200), "edge"
    )
    yield Example(
        "a dense grid of 30 test points, 20 draws",
        (LINE, Y3, grid(0, 2, 30), TALL, 0.2, 20),
        "edge",
    )
    yield Example(
        "30 test points far apart, 10 draws", (LINE, Y3, grid(0, 58, 30), TALL, 0.2, 10), "edge"
    )
    yield Example(
        "20 points, 24 test points, 2 draws",
        (grid(0, 30, 20), np.ones(20), grid(0, 31, 24), RBF, 0.1, 2),
        "technique",
    )
