"""The reference, what counts as right, and the public examples."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from grader.authoring import (
    SOLVER_RTOL,
    Close,
    Example,
    Expectation,
    Parts,
    Reference,
    allowed_jitter,
    grid,
    rows,
    within,
)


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
    ### BEGIN SOLUTION
    # Write w = R u with u ~ N(0, I). In terms of u, the prior needs no inverse.
    R = cholesky(prior_cov, lower=True)  # (p, p)
    train, test = Phi_train @ R, Phi_test @ R  # (N, p) and (M, p)
    L = cholesky(train.T @ train / noise_var + np.eye(len(R)), lower=True)  # of u's precision
    V = solve_triangular(L, test.T, lower=True)  # (p, M)
    evidence = solve_triangular(L, train.T @ y_train / noise_var, lower=True)  # (p,)
    return V.T @ evidence, (V**2).sum(axis=0)
    ### END SOLUTION


JITTERS = 3  # one task may be built on another, so jitter can reach a result by several routes
LINE = rows(1.5, -1, 0.25)
OTHERS = rows(2, -0.5, 0.75, -3)
Y2 = np.array([1.0, 2.0])
Y3 = np.array([2.0, -1.0, 3.5])
COV2 = rows((2, 1), (1, 2))
COV3 = rows((4, -1.5, 1), (-1.5, 2, 0.5), (1, 0.5, 3))
COV4 = rows((3, 1, -1, 0.5), (1, 2, -0.25, 0.75), (-1, -0.25, 4, 1.5), (0.5, 0.75, 1.5, 2.5))


def vector(*entries: float) -> np.ndarray:
    return np.array(entries, dtype=float)


def expect(
    reference: Reference,
    Phi: np.ndarray,
    y: np.ndarray,
    Phis: np.ndarray,
    prior_cov: np.ndarray,
    noise_var: float,
) -> Expectation:
    jitter = allowed_jitter() * np.eye(len(prior_cov))
    # A is no covariance, but it is what gets factorised, as it stands or times noise_var.
    stiffer = np.linalg.inv(np.linalg.inv(prior_cov) + jitter / min(noise_var, 1))
    mean, var = reference(Phi, y, Phis, prior_cov, noise_var)
    means, variances = zip(
        reference(Phi, y, Phis, prior_cov + jitter, noise_var),
        reference(Phi, y, Phis, prior_cov, noise_var + allowed_jitter()),
        reference(Phi, y, Phis, stiffer, noise_var),
        strict=True,
    )
    # Entry by entry, so that a floor under the small variances cannot hide behind the large ones.
    drift = np.abs(np.array(variances) - var).sum(axis=0)
    on_results = (
        JITTERS * allowed_jitter() * (1 + (Phis**2).sum(axis=1))
    )  # on the covariance of f, or of w
    return Parts(
        {
            "mean": within(mean, *means, rtol=SOLVER_RTOL, atol=1e-9 * np.abs(y).max()),
            "var": Close(var, 3 * drift + on_results + SOLVER_RTOL * var),
        }
    )


def examples() -> Iterator[Example]:
    def powers(X: np.ndarray, p: int) -> np.ndarray:
        return X ** np.arange(p)

    axis = grid(-3, 4, 15)
    straight = powers(LINE, 2), Y3, powers(OTHERS, 2)
    yield Example(
        "Phi_train [[1], [2]], y = [1, 3], Phi_test [[3]], prior_cov [[0.5]], noise_var 0.5",
        (rows(1, 2), vector(1, 3), rows(3), rows(0.5), 0.5),
    )
    yield Example(
        "features 1 and x, 3 points, 4 test points, prior_cov I, noise_var 0.3",
        (*straight, np.eye(2), 0.3),
    )
    yield Example(
        "features 1 and x with prior variances 4 and 0.25",
        (*straight, rows((4, 0), (0, 0.25)), 0.3),
    )
    yield Example("features 1 and x with prior_cov [[2, 1], [1, 2]]", (*straight, COV2, 0.3))
    yield Example(
        "3 features, 3 points and 3 test points, noise_var 2.5",
        (powers(LINE, 3), Y3, powers(OTHERS[:3], 3), COV3, 2.5),
    )
    yield Example(
        "4 features but only 2 points, 3 test points, noise_var 0.05",
        (powers(LINE[:2], 4), Y2, powers(LINE - 0.5, 4), COV4, 0.05),
    )
    yield Example(
        "features 1 and x, 3 points, a grid of test points, noise_var 0.8",
        (powers(LINE, 2), Y3, powers(axis, 2), COV2 / 4, 0.8),
        curve=axis[:, 0],
    )
    yield Example(
        "one feature that is 0 or tiny at the test points",
        (LINE, Y3, rows(0, 0.01, 2), rows(2), 0.1),
        "edge",
    )
    yield Example(
        "features 1 and x, prior variances of 0.002, noise_var 0.0002",
        (*straight, 0.002 * np.eye(2), 2e-4),
        "edge",
    )
    yield Example(
        "features 1 and x, prior variances of 0.002, noise_var 1.5",
        (*straight, 0.002 * np.eye(2), 1.5),
        "edge",
    )
    yield Example(
        "features 1 and x, 12 points, 40 test points",
        (powers(grid(0, 3, 12), 2), np.ones(12), powers(grid(0, 2, 40), 2), COV2, 0.1),
        "technique",
    )
