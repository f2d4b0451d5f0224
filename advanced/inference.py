"""Inference: where the formulas come from

Fill in each function, then run `make test UNIT=inference`.
Stuck? Run `make hint UNIT=inference`.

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
Mean = Callable[[np.ndarray], np.ndarray]


def gaussian_logpdf(z: np.ndarray, mean: np.ndarray, cov: np.ndarray) -> float:
    """Say how plausible the vector z is under N(mean, cov), on a log scale.

        log p = -(r^T cov^-1 r + log det(cov) + n log(2 pi)) / 2,  r = z - mean

    z and mean are (n,), and cov is (n, n) and positive definite. Logarithms are
    natural. Return one number, not an array that holds one.

    The result must be finite and right also where det(cov), its square root or
    the density itself is too small for a float. A few hundred small variances
    are enough for that.

    By hand: z = [1, 2], mean = [0, 1] and cov = [[2, 1], [1, 2]] give -2.7205.
    Before you code: can a log density be positive?
    """
    # YOUR CODE HERE
    raise NotImplementedError


def condition_gaussian(
    mean: np.ndarray, cov: np.ndarray, observed_idx: np.ndarray, observed_values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Having seen some components of z ~ N(mean, cov), describe the others.

    With o for the observed components and u for the unobserved ones:

        new mean = mean_u + cov_uo cov_oo^-1 (observed_values - mean_o)
        new cov  = cov_uu - cov_uo cov_oo^-1 cov_ou

    mean is (n,), and cov is (n, n) and positive definite. observed_idx is an
    integer array of k distinct indices from 0 to n - 1, in any order, with
    0 < k < n. observed_values[i] is the exact value of z[observed_idx[i]].

    Return (new mean, new cov), of shapes (n - k,) and (n - k, n - k), with the
    unobserved components in ascending order of index.

    By hand: mean = [0, 1] and cov = [[2, 1], [1, 2]], with component 0 seen to
    be 3, give ([2.5], [[1.5]]).
    Before you code: which of the two results depends on the values seen?
    """
    # YOUR CODE HERE
    raise NotImplementedError


def gp_posterior(
    X_train: np.ndarray,
    y_train: np.ndarray,
    X_test: np.ndarray,
    kernel_fn: Kernel,
    noise_var: float,
    mean_fn: Mean | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Give the joint distribution of the latent function at the test points.

        mean = m(X_test) + Ks Ky^-1 (y - m(X_train))
        cov  = Kss - Ks Ky^-1 Ks^T

    Ky is the (N, N) kernel between the training points, with noise_var added on
    its diagonal. Ks is the (M, N) kernel between test and training points, and
    Kss the (M, M) kernel between the test points. cov describes the function,
    not new observations of it. Points may be unsorted or repeated.

    m is the prior mean: mean_fn(X) takes a set of points and returns (len(X),).
    If mean_fn is None, the prior mean is zero.

    X_train is (N, d), y_train is (N,) and X_test is (M, d).
    Return (mean, cov), of shapes (M,) and (M, M).

    By hand: x = [0, 1], y = [1, 2], an RBF kernel with lengthscale and variance
    1, and noise_var 0.01, give ([1.6378], [[0.03645]]) at x = 0.5. A prior mean
    of 1.5 everywhere makes that ([1.5], [[0.03645]]).
    Before you code: what should the two results be, far from all the data?
    """
    # YOUR CODE HERE
    raise NotImplementedError


def sample_gp_posterior(
    X_train: np.ndarray,
    y_train: np.ndarray,
    X_test: np.ndarray,
    kernel_fn: Kernel,
    noise_var: float,
    n_samples: int = 3,
    random_state: int | None = None,
) -> np.ndarray:
    """Draw whole functions that fit the data, each evaluated at the test points.

        f ~ N(mean, cov),  mean = Ks Ky^-1 y,  cov = Kss - Ks Ky^-1 Ks^T

    Ky is the (N, N) kernel between the training points, with noise_var added on
    its diagonal. Ks is the (M, N) kernel between test and training points, and
    Kss the (M, M) kernel between the test points. The prior mean is zero.

    These are joint draws of the latent function, with no observation noise on
    them. It must work on dense grids and repeated points, where cov is singular
    to machine precision.

    X_train is (N, d), y_train is (N,) and X_test is (M, d).
    Return (n_samples, M): one draw per row, the rows independent.

    You are graded on the distribution of a few thousand draws (mean, covariance,
    independence, Gaussian shape), never on particular numbers, so any generator
    will do. It is good practice to make the same random_state give the same draws.

    By hand: x = [0, 1], y = [1, 2], an RBF kernel with lengthscale and variance
    1, and noise_var 0.01, give draws at x = 0.5 that average 1.6378 and have
    standard deviation 0.1909.
    Before you code: should every draw pass through the training targets?
    """
    # YOUR CODE HERE
    raise NotImplementedError


def weight_space_predict(
    Phi_train: np.ndarray,
    y_train: np.ndarray,
    Phi_test: np.ndarray,
    prior_cov: np.ndarray,
    noise_var: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Predict with Bayesian linear regression: f = Phi w, w ~ N(0, prior_cov).

    Each row of a Phi holds the p features of one point; use them as they are.
    y_train is Phi_train w plus independent noise of variance noise_var. For a
    test point with features phi:

        A    = Phi_train^T Phi_train / noise_var + prior_cov^-1
        mean = phi^T A^-1 Phi_train^T y / noise_var
        var  = phi^T A^-1 phi

    var is that of the latent function, not of a new observation.

    Phi_train is (N, p), y_train is (N,) and Phi_test is (M, p). p may exceed N,
    and features may be redundant. prior_cov is (p, p) and positive definite,
    but need not be diagonal. Return (mean, var), each of shape (M,).

    By hand: Phi_train = [[1], [2]], y = [1, 3], Phi_test = [[3]], prior_cov =
    [[0.5]] and noise_var 0.5 give A = [[12]], and so ([3.5], [0.75]).
    Before you code: what is var at a point whose features are all 0?
    """
    # YOUR CODE HERE
    raise NotImplementedError
