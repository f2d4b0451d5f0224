"""Unit `inference`: what counts as right for each task, and its public examples."""

from collections.abc import Iterator

import numpy as np

from grader.checks.draws import Draws
from grader.checks.expect import Close, Expectation, Parts, within
from grader.checks.key import Example
from grader.marking.allowances import JITTER, SOLVER_RTOL, Reference
from grader.marking.inputs import grid, rows
from grader.paths import SOLUTIONS, pack_module
from grader.runner.kernels import Kernel, Polynomial, Smooth, Trend

# One task may be built on another, so jitter can reach a result by several routes.
JITTERS = 3 * JITTER

RBF, TALL = Smooth(), Smooth(0.8, 2.5)
SLOPED = Smooth(1.5, 2.0, 2.0) + Polynomial(0.5, 0.25)
TWO, HALF = rows(0, 1), rows(0.5)
LINE, OTHERS = rows(1.5, -1, 0.25), rows(2, -0.5, 0.75, -3)
PLANE, PROBES = rows((0, 1), (1.5, -0.5), (-1, 0.5)), rows((0.5, 2), (-1, -0.25))
REPEATED = rows(1, 0, 1, 1, -1, 1, 1)
Y2, Y3 = np.array([1.0, 2.0]), np.array([2.0, -1.0, 3.5])

COV2 = rows((2, 1), (1, 2))
COV3 = rows((4, -1.5, 1), (-1.5, 2, 0.5), (1, 0.5, 3))
COV4 = rows((3, 1, -1, 0.5), (1, 2, -0.25, 0.75), (-1, -0.25, 4, 1.5), (0.5, 0.75, 1.5, 2.5))
TWINS = rows((50, 49.996, 0.02), (49.996, 50, -0.02), (0.02, -0.02, 1))


def vector(*entries: float) -> np.ndarray:
    return np.array(entries, dtype=float)


def chain(n: int) -> np.ndarray:
    """A covariance in which each component follows its neighbours."""
    return 2 * 0.5 ** np.abs(np.subtract.outer(np.arange(n), np.arange(n)))


def mean_and_cov(
    exact: tuple[np.ndarray, np.ndarray], jittered: tuple[np.ndarray, np.ndarray], scale: float
) -> Parts:
    """A conditioned Gaussian. `scale` is the size of the values that went into its mean."""
    return Parts(
        {
            "mean": within(exact[0], jittered[0], rtol=SOLVER_RTOL, atol=1e-9 * scale),
            "cov": within(exact[1], jittered[1], rtol=1e-6, atol=JITTERS),
        }
    )


def expect_gaussian_logpdf(
    reference: Reference, z: np.ndarray, mean: np.ndarray, cov: np.ndarray
) -> Expectation:
    # Jitter moves the distance and the determinant opposite ways. Bound each, as they may cancel.
    jittered = cov + JITTER * np.eye(len(z))
    exact, peak = reference(z, mean, cov), reference(mean, mean, cov)
    of_peak = reference(mean, mean, jittered) - peak
    of_distance = reference(z, mean, jittered) - exact - of_peak
    return Close(exact, 3 * (abs(of_peak) + abs(of_distance)) + 1e-7 * (abs(exact) + 1))


def examples_gaussian_logpdf() -> Iterator[Example]:
    z3, mean3 = vector(2, -1, 0.5), vector(0.5, 1, -2)
    yield Example(
        "z = [1, 2], mean [0, 1], cov [[2, 1], [1, 2]]", (vector(1, 2), vector(0, 1), COV2)
    )
    yield Example("one component: z = 4, mean 1, variance 4", (vector(4), vector(1), rows(4)))
    yield Example(
        "2 independent components with variances 0.25 and 9",
        (vector(1, -2), vector(0, 0), rows((0.25, 0), (0, 9))),
    )
    yield Example("3 correlated components", (z3, mean3, COV3))
    yield Example("the same with z at the mean", (mean3.copy(), mean3, COV3))
    yield Example("the same z and mean with another cov", (z3, mean3, chain(3)))
    yield Example("3 correlated components with small variances", (z3 / 10, mean3 / 10, COV3 / 50))
    yield Example("4 correlated components", (vector(1, 0, -3, 2), vector(-1, 0.5, 0, 1), COV4))
    yield Example("two components that all but coincide", (z3 / 10, mean3 / 10, TWINS), "edge")
    yield Example("z so far out that the density underflows", (40 * z3, mean3, COV3), "edge")
    yield Example(
        "110 components of variance 0.001, so that det(cov) underflows",
        (np.full(110, 0.02), np.zeros(110), 0.001 * np.eye(110)),
        "edge",
    )
    yield Example("12 components", (np.ones(12), np.zeros(12), chain(12)), "technique")


