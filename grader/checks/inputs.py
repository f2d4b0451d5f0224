"""Inputs for hidden suites and examples, within what the grader promises about them."""

from collections.abc import Callable

import numpy as np

from grader.runner.kernels import Kernel, Polynomial, Smooth

Rng = np.random.Generator


def points(rng: Rng, n: int, d: int, spread: float = 2.0) -> np.ndarray:
    """Unsorted, of both signs, and not centred on the origin."""
    return rng.uniform(-0.8 * spread, 1.2 * spread, (n, d))


def targets(rng: Rng, n: int) -> np.ndarray:
    """With a mean that is not 0 and a spread that is not 1."""
    return rng.normal(2.0, 2.5, n)


def number(rng: Rng, low: float, high: float) -> float:
    return low + (high - low) * rng.random()


def stationary(rng: Rng) -> Kernel:
    """Not the RBF, and with k(x, x) other than 1."""
    return Smooth(number(rng, 1.2, 1.8), number(rng, 1.5, 4.0), number(rng, 1.0, 3.0))


def varying(rng: Rng) -> Kernel:
    """k(x, x) differs between points, and some covariances are negative."""
    return stationary(rng) + Polynomial(number(rng, 0.5, 1.0), number(rng, 0.1, 0.3))


def with_repeats(rng: Rng, X: np.ndarray, repeats: int) -> np.ndarray:
    """`X` with its first point `repeats` more times and its last once more, shuffled."""
    return rng.permutation(np.vstack([X, np.repeat(X[:1], repeats, axis=0), X[-1:]]))


def grid(low: float, high: float, n: int) -> np.ndarray:
    return np.linspace(low, high, n)[:, None]


def rows(*coordinates: float | tuple[float, ...]) -> np.ndarray:
    """A point set, written out: `rows(0, 1)` on a line, `rows((0, 1), (2, 3))` in the plane."""
    return np.array(coordinates, dtype=float).reshape(len(coordinates), -1)


def factor(X: np.ndarray, kernel: Callable[..., np.ndarray], noise_var: float) -> np.ndarray:
    """The lower Cholesky factor of Ky."""
    return np.linalg.cholesky(kernel(X, X) + noise_var * np.eye(len(X)))
