"""The reference, what counts as right, and the public examples."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg import solve_triangular

from grader.authoring import (
    Close,
    Example,
    Expectation,
    Polynomial,
    Reference,
    Smooth,
    allowed_jitter,
    factor,
    grid,
    rows,
)

DIAGONAL_BLOCK = 64  # points per call of kernel_fn when only k(x, x) is wanted
Kernel = Callable[[np.ndarray, np.ndarray], np.ndarray]


def gp_predict_variance(
    X_train: np.ndarray,
    X_test: np.ndarray,
    kernel_fn: Kernel,
    L: np.ndarray,
    noise_var: float = 1e-4,
) -> np.ndarray:
    """Say how unsure we still are of the function at each test point x.

        var = k(x, x) - v.v,  where v = L^-1 k(X_train, x)

    L is the lower Cholesky factor of Ky, so L L^T = K + noise_var * I. It holds
    the noise already, and the noise_var that you get is the one it was built
    with. This is the variance of the latent function, not of a new observation:
    do not add noise_var again.

    X_train is (N, d), X_test is (M, d) and L is (N, N). Return (M,).

    By hand: x = [0, 1], an RBF kernel with lengthscale and variance 1, and
    noise_var 0.01, give 0.03645 at x = 0.5.
    Before you code: why is y_train not among the arguments?
    """
    ### BEGIN SOLUTION
    V = solve_triangular(L, kernel_fn(X_train, X_test), lower=True)  # (N, M)
    blocks = np.split(X_test, range(DIAGONAL_BLOCK, len(X_test), DIAGONAL_BLOCK))
    prior = np.concatenate([kernel_fn(block, block).diagonal().copy() for block in blocks])
    return np.maximum(prior - (V**2).sum(axis=0), 0.0)  # rounding can dip below 0
    ### END SOLUTION


# Not varied alone to see whether they are ignored: they must agree.
NOT_VARIED = ["X_train", "kernel_fn", "L", "noise_var"]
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
    reference: Reference, X: np.ndarray, Xs: np.ndarray, k: Kernel, L: np.ndarray, noise_var: float
) -> Expectation:
    exact = reference(X, Xs, k, L, noise_var)
    jittered = reference(X, Xs, k, factor(X, k, noise_var + allowed_jitter()), noise_var)
    # Entry by entry, so that a floor under the small variances cannot hide behind the large ones.
    return Close(exact, 3 * np.abs(jittered - exact) + 2 * allowed_jitter() + 1e-6 * exact)


def examples() -> Iterator[Example]:
    def call(X: np.ndarray, Xs: np.ndarray, k: Kernel, noise_var: float) -> tuple[object, ...]:
        return X, Xs, k, factor(X, k, noise_var), noise_var

    yield Example(
        "x = [0, 1], unit RBF, noise_var 0.01, test point 0.5", call(TWO, HALF, RBF, 0.01)
    )
    yield Example("3 points on a line, 4 test points, noise_var 0.3", call(LINE, OTHERS, TALL, 0.3))
    yield Example(
        "3 points on a line with a kernel whose k(x, x) varies", call(LINE, OTHERS, SLOPED, 0.3)
    )
    yield Example(
        "3 points on a line with different test points", call(LINE, OTHERS - 0.5, SLOPED, 0.3)
    )
    yield Example(
        "3 points and 3 test points on a line, noise_var 2.5", call(LINE, OTHERS[:3], SLOPED, 2.5)
    )
    yield Example(
        "2 points and 2 test points in the plane, noise_var 0.2", call(SQUARE, MIRROR, SLOPED, 0.2)
    )
    yield Example(
        "3 points and 2 test points in the plane, noise_var 0.05", call(PLANE, PROBES, SLOPED, 0.05)
    )
    yield Example(
        "3 points on a line, tested at those points, noise_var 0.5",
        call(LINE, LINE.copy(), TALL, 0.5),
    )
    yield Example("3 points on a line, default noise_var", call(LINE, OTHERS, TALL, 1e-4)[:4])
    yield Example(
        "3 points on a line, a grid of test points, noise_var 0.4",
        call(LINE, AXIS, TALL, 0.4),
        curve=AXIS[:, 0],
    )
    yield Example(
        "one training point in three dimensions", call(SPACE[:1], SPACE, SLOPED, 0.1), "edge"
    )
    yield Example(
        "a point observed 5 times with noise_var 0.0001",
        call(REPEATED, LINE - 0.5, TALL, 1e-4),
        "edge",
    )
    yield Example(
        "a linear kernel, whose variance is 0 at the origin",
        call(LINE, rows(0, 0.01, 2), Polynomial(), 0.1),
        "edge",
    )
    yield Example("141 test points", call(TWO, grid(-7, 7, 141), TALL, 0.1), "edge")
    yield Example("a kernel with k(x, x) = 90", call(LINE, OTHERS, Smooth(0.8, 90.0), 0.1), "edge")
    yield Example(
        "8 points, 260 test points", call(grid(0, 3, 8), grid(0, 2, 260), RBF, 0.1), "technique"
    )
