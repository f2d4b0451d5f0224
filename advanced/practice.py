"""Gaussian processes in practice

Fill in each function, then run `make test UNIT=practice`.
Stuck? Run `make hint UNIT=practice`.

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


def prediction_interval(
    mean: np.ndarray, latent_var: np.ndarray, noise_var: float, level: float = 0.95
) -> tuple[np.ndarray, np.ndarray]:
    """Give the range in which a new, noisy observation should fall.

        y = f + noise,  f ~ N(mean, latent_var),  noise ~ N(0, noise_var)

    The noise is independent of f. The interval is central: it holds y with
    probability `level`, and y is as likely to fall below it as above it.

    mean and latent_var are (M,), with latent_var >= 0. noise_var is one number,
    and level is any number strictly between 0 and 1.
    Return (lower, upper), each (M,).

    By hand: mean 10, latent_var 3 and noise_var 1 give 6.080 to 13.920 at level
    0.95, and 8.651 to 11.349 at level 0.5.
    Before you code: how wide is the interval where f is known exactly?
    """
    # YOUR CODE HERE
    raise NotImplementedError


def leave_one_out(
    X: np.ndarray, y: np.ndarray, kernel_fn: Kernel, noise_var: float
) -> tuple[np.ndarray, np.ndarray]:
    """Predict each observation from all the others, as if it had not been made.

    mean[i] and var[i] describe the noisy y[i] under a GP that has seen every
    row but row i, so var includes the noise. Points may be unsorted or
    repeated: only row i is left out, not other rows at the same place.

    You may fit N times. Or fit once: with Ky = kernel_fn(X, X) + noise_var * I
    and P = Ky^-1, the lesson derives

        var[i] = 1 / P[i, i],  mean[i] = y[i] - (P y)[i] / P[i, i]

    X is (N, d) and y is (N,), with N >= 2. Return (mean, var), each (N,).

    By hand: x = [0, 1], y = [1, 2], an RBF kernel with lengthscale and variance
    1, and noise_var 0.01, give mean [1.2011, 0.6005] and var [0.6458, 0.6458].
    Before you code: if y[0] changes, which of the 2 N results may change?
    """
    # YOUR CODE HERE
    raise NotImplementedError


def calibration_factor(y: np.ndarray, mean: np.ndarray, var: np.ndarray) -> float:
    """Say by what factor the intervals must be scaled to match the errors made.

        z = (y - mean) / sqrt(var),  factor = the root mean square of z

    y holds what was observed. mean and var are what had been predicted for it,
    noise included. A factor above 1 says that the intervals were too narrow,
    and one below 1 that they were too wide.

    y, mean and var are (N,), with N >= 1 and var > 0. Return a float.

    By hand: y = [3, -2], mean = [1, 1.5] and var = [4, 0.25] give z = [1, -7]
    and a factor of 5.
    Before you code: every z is 3. What is the factor, and what is z's spread?
    """
    # YOUR CODE HERE
    raise NotImplementedError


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
    # YOUR CODE HERE
    raise NotImplementedError


def expected_improvement(mean: np.ndarray, var: np.ndarray, best: float) -> np.ndarray:
    """Say by how much each point is expected to beat `best`. Larger is better.

        EI = E[max(f - best, 0)],  f ~ N(mean, var)
           = (mean - best) Phi(z) + sd phi(z),  z = (mean - best) / sd

    sd is the standard deviation of f. Phi is the standard normal distribution
    function, and phi its density. Where var is 0, f is known, and the result is
    max(mean - best, 0).

    mean and var are (M,), with var >= 0, and best is one number. Return (M,).

    By hand: mean 1, var 4 and best 0 give 1.3956.
    Before you code: can a point whose mean is below `best` be worth a try?
    """
    # YOUR CODE HERE
    raise NotImplementedError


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
    # YOUR CODE HERE
    raise NotImplementedError
