"""The reference, what counts as right, and the public examples."""

from collections.abc import Callable, Iterator

import numpy as np

from grader.authoring import Draws, Example, Expectation, Polynomial, Reference, Smooth, grid, rows

Kernel = Callable[[np.ndarray, np.ndarray], np.ndarray]


def sample_gp_prior(
    X: np.ndarray, kernel_fn: Kernel, n_samples: int = 3, random_state: int | None = None
) -> np.ndarray:
    """Draw whole functions from the prior, each evaluated at the points X.

        f ~ N(0, K),  K = kernel_fn(X, X)

    X is (N, d). Return (n_samples, N): one draw per row, the rows independent.
    It must work on dense grids and repeated points, where K is singular to
    machine precision.

    You are graded on the distribution of a few thousand draws (mean, covariance,
    independence, Gaussian shape), never on particular numbers, so any generator
    will do. It is good practice to make the same random_state give the same draws.

    By hand: for one point with k(x, x) = 4, draws have standard deviation 2.
    Before you code: if z has covariance I, what is the covariance of A z?
    """
    ### BEGIN SOLUTION
    # Cholesky would need a jitter where K is singular; an eigendecomposition does not.
    variances, axes = np.linalg.eigh(kernel_fn(X, X))
    root = axes * np.sqrt(np.maximum(variances, 0.0))  # (N, N); root @ root.T equals K
    z = np.random.default_rng(random_state).standard_normal((n_samples, len(X)))
    return z @ root.T
    ### END SOLUTION


RBF = Smooth()
TALL = Smooth(0.8, 2.5)
SLOPED = Smooth(1.5, 2.0, 2.0) + Polynomial(0.5, 0.25)
TWO = rows(0, 1)
HALF = rows(0.5)
PLANE = rows((0, 1), (1.5, -0.5), (-1, 0.5))


def expect(
    reference: Reference, X: np.ndarray, k: Kernel, n_samples: int, random_state: None
) -> Expectation:
    return Draws(np.zeros(len(X)), k(X, X), n_samples)


def examples() -> Iterator[Example]:
    close = rows(0.5, -1, 1.5, 0)
    yield Example("2 points on a line, unit RBF, default n_samples", (TWO, RBF))
    yield Example("one point with k(x, x) = 4, 1500 draws", (HALF, Smooth(1.0, 4.0), 1500))
    yield Example(
        "4 points on a line, 2000 draws",
        (close, Smooth(1.2, 3.0) + Polynomial(5.0), 2000),
        curve=close[:, 0],
    )
    yield Example("3 points in the plane, 1000 draws", (PLANE, Smooth(2.0, 0.2), 1000))
    yield Example("3 points in the plane, 1 draw", (PLANE, SLOPED, 1))
    yield Example("repeated points, 200 draws", (rows(1, 0, 1, 1, 0), TALL, 200), "edge")
    yield Example("a dense grid of 30 points, 30 draws", (grid(0, 2, 30), TALL, 30), "edge")
    yield Example("30 points far apart, 10 draws", (grid(0, 58, 30), TALL, 10), "edge")
    yield Example("14 points, 2 draws", (grid(0, 30, 14), RBF, 2), "technique")
