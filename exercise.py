"""Gaussian processes: the basics

Fill in each function, then run `make test`.
Stuck? Run `make hint`.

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


def rbf_kernel_manual(
    X1: np.ndarray, X2: np.ndarray, lengthscale: float = 1.0, variance: float = 1.0
) -> np.ndarray:
    """Say how strongly each point of X1 covaries with each point of X2.

        k = variance * exp(-r^2 / (2 lengthscale^2)),  r = Euclidean distance

    X1 is (n1, d) and X2 is (n2, d).
    Return (n1, n2): entry [i, j] is k for X1[i] and X2[j].

    By hand: (0, 0) and (3, 4), lengthscale 4, variance 3, give 1.3735.
    Before you code: what is k for a point and itself? For two distant points?
    """
    # YOUR CODE HERE
    raise NotImplementedError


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
    # YOUR CODE HERE
    raise NotImplementedError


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
    # YOUR CODE HERE
    raise NotImplementedError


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
    # YOUR CODE HERE
    raise NotImplementedError
