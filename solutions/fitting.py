"""Gaussian-process regression: fitting the hyperparameters.

Fill in the four functions, then run `make test UNIT=fitting`.
Stuck? Run `make hint UNIT=fitting`.

Rules for every task
- A set of points is a finite float array of shape (n, d): one point per row,
  with n >= 1 and d >= 1. Targets are (n,). You need not validate inputs.
- Return NumPy arrays of exactly the stated shape, also when a size is 1, and
  leave the arguments unchanged. Keep the parameters' order.
- kernel_fn(A, B) takes two point sets and returns a new (len(A), len(B))
  covariance matrix. It can be any kernel: k(x, x) need not be 1 or constant.
- `variance` and `noise_var` are variances, never standard deviations, and
  noise_var >= 1e-4. The prior mean is zero, so use the data as they are.
- Any right method earns full marks. You may add a jitter of up to 1e-6 to the
  diagonal of a covariance matrix. Poor technique earns advice; it costs points
  only if your instructor says so.
- Import only NumPy, SciPy, Matplotlib and the standard library. This file is
  graded on its own, so copy in what you need from earlier units. Its functions
  may call each other. Printing, plots and top-level experiments cost nothing.
- Unless your instructor says otherwise, each task has 8 s of CPU time, 12 s in
  all and 1 GB of memory. That is enough for plain Python loops.
"""

from collections.abc import Callable

import numpy as np

### BEGIN SOLUTION
from scipy.linalg import cho_solve, cholesky, solve_triangular
from scipy.optimize import minimize

LOWEST, HIGHEST = 1e-4, 1e4  # the bounds on each hyperparameter


def _log_density(L: np.ndarray, y: np.ndarray) -> float:
    """log N(y; 0, L L^T)."""
    z = solve_triangular(L, y, lower=True)  # (N,); z @ z equals y^T Ky^-1 y
    log_det = 2 * np.log(np.diag(L)).sum()  # det(Ky) itself can underflow to 0
    return float(-0.5 * (z @ z + log_det + len(y) * np.log(2 * np.pi)))


def _squared_distances(X: np.ndarray) -> np.ndarray:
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


### END SOLUTION
Kernel = Callable[[np.ndarray, np.ndarray], np.ndarray]


def standardize(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give each column mean 0 and spread 1, and say how to undo that.

        Z = (X - mean) / scale,  column by column

    scale is the population standard deviation: its average divides by n. A
    column whose values are all equal gets scale 1. Beware: rounding can make
    the computed deviation of such a column tiny rather than 0. Every other
    column that you are graded on has a deviation above 1e-3, though its mean
    may be a million times larger than that deviation.

    X is (n, d). Return (Z, mean, scale), with shapes (n, d), (d,) and (d,).

    By hand: the column [1, 5] has mean 3 and scale 2, and becomes [-1, 1].
    Before you code: is the mean of [0.1, 0.1, 0.1] exactly 0.1 in NumPy?
    """
    ### BEGIN SOLUTION
    mean = X.mean(axis=0)
    # Comparing the values themselves is exact, so it needs no threshold.
    scale = np.where(np.ptp(X, axis=0) == 0, 1.0, X.std(axis=0))
    return (X - mean) / scale, mean, scale
    ### END SOLUTION


def log_marginal_likelihood(
    X: np.ndarray, y: np.ndarray, kernel_fn: Kernel, noise_var: float
) -> float:
    """Say how well the model expected the targets y, before it saw them.

        log N(y; 0, Ky) = -y^T Ky^-1 y / 2 - log det(Ky) / 2 - N log(2 pi) / 2

    Ky is the (N, N) covariance of the noisy observations: the kernel between
    the points, with noise_var added on its diagonal. Logarithms are natural.
    The result must be right also for hundreds of points, where det(Ky) is too
    small for a float. Points may be unsorted or repeated.

    X is (N, d) and y is (N,). Return a single number.

    By hand: x = [0, 1], y = [1, 2], an RBF kernel with lengthscale and variance
    1, and noise_var 0.01, give -3.6357.
    Before you code: which of the three terms depend on the values in y?
    """
    ### BEGIN SOLUTION
    Ky = kernel_fn(X, X) + noise_var * np.eye(len(X))  # (N, N)
    return _log_density(cholesky(Ky, lower=True), y)
    ### END SOLUTION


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
    return _height_and_slope(_squared_distances(X), y, log_params)[1]
    ### END SOLUTION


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
    is a log_params, as above, and lies within the bounds.
    Return (lengthscale, variance, noise_var): three numbers, not their logs.

    You are graded on data with more than one optimum, and one of the starts is
    close to the best. Any result within the bounds passes if its log marginal
    likelihood is within 0.1 of the best. The time limit covers about 30 climbs
    in all, on 12 points or fewer.

    By hand: for one point with y = 3, every optimum has variance + noise_var = 9.
    Before you code: must the start that is highest also end highest?
    """
    ### BEGIN SOLUTION
    r2 = _squared_distances(X)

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
