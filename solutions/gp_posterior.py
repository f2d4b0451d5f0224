"""The reference, what counts as right, and the public examples."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from grader.authoring import (
    SOLVER_RTOL,
    Example,
    Expectation,
    Parts,
    Polynomial,
    Reference,
    Smooth,
    Trend,
    allowed_jitter,
    grid,
    rows,
    within,
)

Kernel = Callable[[np.ndarray, np.ndarray], np.ndarray]
Mean = Callable[[np.ndarray], np.ndarray]


def gp_posterior(
    X_train: np.ndarray,
    y_train: np.ndarray,
    X_test: np.ndarray,
    kernel_fn: Kernel,
    noise_var: float,
    mean_fn: Mean | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Give the joint distribution of the latent function at the test points.

        mean = m(X_test) + Ks Ky^-1 (y - m(X_train))
        cov  = Kss - Ks Ky^-1 Ks^T

    Ky is the (N, N) kernel between the training points, with noise_var added on
    its diagonal. Ks is the (M, N) kernel between test and training points, and
    Kss the (M, M) kernel between the test points. cov describes the function,
    not new observations of it. Points may be unsorted or repeated.

    m is the prior mean: mean_fn(X) takes a set of points and returns (len(X),).
    If mean_fn is None, the prior mean is zero.

    X_train is (N, d), y_train is (N,) and X_test is (M, d).
    Return (mean, cov), of shapes (M,) and (M, M).

    By hand: x = [0, 1], y = [1, 2], an RBF kernel with lengthscale and variance
    1, and noise_var 0.01, give ([1.6378], [[0.03645]]) at x = 0.5. A prior mean
    of 1.5 everywhere makes that ([1.5], [[0.03645]]).
    Before you code: what should the two results be, far from all the data?
    """
    ### BEGIN SOLUTION
    prior_train, prior_test = (0, 0) if mean_fn is None else (mean_fn(X_train), mean_fn(X_test))
    Ky = kernel_fn(X_train, X_train) + noise_var * np.eye(len(X_train))  # (N, N)
    L = cholesky(Ky, lower=True)
    V = solve_triangular(L, kernel_fn(X_train, X_test), lower=True)  # (N, M)
    surprise = solve_triangular(L, y_train - prior_train, lower=True)  # (N,)
    return prior_test + V.T @ surprise, kernel_fn(X_test, X_test) - V.T @ V
    ### END SOLUTION


JITTERS = 3  # one task may be built on another, so jitter can reach a result by several routes
RBF = Smooth()
TALL = Smooth(0.8, 2.5)
SLOPED = Smooth(1.5, 2.0, 2.0) + Polynomial(0.5, 0.25)
TWO = rows(0, 1)
HALF = rows(0.5)
LINE = rows(1.5, -1, 0.25)
OTHERS = rows(2, -0.5, 0.75, -3)
PLANE = rows((0, 1), (1.5, -0.5), (-1, 0.5))
PROBES = rows((0.5, 2), (-1, -0.25))
REPEATED = rows(1, 0, 1, 1, -1, 1, 1)
Y2 = np.array([1.0, 2.0])
Y3 = np.array([2.0, -1.0, 3.5])


def vector(*entries: float) -> np.ndarray:
    return np.array(entries, dtype=float)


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
    reference: Reference,
    X: np.ndarray,
    y: np.ndarray,
    Xs: np.ndarray,
    k: Kernel,
    noise_var: float,
    mean_fn: Trend | None,
) -> Expectation:
    exact, jittered = (
        reference(X, y, Xs, k, noise_var + j, mean_fn) for j in (0, allowed_jitter())
    )
    return mean_and_cov(exact, jittered, np.abs(y).max())


def examples() -> Iterator[Example]:
    axis = grid(-2, 3, 11)
    yield Example(
        "x = [0, 1], y = [1, 2], unit RBF, noise_var 0.01, test point 0.5",
        (TWO, Y2, HALF, RBF, 0.01),
    )
    yield Example(
        "x = [0, 1], y = [1, 2], unit RBF, noise_var 0.01, prior mean 1.5, test point 0.5",
        (TWO, Y2, HALF, RBF, 0.01, Trend(1.5)),
    )
    yield Example("3 points on a line, 4 test points, noise_var 0.3", (LINE, Y3, OTHERS, TALL, 0.3))
    yield Example(
        "3 points on a line with prior mean 2 - 0.5 x",
        (LINE, Y3, OTHERS, TALL, 0.3, Trend(2.0, -0.5)),
    )
    yield Example(
        "3 points on a line with a kernel whose k(x, x) varies, and mean_fn=None",
        (LINE, Y3, OTHERS, SLOPED, 0.3, None),
    )
    yield Example(
        "3 points and 3 test points on a line, noise_var 2.5, prior mean x - 1",
        (LINE, Y3, OTHERS[1:], TALL, 2.5, Trend(-1.0, 1.0)),
    )
    yield Example(
        "3 points and 2 test points in the plane, noise_var 0.05, a sloping prior mean",
        (PLANE, Y3, PROBES, SLOPED, 0.05, Trend(1.0, 2.0)),
    )
    yield Example(
        "3 points on a line, tested at those points, noise_var 0.5",
        (LINE, Y3, LINE.copy(), TALL, 0.5),
    )
    yield Example(
        "3 points on a line, a grid of test points, noise_var 0.4, prior mean 1 + 0.5 x",
        (LINE, Y3, axis, TALL, 0.4, Trend(1.0, 0.5)),
        curve=axis[:, 0],
    )
    yield Example(
        "one training point in the plane", (PLANE[:1], vector(3), PROBES, SLOPED, 0.1), "edge"
    )
    yield Example(
        "a point observed 5 times with noise_var 0.0001",
        (REPEATED, np.arange(7.0), LINE - 0.5, TALL, 1e-4),
        "edge",
    )
    yield Example("targets near 1e-7", (LINE, 1e-7 * Y3, OTHERS[:2], TALL, 0.3), "edge")
    yield Example(
        "20 points, 24 test points",
        (grid(0, 3, 20), np.ones(20), grid(0, 2, 24), RBF, 0.1),
        "technique",
    )
