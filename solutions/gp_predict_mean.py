"""The reference, what counts as right, and the public examples."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from grader.authoring import (
    SOLVER_RTOL,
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

Kernel = Callable[[np.ndarray, np.ndarray], np.ndarray]


def gp_predict_mean(
    X_train: np.ndarray,
    y_train: np.ndarray,
    X_test: np.ndarray,
    kernel_fn: Kernel,
    noise_var: float = 1e-4,
) -> np.ndarray:
    """Give the best guess of the function at each test point.

        mean = Ks Ky^-1 y

    Ky is the (N, N) covariance of the noisy observations: the kernel between
    the training points, with noise_var added on its diagonal. Ks is the (M, N)
    kernel between test and training points. The prior mean is zero, so use the
    targets as they are. Points may be unsorted or repeated.

    X_train is (N, d), y_train is (N,) and X_test is (M, d). Return (M,).

    By hand: x = [0, 1], y = [1, 2], an RBF kernel with lengthscale and variance
    1, and noise_var 0.01, give 1.6378 at x = 0.5.
    Before you code: what should the mean be, far from all the data?
    """
    ### BEGIN SOLUTION
    Ky = kernel_fn(X_train, X_train) + noise_var * np.eye(len(X_train))  # (N, N)
    alpha = cho_solve(cho_factor(Ky, lower=True), y_train)  # (N,); Ky^-1 y
    return kernel_fn(X_test, X_train) @ alpha
    ### END SOLUTION


RBF = Smooth()
TALL = Smooth(0.8, 2.5)
SLOPED = Smooth(1.5, 2.0, 2.0) + Polynomial(0.5, 0.25)
TWO = rows(0, 1)
HALF = rows(0.5)
LINE = rows(1.5, -1, 0.25)
OTHERS = rows(2, -0.5, 0.75, -3)
PLANE = rows((0, 1), (1.5, -0.5), (-1, 0.5))
PROBES = rows((0.5, 2), (-1, -0.25))
SQUARE = rows((0, 1), (1.5, -0.5))
MIRROR = rows((0.5, 1.25), (1, -1))
SPACE = rows((0, 1, 2), (1, -1, 0.5), (-0.5, 0, 1), (1, 1, 1))
REPEATED = rows(1, 0, 1, 1, -1, 1, 1)
AXIS = grid(-3, 4, 29)


def expect(
    reference: Reference, X: np.ndarray, y: np.ndarray, Xs: np.ndarray, k: Kernel, noise_var: float
) -> Expectation:
    exact, jittered = (
        reference(X, y, Xs, k, noise_var + jitter) for jitter in (0, allowed_jitter())
    )
    return within(exact, jittered, rtol=SOLVER_RTOL, atol=1e-9 * np.abs(y).max())


def examples() -> Iterator[Example]:
    y2, y3 = np.array([1.0, 2.0]), np.array([2.0, -1.0, 3.5])
    yield Example(
        "x = [0, 1], y = [1, 2], unit RBF, noise_var 0.01, test point 0.5",
        (TWO, y2, HALF, RBF, 0.01),
    )
    yield Example("3 points on a line, 4 test points, noise_var 0.3", (LINE, y3, OTHERS, TALL, 0.3))
    yield Example(
        "3 points on a line with different targets", (LINE, 1 - 2 * y3, OTHERS, TALL, 0.3)
    )
    yield Example(
        "3 points on a line with a kernel whose k(x, x) varies",
        (LINE, 1 - 2 * y3, OTHERS, SLOPED, 0.3),
    )
    yield Example(
        "3 points and 3 test points on a line, noise_var 2.5", (LINE, y3, OTHERS[:3], TALL, 2.5)
    )
    yield Example(
        "2 points and 2 test points in the plane, noise_var 0.2", (SQUARE, y2, MIRROR, SLOPED, 0.2)
    )
    yield Example(
        "3 points and 2 test points in the plane, noise_var 0.05", (PLANE, y3, PROBES, SLOPED, 0.05)
    )
    yield Example(
        "3 points on a line, tested at those points, noise_var 0.5",
        (LINE, y3, LINE.copy(), TALL, 0.5),
    )
    yield Example("3 points on a line, default noise_var", (LINE, y3, OTHERS, Smooth(0.8, 0.01)))
    yield Example(
        "3 points on a line, a grid of test points, noise_var 0.4",
        (LINE, y3, AXIS, TALL, 0.4),
        curve=AXIS[:, 0],
    )
    yield Example(
        "one training point in three dimensions",
        (SPACE[:1], np.array([3.0]), SPACE, SLOPED, 0.1),
        "edge",
    )
    yield Example("repeated training points", (REPEATED, np.arange(7.0), OTHERS, TALL, 0.2), "edge")
    yield Example(
        "nearly equal training points, noise_var 0.0002",
        (rows(0, 0.01, 1), y3, OTHERS, TALL, 2e-4),
        "edge",
    )
    yield Example(
        "45 points, noise_var 0.01",
        (grid(0, 22, 45), np.arange(45.0) % 7, HALF, TALL, 0.01),
        "edge",
    )
    yield Example("targets near 0.0001", (LINE, y3 / 1e4, OTHERS, SLOPED, 0.1), "edge")
    yield Example("targets near 10,000", (LINE, y3 * 1e4, OTHERS, TALL, 0.1), "edge")
    yield Example(
        "12 points, 40 test points",
        (grid(0, 3, 12), np.ones(12), grid(0, 2, 40), RBF, 0.1),
        "technique",
    )
