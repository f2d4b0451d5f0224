"""Fitting the hyperparameters

Fill in each function, then run `make test UNIT=fitting`.
Stuck? Run `make hint UNIT=fitting`.

Rules for every task
- Arrays hold finite floats, unless they are indices. A set of points has shape
  (n, d): one point per row, with n >= 1 and d >= 1. You need not validate
  inputs.
- Return NumPy arrays of exactly the stated shape, also when a size is 1, and
  leave the arguments unchanged. Keep the parameters' order and defaults.
- A kernel function, such as kernel_fn(A, B), takes two point sets and returns a
  new (len(A), len(B)) covariance matrix. It can be any kernel: k(x, x) need not
  be 1 or constant.
- `variance`, `var` and `noise_var` are variances, never standard deviations,
  and noise_var >= 1e-4. The prior mean is zero unless a task gives one.
- Any right method earns full marks. Unless a task says otherwise, you may add a
  jitter of up to 1e-6 to the diagonal of a covariance matrix, and clip a
  variance at up to 1e-10. Poor technique earns advice, at no cost.
- Import only NumPy, SciPy, Matplotlib and the standard library. This file is
  graded on its own, so copy in what you need from earlier work. One function
  may call another; a mistake then costs both tasks. Printing, plots and
  top-level experiments cost nothing.
- Each task has 8 s of CPU time, 12 s in all and 1024 MB of memory, unless it
  says otherwise.
"""

from collections.abc import Callable

import numpy as np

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
    # YOUR CODE HERE
    raise NotImplementedError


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
    # YOUR CODE HERE
    raise NotImplementedError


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
    # YOUR CODE HERE
    raise NotImplementedError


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
    # YOUR CODE HERE
    raise NotImplementedError
