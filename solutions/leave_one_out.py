"""The reference, what counts as right, and the public examples."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from grader.authoring import (
    SOLVER_RTOL,
    Close,
    Example,
    Expectation,
    Parts,
    Polynomial,
    Reference,
    Smooth,
    allowed_jitter,
    grid,
    rows,
    within,
)

Kernel = Callable[[np.ndarray, np.ndarray], np.ndarray]


def leave_one_out(
    X: np.ndarray, y: np.ndarray, kernel_fn: Kernel, noise_var: float
) -> tuple[np.ndarray, np.ndarray]:
    """Predict each observation from all the others, as if it had not been made.

    mean[i] and var[i] describe the noisy y[i] under a GP that has seen every
    row but row i, so var includes the noise. Points may be unsorted or
    repeated: only row i is left out, not other rows at the same place.

    You may fit N times. Or fit once: with Ky = kernel_fn(X, X) + noise_var * I
    and P = Ky^-1, the lesson derives

        var[i] = 1 / P[i, i],  mean[i] = y[i] - (P y)[i] / P[i, i]

    X is (N, d) and y is (N,), with N >= 2. Return (mean, var), each (N,).

    By hand: x = [0, 1], y = [1, 2], an RBF kernel with lengthscale and variance
    1, and noise_var 0.01, give mean [1.2011, 0.6005] and var [0.6458, 0.6458].
    Before you code: if y[0] changes, which of the 2 N results may change?
    """
    ### BEGIN SOLUTION
    identity = np.eye(len(X))
    L = cholesky(kernel_fn(X, X) + noise_var * identity, lower=True)  # (N, N)
    W = solve_triangular(L, identity, lower=True)  # (N, N); W.T @ W equals P
    var = 1 / (W**2).sum(axis=0)  # a sum of squares, so rounding cannot make it negative
    return y - var * (W.T @ (W @ y)), var
    ### END SOLUTION


RBF = Smooth()
TALL = Smooth(0.8, 2.5)
SLOPED = Smooth(1.5, 2.0, 2.0) + Polynomial(0.5, 0.25)
TWO = rows(0, 1)
Y2 = np.array([1.0, 2.0])
LINE = rows(1.5, -1, 0.25, 2, -0.5)
Y5 = np.array([2.0, -1.0, 3.5, 0.5, 1.0])
PLANE = rows((0, 1), (1.5, -0.5), (-1, 0.5), (0.5, 2), (-1, -0.25))
REPEATED = rows(1, 0, 1, 1, -1)
AXIS = grid(-3, 4, 29)


def _variance(want: np.ndarray, *drifted: np.ndarray) -> Close:
    """Entry by entry, so that a floor under the small variances cannot hide behind the large."""
    drift = sum(np.abs(other - want) for other in drifted)
    return Close(want, 3 * drift + 2 * allowed_jitter() + 1e-6 * want)


def expect(
    reference: Reference, X: np.ndarray, y: np.ndarray, k: Kernel, noise_var: float
) -> Expectation:
    mean, var = reference(X, y, k, noise_var)
    jittered_mean, jittered_var = reference(X, y, k, noise_var + allowed_jitter())
    return Parts(
        {
            "mean": within(mean, jittered_mean, atol=SOLVER_RTOL * np.abs(y).max()),
            "var": _variance(var, jittered_var),
        }
    )


def examples() -> Iterator[Example]:
    yield Example("x = [0, 1], y = [1, 2], unit RBF, noise_var 0.01", (TWO, Y2, RBF, 0.01))
    yield Example("3 points on a line, noise_var 0.3", (LINE[:3], Y5[:3], TALL, 0.3))
    yield Example("5 points on a line, noise_var 0.3", (LINE, Y5, TALL, 0.3))
    yield Example("5 points on a line with different targets", (LINE, 1 - 2 * Y5, TALL, 0.3))
    yield Example(
        "5 points on a line with a kernel whose k(x, x) varies", (LINE, 1 - 2 * Y5, SLOPED, 0.3)
    )
    yield Example("2 points in the plane, noise_var 2.5", (PLANE[:2], Y2, SLOPED, 2.5))
    yield Example("5 points in the plane, noise_var 0.05", (PLANE, Y5, SLOPED, 0.05))
    x = AXIS[::2]
    yield Example(
        "15 points of a sine wave, noise_var 0.2",
        (x, 2 * np.sin(2 * x[:, 0]), TALL, 0.2),
        curve=x[:, 0],
    )
    yield Example("repeated points, noise_var 0.2", (REPEATED, Y5, TALL, 0.2), "edge")
    yield Example("repeated points, noise_var 0.0001", (REPEATED, Y5, TALL, 1e-4), "edge")
    yield Example("targets near 0.0001", (LINE, Y5 / 1e4, SLOPED, 0.1), "edge")
    yield Example("24 points", (grid(0, 6, 24), np.ones(24), RBF, 0.1), "technique")