def expect_condition_gaussian(
    reference: Reference, mean: np.ndarray, cov: np.ndarray, idx: np.ndarray, values: np.ndarray
) -> Expectation:
    exact, jittered = (
        reference(mean, cov + jitter * np.eye(len(cov)), idx, values) for jitter in (0, JITTER)
    )
    return mean_and_cov(exact, jittered, np.abs([*mean, *values]).max())


def examples_condition_gaussian() -> Iterator[Example]:
    mean3, mean4 = vector(0.5, 1, -2), vector(1, -2, 3, 0.5)
    yield Example(
        "mean [0, 1], cov [[2, 1], [1, 2]], component 0 seen to be 3",
        (vector(0, 1), COV2, np.array([0]), vector(3)),
    )
    yield Example("3 components, the middle one observed", (mean3, COV3, np.array([1]), vector(-2)))
    yield Example("3 components, 0 and 1 observed", (mean3, COV3, np.array([0, 1]), vector(2, -1)))
    yield Example("4 components, 2 and 3 observed", (mean4, COV4, np.array([2, 3]), vector(-1, 2)))
    yield Example(
        "4 components, 2 and 0 observed, in that order",
        (mean4, COV4, np.array([2, 0]), vector(-1, 2)),
    )
    yield Example("the same with other values", (mean4, COV4, np.array([2, 0]), vector(4, 0.5)))
    yield Example(
        "4 components, 3, 0 and 2 observed, in that order",
        (mean4, COV4, np.array([3, 0, 2]), vector(2, -1.5, 0)),
    )
    yield Example(
        "10 components, all but 1 and 8 observed",
        (np.arange(10.0), chain(10), np.array([0, 2, 3, 4, 5, 6, 7, 9]), np.ones(8)),
    )
    yield Example(
        "3 components with small variances",
        (mean3 / 10, COV3 / 400, np.array([2]), vector(-0.1)),
        "edge",
    )
    yield Example(
        "two observed components that all but coincide",
        (np.zeros(3), TWINS, np.array([0, 1]), vector(1, 1.1)),
        "edge",
    )
    yield Example(
        "12 components, 6 observed",
        (np.zeros(12), chain(12), np.arange(6), np.ones(6)),
        "technique",
    )


def expect_gp_posterior(
    reference: Reference,
    X: np.ndarray,
    y: np.ndarray,
    Xs: np.ndarray,
    k: Kernel,
    noise_var: float,
    mean_fn: Trend | None,
) -> Expectation:
    exact, jittered = (reference(X, y, Xs, k, noise_var + j, mean_fn) for j in (0, JITTER))
    return mean_and_cov(exact, jittered, np.abs(y).max())


def examples_gp_posterior() -> Iterator[Example]:
    axis = grid(-2, 3, 11)
    yield Example(
        "x = [0, 1], y = [1, 2], unit RBF, noise_var 0.01, test point 0.5",
        (TWO, Y2, HALF, RBF, 0.01),
    )
    yield Example(
        "x = [0, 1], y = [1, 2], unit RBF, noise_var 0.01, prior mean 1.5, test point 0.5",
        (TWO, Y2, HALF, RBF, 0.01, Trend(1.5)),
    )
    yield Example("3 points on a line, 4 test points, noise_var 0.3", (LINE, Y3, OTHERS, TALL, 0.3))
    yield Example(
        "the same with prior mean 2 - 0.5 x", (LINE, Y3, OTHERS, TALL, 0.3, Trend(2.0, -0.5))
    )
    yield Example(
        "the same with another kernel, and mean_fn=None", (LINE, Y3, OTHERS, SLOPED, 0.3, None)
    )
    yield Example(
        "3 points and 3 test points on a line, noise_var 2.5, prior mean x - 1",
        (LINE, Y3, OTHERS[1:], TALL, 2.5, Trend(-1.0, 1.0)),
    )
    yield Example(
        "3 points and 2 test points in the plane, noise_var 0.05, a sloping prior mean",
        (PLANE, Y3, PROBES, SLOPED, 0.05, Trend(1.0, 2.0)),
    )
    yield Example(
        "3 points on a line, tested at those points, noise_var 0.5",
        (LINE, Y3, LINE.copy(), TALL, 0.5),
    )
    yield Example(
        "3 points on a line, a grid of test points, noise_var 0.4, prior mean 1 + 0.5 x",
        (LINE, Y3, axis, TALL, 0.4, Trend(1.0, 0.5)),
        curve=axis[:, 0],
    )
    yield Example(
        "one training point in the plane", (PLANE[:1], vector(3), PROBES, SLOPED, 0.1), "edge"
    )
    yield Example(
        "a point observed 5 times with noise_var 0.0001",
        (REPEATED, np.arange(7.0), LINE - 0.5, TALL, 1e-4),
        "edge",
    )
    yield Example(
        "20 points, 24 test points",
        (grid(0, 3, 20), np.ones(20), grid(0, 2, 24), RBF, 0.1),
        "technique",
    )


