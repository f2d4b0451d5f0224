"""Choosing and combining kernels

Fill in each function, then run `make test UNIT=kernels`.
Stuck? Run `make hint UNIT=kernels`.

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


def matern_kernel(
    X1: np.ndarray,
    X2: np.ndarray,
    lengthscale: float = 1.0,
    variance: float = 1.0,
    nu: float = 2.5,
) -> np.ndarray:
    """Give the covariances of a function that is only so smooth.

        s = sqrt(2 nu) r / lengthscale,  r = Euclidean distance

        nu = 0.5:  k = variance * exp(-s)                     continuous
        nu = 1.5:  k = variance * exp(-s) (1 + s)             has a slope
        nu = 2.5:  k = variance * exp(-s) (1 + s + s^2 / 3)   has a curvature

    nu is one of these three. There must be no NaN where points coincide, or
    nearly do. Rounding can take |x|^2 + |y|^2 - 2 x.y below 0 there, so if you
    use that expansion, clip it at 0.

    X1 is (n1, d) and X2 is (n2, d).
    Return (n1, n2): entry [i, j] is k for X1[i] and X2[j].

    By hand: (0, 0) and (3, 4), lengthscale 5, variance 2, give 0.7358, 0.9667
    and 1.0480 for the three values of nu.
    Before you code: which of the three has a corner at r = 0?
    """
    # YOUR CODE HERE
    raise NotImplementedError


def periodic_kernel(
    X1: np.ndarray,
    X2: np.ndarray,
    lengthscale: float = 1.0,
    variance: float = 1.0,
    period: float = 1.0,
) -> np.ndarray:
    """Give the covariances of a function that repeats itself exactly.

        k = variance * exp(-2 sin^2(pi r / period) / lengthscale^2)

    r is the distance between two points on a line. The lengthscale has no unit
    here: the smaller it is, the more detail fits into one period.
    There must be no NaN where points coincide, or nearly do.

    X1 is (n1, 1) and X2 is (n2, 1): in this task d is always 1.
    Return (n1, n2): entry [i, j] is k for X1[i] and X2[j].

    By hand: 0 and 1, lengthscale 0.5, variance 3, period 4, give 0.05495.
    Before you code: at which distances is k largest? Does it ever reach 0?
    """
    # YOUR CODE HERE
    raise NotImplementedError


def ard_rbf_kernel(
    X1: np.ndarray, X2: np.ndarray, lengthscales: np.ndarray, variance: float = 1.0
) -> np.ndarray:
    """Give the RBF kernel with a lengthscale of its own for each input.

        k = variance * exp(-q / 2)
        q = the sum over the columns c of (x[c] - y[c])^2 / lengthscales[c]^2

    x and y are two points. ARD stands for automatic relevance determination:
    once fitted, the lengthscales show which inputs matter.

    X1 is (n1, d), X2 is (n2, d) and lengthscales is (d,), all of them positive.
    Return (n1, n2): entry [i, j] is k for X1[i] and X2[j].

    By hand: (0, 0) and (3, 4), lengthscales (3, 2), variance 3, give 0.2463.
    Before you code: what becomes of an input whose lengthscale is enormous?
    """
    # YOUR CODE HERE
    raise NotImplementedError


def combine_kernels(X1: np.ndarray, X2: np.ndarray, terms: list[list[Kernel]]) -> np.ndarray:
    """Evaluate a kernel that is a sum of products of other kernels.

        terms = [[a], [b, c]]  means  k(x, y) = a(x, y) + b(x, y) * c(x, y)

    Each inner list is one product, taken element by element, and the products
    are added. There can be any number of terms and of factors, but no list is
    empty. A kernel that is listed twice counts twice. Kernels are functions:
    all that you can rely on is calling one with two point sets.

    X1 is (n1, d) and X2 is (n2, d).
    Return (n1, n2): entry [i, j] is k for X1[i] and X2[j].

    By hand: where a, b and c are 2, 3 and 4, [[a], [b, c]] gives 14.
    Before you code: what do [[a, b]] and [[a], [b]] give there?
    """
    # YOUR CODE HERE
    raise NotImplementedError


def stable_cholesky(K: np.ndarray) -> tuple[np.ndarray, float]:
    """Factorise a covariance matrix with as little jitter as will do.

        L L^T = K + jitter * I

    Use the first jitter on this ladder for which a Cholesky factor exists:

        0, 1e-10, 1e-9, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4

    Each try starts from the original K, and the ladder is the same however
    large or small K's entries are. If no rung works, K is not a covariance
    matrix that rounding has spoilt: raise numpy.linalg.LinAlgError.

    K is (n, n) and symmetric. Return (L, jitter). L is (n, n) and lower
    triangular, with a positive diagonal and zeros above it. jitter is a float,
    compared to a relative 1e-6. Add no other jitter than the one you return.
    Where rounding decides between two rungs, either passes.

    By hand: [[4, 2], [2, 10]] gives L = [[2, 0], [1, 3]] and jitter 0. With
    1 on the diagonal and 1.00000003 off it, a 2 x 2 matrix needs jitter 1e-7.
    Before you code: what does adding jitter * I do to the eigenvalues of K?
    """
    # YOUR CODE HERE
    raise NotImplementedError
