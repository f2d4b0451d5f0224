"""The reference, what counts as right, and the public examples."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from grader.authoring import Close, Example, Expectation, Polynomial, Reference, Smooth, grid, rows

DIAGONAL_BLOCK = 64  # points per call of kernel_fn when only k(x, x) is wanted
Kernel = Callable[[np.ndarray, np.ndarray], np.ndarray]


def _prior_variance(X: np.ndarray, kernel_fn: Kernel) -> np.ndarray:
    """k(x, x) for each point, without the matrix of all pairs."""
    blocks = np.split(X, range(DIAGONAL_BLOCK, len(X), DIAGONAL_BLOCK))
    return np.concatenate([kernel_fn(block, block).diagonal().copy() for block in blocks])


def choose_next_points(
    X_train: np.ndarray,
    X_candidates: np.ndarray,
    kernel_fn: Kernel,
    noise_var: float,
    n_points: int,
) -> np.ndarray:
    """Plan the next measurements, one at a time, where the GP knows least.

    Each time, take the candidate of greatest latent variance among those not
    yet chosen. That variance is given one noisy observation at each training
    point and one at each candidate chosen so far, all with variance noise_var.
    A candidate may lie on a training point. On graded inputs each winner leads
    by at least 1e-3, so you need no rule for ties.

    X_train is (N, d), X_candidates is (M, d) and 1 <= n_points <= M.
    Return (n_points,): an integer array of distinct indices into X_candidates,
    in the order chosen.

    By hand: x = [0], candidates [-1, 1.5, 2], an RBF kernel with lengthscale
    and variance 1, noise_var 0.01 and n_points 2 give [2, 0], although the
    variances start as [0.64, 0.90, 0.98].
    Before you code: how can you allow for a measurement that is not yet made?
    """
    ### BEGIN SOLUTION
    L = cholesky(kernel_fn(X_train, X_train) + noise_var * np.eye(len(X_train)), lower=True)
    V = solve_triangular(L, kernel_fn(X_train, X_candidates), lower=True)  # (N, M)
    var = _prior_variance(X_candidates, kernel_fn) - (V**2).sum(axis=0)  # (M,)
    chosen = np.empty(n_points, dtype=int)
    for step in range(n_points):
        pick = chosen[step] = var.argmax()
        # One more observation adds one row to V, so nothing is factorised again.
        cov = kernel_fn(X_candidates[[pick]], X_candidates)[0] - V[:, pick] @ V  # (M,)
        V = np.vstack([V, cov / np.sqrt(var[pick] + noise_var)])
        var -= V[-1] ** 2
        var[pick] = -np.inf  # after a noisy look it could otherwise win again
    return chosen
    ### END SOLUTION


# Not varied alone to see whether they are ignored: an order can survive a small change.
NOT_VARIED = ["X_train", "X_candidates", "kernel_fn", "noise_var"]
RBF = Smooth()
TALL = Smooth(0.8, 2.5)
SLOPED = Smooth(1.5, 2.0, 2.0) + Polynomial(0.5, 0.25)
TWO = rows(0, 1)
LINE = rows(1.5, -1, 0.25, 2, -0.5)
PLANE = rows((0, 1), (1.5, -0.5), (-1, 0.5), (0.5, 2), (-1, -0.25))
REPEATED = rows(1, 0, 1, 1, -1)


def expect(
    reference: Reference, X: np.ndarray, C: np.ndarray, k: Kernel, noise_var: float, n_points: int
) -> Expectation:
    return Close(reference(X, C, k, noise_var, n_points))


def examples() -> Iterator[Example]:
    # A wrong rule often picks the same first few, so it takes long plans to tell mistakes apart.
    three = rows(-1, 1.5, 2)
    line = rows(2.25, 1.75, 0.75, -0.25, -2.75, 3, -1, 1.5, -2, 2.5)
    plane = rows((0, 1), (1.5, 2), (0.5, -1.5), (-1, 1), (-2, 1.5), (2, 0), (-1.5, -1.5), (0.5, 0))
    yield Example(
        "x = [0], candidates [-1, 1.5, 2], unit RBF, noise_var 0.01, 1 point",
        (rows(0), three, RBF, 0.01, 1),
    )
    yield Example(
        "x = [0], candidates [-1, 1.5, 2], unit RBF, noise_var 0.01, 2 points",
        (rows(0), three, RBF, 0.01, 2),
    )
    yield Example(
        "2 points on a line, 7 of 10 candidates, noise_var 0.3", (TWO, line, TALL, 0.3, 7)
    )
    yield Example(
        "7 of 10 candidates, with a kernel whose k(x, x) varies", (TWO, line, SLOPED, 0.3, 7)
    )
    yield Example(
        "5 points on a line, all 10 candidates, noise_var 4", (LINE, line, SLOPED, 4.0, 10)
    )
    yield Example(
        "5 points on a line, 8 of 10 candidates, noise_var 0.05", (LINE, line, TALL, 0.05, 8)
    )
    yield Example(
        "5 points in the plane, 5 of 5 candidates, noise_var 2.5",
        (PLANE, plane[:5], SLOPED, 2.5, 5),
    )
    yield Example(
        "2 points in the plane, 7 of 8 candidates, noise_var 0.2",
        (PLANE[:2], plane, SLOPED, 0.2, 7),
    )
    yield Example("one candidate", (TWO, rows(0.5), TALL, 0.1, 1), "edge")
    yield Example(
        "repeated training points, with candidates on top of them",
        (REPEATED, rows(1, -1, 0, 1.25), TALL, 0.5, 4),
        "edge",
    )
    yield Example(
        "24 points, 2 of 40 candidates", (grid(0, 6, 24), grid(-1, 8, 40), RBF, 0.1, 2), "technique"
    )
