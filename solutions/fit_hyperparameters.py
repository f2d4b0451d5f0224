"""The reference, what counts as right, and the public examples."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.optimize import minimize

from grader.authoring import Close, Example, Expectation, Parts, Reference, grid

LOWEST = 1e-4  # the bounds on each hyperparameter
HIGHEST = 1e4  # the bounds on each hyperparameter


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


def fit_hyperparameters(
    X: np.ndarray, y: np.ndarray, starts: np.ndarray
) -> tuple[float, float, float]:
    """Find the RBF kernel and the noise that explain the data best.

    Climb the log marginal likelihood from each row of starts, keeping each of
    lengthscale, variance and noise_var within [1e-4, 1e4] as you go. Return the
    best optimum that you find. It may lie on a bound, and the three may differ
    hugely in size, so it pays to climb in their logs. Any optimiser counts,
    with or without a gradient, and scipy.optimize is allowed.

    X is (N, d), y is (N,) and starts is (R, 3) with R >= 1. Each row of starts
    is the logs of lengthscale, variance and noise_var, and lies within the bounds.
    Return (lengthscale, variance, noise_var): three numbers, not their logs.

    You are graded on data with more than one optimum, and one of the starts is
    close to the best. Any result within the bounds passes if its log marginal
    likelihood is within 0.1 of the best. The time limit covers about 30 climbs
    in all, on 12 points or fewer.

    By hand: for one point with y = 3, every optimum has variance + noise_var = 9.
    Before you code: must the start that is highest also end highest?
    """
    ### BEGIN SOLUTION
    r2 = _squared_gaps(X)

    def loss(log_params: np.ndarray) -> tuple[float, np.ndarray]:
        height, slope = _height_and_slope(r2, y, log_params)
        return -height, -slope

    bounds = [(np.log(LOWEST), np.log(HIGHEST))] * 3
    climbs = [minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds) for start in starts]
    best = min(climbs, key=lambda climb: climb.fun)
    # exp(log(bound)) can round to just outside the bound.
    lengthscale, variance, noise_var = np.exp(best.x).clip(LOWEST, HIGHEST).tolist()
    return lengthscale, variance, noise_var
    ### END SOLUTION


NAMES = ("lengthscale", "variance", "noise_var")
BOUNDS = np.array([1e-4, 1e4])
SHORTFALL = 0.1  # of a fit's log marginal likelihood below the best
BOX_NODES = 31  # along each axis of the grid that finds the fits within SHORTFALL


def likelihoods(
    X: np.ndarray,
    y: np.ndarray,
    lengthscales: np.ndarray,
    variances: np.ndarray,
    noises: np.ndarray,
) -> np.ndarray:
    """The log marginal likelihood, less its constant, for every combination of three lists."""
    r2 = ((X[:, None] - X) ** 2).sum(axis=2)
    # Variance and noise change the eigenvalues of Ky alone, so each lengthscale takes one eigh.
    spectra, axes = np.linalg.eigh(np.exp(-r2 / (2 * np.square(lengthscales)[:, None, None])))
    spreads = variances[:, None, None] * spectra[:, None, None] + noises[:, None]
    return -0.5 * ((y @ axes)[:, None, None] ** 2 / spreads + np.log(spreads)).sum(axis=3)


def expect(reference: Reference, X: np.ndarray, y: np.ndarray, starts: np.ndarray) -> Expectation:
    """A box around every fit that passes.

    The true rule needs the likelihood, which a handout must not hold. The hidden suite applies it.
    """
    best = np.array(reference(X, y, starts))
    reach = np.ones(3)  # in logs; the first pass finds roughly how far to look in the second
    for _ in range(2):
        steps = np.outer(1.2 * reach, np.linspace(-1, 1, BOX_NODES))
        heights = likelihoods(X, y, *np.clip(best[:, None] * np.exp(steps), *BOUNDS))
        passing = np.take_along_axis(
            steps, np.array(np.nonzero(heights > heights.max() - SHORTFALL)), 1
        )
        inside = np.clip(best[:, None] * np.exp(passing), *BOUNDS)
        # The edge lies between the last node that passes and the next.
        reach = np.abs(np.log(inside / best[:, None])).max(axis=1) + steps[:, 1] - steps[:, 0]
    return Parts(dict(zip(NAMES, map(Close, best, best * np.expm1(reach)), strict=True)))


def examples() -> Iterator[Example]:
    # Each has an optimum that follows the ripple, and one that takes it for noise on a slope.
    x = grid(0, 9, 10)
    ripple = np.array([0, 1.5, 3, 3.5, 3, 3, 5, 6, 6, 5])
    slope = np.array([0.5, 2.5, 2.5, 3, 2.5, 4.5, 6, 5, 5, 6.5])
    toss_up = np.array([2, 1.5, 1, 3, 4.5, 5, 4, 4.5, 6, 7])
    # The units and starts are ones from which even Powell's method, which leaps, finds the best.
    # Each start is a factor of 2 or more from every bound, which can flatten a first simplex.
    yield Example("10 points, one start", (x / 4, ripple, np.log([(0.4, 10, 0.04)])))
    yield Example(
        "10 points, the better start last",
        (x / 2, ripple, np.log([(4, 15, 0.7), (0.8, 10, 0.04)])),
    )
    yield Example(
        "10 noisier points, the better start first",
        (x * 2, slope, np.log([(20, 20, 1.5), (4, 15, 0.3)])),
    )
    yield Example(
        "10 points in the plane; the higher start ends lower",
        (x * [3, 4], toss_up, np.log([(7.5, 15, 0.06), (60, 30, 0.75)])),
    )
    yield Example(
        "10 small targets, for which noise_var ends on its lower bound",
        (x / 4, ripple / 40, np.log([(0.5, 0.005, 2.1e-4)])),
        "edge",
    )
    yield Example(
        "10 points very close together", (x / 4000, ripple, np.log([(4e-4, 10, 0.04)])), "edge"
    )
    yield Example(
        "10 distant points, for which lengthscale ends on its upper bound",
        (x * 1500, slope, np.log([(4000, 5, 1.5)])),
        "edge",
    )
    yield Example(
        "10 close points with targets in the tens, so the parameters differ hugely in size",
        (x / 500, ripple * 15, np.log([(0.0042, 800, 9)])),
        "edge",
    )
