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

DIAGONAL_BLOCK = 64  # points per call of kernel_fn when only k(x, x) is wanted
Kernel = Callable[[np.ndarray, np.ndarray], np.ndarray]


def _prior_variance(X: np.ndarray, kernel_fn: Kernel) -> np.ndarray:
    """k(x, x) for each point, without the matrix of all pairs."""
    blocks = np.split(X, range(DIAGONAL_BLOCK, len(X), DIAGONAL_BLOCK))
    return np.concatenate([kernel_fn(block, block).diagonal().copy() for block in blocks])


def sparse_gp_predict(
    X_train: np.ndarray,
    y_train: np.ndarray,
    X_test: np.ndarray,
    X_inducing: np.ndarray,
    kernel_fn: Kernel,
    noise_var: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Predict from many observations by way of a few inducing points (DTC).

        S    = (Kuu + Kuf Kfu / noise_var)^-1
        mean = Ksu S Kuf y / noise_var
        var  = the diagonal of Kss - Ksu Kuu^-1 Kus + Ksu S Kus

    Each K is the kernel between two sets, rows first: u stands for the inducing
    points, f for the training points and s for the test points. var is the
    variance of the latent function. On graded inputs Kuu has a condition number
    below 1e3.

    X_train is (N, d), y_train is (N,), X_test is (M, d) and X_inducing is
    (U, d). Return (mean, var), each (M,).
    It must run at N = 20,000 within 500 MB. One N x N matrix takes 3.2 GB.

    By hand: x = [0, 1], y = [1, 2], one inducing point at 0.5, an RBF kernel
    with lengthscale and variance 1, and noise_var 0.01, give mean 1.4904 and
    var 0.2262 at x = 0.
    Before you code: write down each matrix's shape. Which is the largest?
    """
    ### BEGIN SOLUTION
    # Kuf Kfu would square the condition number, so work in the basis where Kuu is I.
    Lu = cholesky(kernel_fn(X_inducing, X_inducing), lower=True)  # (U, U)
    Vf = solve_triangular(Lu, kernel_fn(X_inducing, X_train), lower=True)  # (U, N)
    Vs = solve_triangular(Lu, kernel_fn(X_inducing, X_test), lower=True)  # (U, M)
    Lb = cholesky(np.eye(len(Lu)) + Vf @ Vf.T / noise_var, lower=True)  # S^-1 = (Lu Lb)(Lu Lb)^T
    Ws = solve_triangular(Lb, Vs, lower=True)  # (U, M)
    mean = Ws.T @ solve_triangular(Lb, Vf @ y_train, lower=True) / noise_var
    out_of_reach = _prior_variance(X_test, kernel_fn) - (Vs**2).sum(axis=0)
    return mean, np.maximum(out_of_reach, 0.0) + (Ws**2).sum(axis=0)  # rounding can dip below 0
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
    reference: Reference,
    X: np.ndarray,
    y: np.ndarray,
    Xs: np.ndarray,
    Z: np.ndarray,
    k: Kernel,
    noise_var: float,
) -> Expectation:
    mean, var = reference(X, y, Xs, Z, k, noise_var)
    Kuu, Kuf, Kus, eye = k(Z, Z), k(Z, X), k(Z, Xs), np.eye(len(Z))

    def jittered(on_kuu: float, on_sum: float, on_noise: float) -> tuple[np.ndarray, np.ndarray]:
        noise = noise_var + on_noise
        weights = np.linalg.solve(Kuu + on_sum * eye + Kuf @ Kuf.T / noise, Kus)
        explained = Kus * (np.linalg.solve(Kuu + on_kuu * eye, Kus) - weights)
        return weights.T @ (Kuf @ y) / noise, k(Xs, Xs).diagonal() - explained.sum(axis=0)

    # The sum may be factorised times noise_var, which divides the effect of its jitter by that.
    places = [
        (allowed_jitter(), 0, 0),
        (0, allowed_jitter() / min(noise_var, 1), 0),
        (0, 0, allowed_jitter()),
    ]
    means, variances = zip(*(jittered(*place) for place in places), strict=True)
    return Parts(
        {
            "mean": within(mean, *means, rtol=SOLVER_RTOL, atol=1e-9 * np.abs(y).max()),
            "var": _variance(var, *variances),
        }
    )


def examples() -> Iterator[Example]:
    tests, inducing = rows(2.5, -0.5, 0.75, -3), rows(1, -0.75)
    probes, anchors = rows((0.5, 1.25), (1, -1), (-2, 0)), rows((1, 0), (-0.5, 1))
    yield Example(
        "x = [0, 1], y = [1, 2], inducing point 0.5, unit RBF, noise_var 0.01, test point 0",
        (TWO, Y2, rows(0), rows(0.5), RBF, 0.01),
    )
    yield Example(
        "5 points on a line, 4 test points, 2 inducing points, noise_var 0.3",
        (LINE, Y5, tests, inducing, TALL, 0.3),
    )
    yield Example(
        "5 points on a line with different targets", (LINE, 1 - 2 * Y5, tests, inducing, TALL, 0.3)
    )
    yield Example(
        "5 points on a line with a kernel whose k(x, x) varies",
        (LINE, 1 - 2 * Y5, tests, inducing, SLOPED, 0.3),
    )
    yield Example(
        "3 training, 3 test and 3 inducing points on a line, noise_var 2.5",
        (LINE[:3], Y5[:3], tests[:3], rows(1, -0.75, 2), SLOPED, 2.5),
    )
    yield Example(
        "5 points in the plane, 3 test points, 2 inducing points, noise_var 0.2",
        (PLANE, Y5, probes, anchors, SLOPED, 0.2),
    )
    yield Example(
        "3 points on a line that are also the inducing points, noise_var 0.5",
        (LINE[:3], Y5[:3], tests, LINE[:3].copy(), TALL, 0.5),
    )
    yield Example(
        "5 points on a line, a grid of test points, 2 inducing points, noise_var 0.4",
        (LINE, Y5, AXIS, inducing, TALL, 0.4),
        curve=AXIS[:, 0],
    )
    yield Example(
        "one training point and 2 inducing points in the plane",
        (PLANE[:1], Y5[:1], probes, anchors, SLOPED, 0.1),
        "edge",
    )
    yield Example(
        "repeated training points, tested at the inducing points, noise_var 0.001",
        (REPEATED, Y5, inducing, inducing, TALL, 1e-3),
        "edge",
    )
    yield Example("targets near 0.0001", (LINE, Y5 / 1e4, tests, inducing, SLOPED, 0.1), "edge")
    yield Example(
        "8 points, 100 test points, 6 inducing points",
        (grid(0, 7, 8), np.ones(8), grid(0, 7, 100), grid(0, 7, 6), RBF, 0.1),
        "technique",
    )
