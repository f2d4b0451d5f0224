"""The reference, what counts as right, and the public examples."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular

from grader.authoring import Example, Expectation, Reference, allowed_jitter, grid, rows, within


def _log_density(L: np.ndarray, y: np.ndarray) -> float:
    """log N(y; 0, L L^T)."""
    z = solve_triangular(L, y, lower=True)  # (N,); z @ z equals y^T Ky^-1 y
    log_det = 2 * np.log(np.diag(L)).sum()  # det(Ky) itself can underflow to 0
    return float(-0.5 * (z @ z + log_det + len(y) * np.log(2 * np.pi)))


def _squared_gaps(X: np.ndarray) -> np.ndarray:
    return ((X[:, None] - X) ** 2).sum(axis=2)


def _height_and_slope(
    r2: np.ndarray, y: np.ndarray, log_params: np.ndarray
) -> tuple[float, np.ndarray]:
    """The log marginal likelihood and its gradient, from one factorisation."""
    lengthscale, variance, noise_var = np.exp(log_params)
    scaled, identity = r2 / lengthscale**2, np.eye(len(y))  # (N, N) each
    K = variance * np.exp(-scaled / 2)
    L = cholesky(K + noise_var * identity, lower=True)
    alpha = cho_solve((L, True), y)  # (N,); Ky^-1 y
    W = np.outer(alpha, alpha) - cho_solve((L, True), identity)
    # For symmetric matrices tr(W D) is the sum of W * D, which saves a cubic product.
    traces = [np.vdot(W, D) for D in (K * scaled, K, noise_var * identity)]
    return _log_density(L, y), np.array(traces) / 2


def log_marginal_likelihood_grad(
    X: np.ndarray, y: np.ndarray, log_params: np.ndarray
) -> np.ndarray:
    """Say which way the log marginal likelihood rises, and how steeply.

    log_params holds the natural logs of (lengthscale, variance, noise_var), and

        Ky = variance * exp(-r^2 / (2 lengthscale^2)) + noise_var * I

    where r is the Euclidean distance between two points. With a = Ky^-1 y, the
    derivative with respect to any parameter t is

        trace((a a^T - Ky^-1) dKy/dt) / 2

    X is (N, d), y is (N,) and log_params is (3,). Return (3,): the derivatives
    with respect to the three logs, in the same order. Finite differences count
    too, if they are right to 0.1% of the largest entry.

    By hand: one point with y = 4, variance 3 and noise_var 1 gives
    [0, 1.125, 0.375], whatever the lengthscale.
    Before you code: if t is log variance, what is d(variance)/dt?
    """
    ### BEGIN SOLUTION
    return _height_and_slope(_squared_gaps(X), y, log_params)[1]
    ### END SOLUTION


GRADIENT_RTOL = 1e-3  # of the largest entry, as the docstring promises
FORWARD_STEP = 2e-4  # the drift that this allows covers one-sided differences with steps to 1e-3
LINE = rows(1.5, -1, 0.25)
THREE_TARGETS = np.array([2.0, -1.0, 3.5])
SQUARE = rows((0, 1), (1.5, -0.5))
PLANE = rows((0, 1), (1.5, -0.5), (-1, 0.5))
SPACE = rows((0, 1, 2), (1, -1, 0.5), (-0.5, 0, 1), (1, 1, 1))
REPEATED = rows(1, 0, 1, 1, -1, 1, 1)


def expect(
    reference: Reference, X: np.ndarray, y: np.ndarray, log_params: np.ndarray
) -> Expectation:
    jitter_share = allowed_jitter() / np.exp(log_params[2])
    jittered = reference(X, y, log_params + np.log1p([0, 0, jitter_share]))
    stepped = [
        reference(X, y, log_params + step)[i] for i, step in enumerate(FORWARD_STEP * np.eye(3))
    ]
    # The share is also what the last entry gains if the jitter is counted as noise.
    rtol = GRADIENT_RTOL + jitter_share
    return within(reference(X, y, log_params), jittered, stepped, rtol=rtol)


def examples() -> Iterator[Example]:
    def example(data: str, X: np.ndarray, y: np.ndarray, *params: float) -> tuple[str, tuple]:
        return f"{data}, log_params = log({list(params)})", (X, y, np.log(params))

    y2, y3 = np.array([1.0, 2.0]), THREE_TARGETS
    yield Example(*example("x = [0, 1], y = [1, 2]", rows(0, 1), y2, 2, 3, 0.5))
    yield Example(*example("3 points on a line", LINE, y3, 1.5, 4, 0.3))
    yield Example(
        *example("3 points on a line with different targets", LINE, 1 - 2 * y3, 1.5, 4, 0.3)
    )
    yield Example(*example("3 points on a line", LINE, y3, 0.7, 0.4, 2.5))
    yield Example(*example("2 points in the plane", SQUARE, y2, 2.5, 0.6, 0.2))
    yield Example(*example("3 points in the plane", PLANE, y3, 1.8, 2.5, 0.05))
    yield Example(*example("4 points in three dimensions", SPACE, np.arange(4.0), 3, 6, 0.4))
    yield Example(*example("3 small targets", LINE, y3 / 50, 2, 0.002, 0.0005))
    yield Example(*example("one point with y = 4", rows(0), np.array([4.0]), 2, 3, 1), "edge")
    yield Example(*example("repeated points", REPEATED, np.arange(7.0), 0.8, 2, 0.2), "edge")
    yield Example(*example("3 distant points", LINE * 1000, y3, 1500, 4, 0.3), "edge")
    yield Example(*example("30 points", grid(0, 3, 30), np.ones(30), 2, 3, 0.5), "technique")