def expect_sample_gp_posterior(
    reference: Reference,
    X: np.ndarray,
    y: np.ndarray,
    Xs: np.ndarray,
    k: Kernel,
    noise_var: float,
    n_samples: int,
    random_state: None,
) -> Expectation:
    """Jitter on Ky moves the mean by up to `JITTER |Ky^-1 y| / sqrt(noise_var)` deviations.

    Draws has no room for more than a tenth of a standard error. So ask for many draws only with
    `noise_var >= 0.1`, or with training points that lie well apart.
    """
    gp_posterior = pack_module(SOLUTIONS / "inference.py").gp_posterior
    mean, cov = gp_posterior(X, y, Xs, k, noise_var)
    return Draws(mean, cov, n_samples)


def examples_sample_gp_posterior() -> Iterator[Example]:
    near = rows(3, -1, 2.25, 0.75)
    yield Example(
        "x = [0, 1], y = [1, 2], unit RBF, noise_var 0.01, 2 test points, default n_samples",
        (TWO, Y2, rows(0.5, 2), RBF, 0.01),
    )
    yield Example(
        "x = [0, 1], y = [1, 2], unit RBF, noise_var 0.01, test point 0.5, 1500 draws",
        (TWO, Y2, HALF, RBF, 0.01, 1500),
    )
    yield Example(
        "3 points on a line, 4 test points, noise_var 0.3, 2000 draws",
        (LINE, Y3, near, Smooth(1.5, 6.0), 0.3, 2000),
        curve=near[:, 0],
    )
    yield Example(
        "3 points in the plane, tested at those points, noise_var 4, 1000 draws",
        (PLANE, 3 * Y3, PLANE.copy(), SLOPED, 4.0, 1000),
    )
    yield Example(
        "the same with other targets, noise_var 0.1, 3 draws",
        (PLANE, -2 * Y3, PLANE.copy(), SLOPED, 0.1, 3),
    )
    yield Example(
        "3 points and 2 test points in the plane, 1 draw", (PLANE, Y3, PROBES, SLOPED, 0.2, 1)
    )
    yield Example(
        "repeated test points, 200 draws", (LINE, Y3, rows(1, 3, 1, 1, 3), TALL, 0.2, 200), "edge"
    )
    yield Example(
        "a dense grid of 30 test points, 20 draws",
        (LINE, Y3, grid(0, 2, 30), TALL, 0.2, 20),
        "edge",
    )
    yield Example(
        "30 test points far apart, 10 draws", (LINE, Y3, grid(0, 58, 30), TALL, 0.2, 10), "edge"
    )
    yield Example(
        "20 points, 24 test points, 2 draws",
        (grid(0, 30, 20), np.ones(20), grid(0, 31, 24), RBF, 0.1, 2),
        "technique",
    )


def expect_weight_space_predict(
    reference: Reference,
    Phi: np.ndarray,
    y: np.ndarray,
    Phis: np.ndarray,
    prior_cov: np.ndarray,
    noise_var: float,
) -> Expectation:
    jitter = JITTER * np.eye(len(prior_cov))
    # A is no covariance, but it is what gets factorised, as it stands or times noise_var.
    stiffer = np.linalg.inv(np.linalg.inv(prior_cov) + jitter / min(noise_var, 1))
    mean, var = reference(Phi, y, Phis, prior_cov, noise_var)
    means, variances = zip(
        reference(Phi, y, Phis, prior_cov + jitter, noise_var),
        reference(Phi, y, Phis, prior_cov, noise_var + JITTER),
        reference(Phi, y, Phis, stiffer, noise_var),
        strict=True,
    )
    # Entry by entry, so that a floor under the small variances cannot hide behind the large ones.
    drift = np.abs(np.array(variances) - var).sum(axis=0)
    on_results = JITTERS * (1 + (Phis**2).sum(axis=1))  # on the covariance of f, or of w
    return Parts(
        {
            "mean": within(mean, *means, rtol=SOLVER_RTOL, atol=1e-9 * np.abs(y).max()),
            "var": Close(var, 3 * drift + on_results + SOLVER_RTOL * var),
        }
    )


def examples_weight_space_predict() -> Iterator[Example]:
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
        "the same with prior variances 4 and 0.25", (*straight, rows((4, 0), (0, 0.25)), 0.3)
    )
    yield Example("the same with prior_cov [[2, 1], [1, 2]]", (*straight, COV2, 0.3))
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
        "features 1 and x, 12 points, 40 test points",
        (powers(grid(0, 3, 12), 2), np.ones(12), powers(grid(0, 2, 40), 2), COV2, 0.1),
        "technique",
    )
