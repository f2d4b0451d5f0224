"""Unit `fitting`: what counts as right for each task, and its public examples."""

from collections.abc import Iterator

import numpy as np

from grader.checks.expect import Close, Expectation, Parts, within
from grader.checks.key import Example
from grader.marking.allowances import JITTER, Reference
from grader.marking.inputs import grid, rows
from grader.runner.kernels import Kernel, Polynomial, Smooth

SCALE_RTOL = 1e-5  # covers 1e-8 added to the smallest graded deviation, 1e-3
GRADIENT_RTOL = 1e-3  # of the largest entry, as the docstring promises
FORWARD_STEP = 2e-4  # the drift that this allows covers one-sided differences with steps to 1e-3

NAMES = ("lengthscale", "variance", "noise_var")
BOUNDS = np.array([1e-4, 1e4])
BOUND_RTOL = 1e-3  # the log of a bound may be written out to a few decimals
SHORTFALL = 0.1  # of a fit's log marginal likelihood below the best
BOX_NODES = 31  # along each axis of the grid that finds the fits within SHORTFALL

RBF, TALL = Smooth(), Smooth(0.8, 2.5)
SLOPED = Smooth(1.5, 2.0, 2.0) + Polynomial(0.5, 0.25)
LINE, THREE_TARGETS = rows(1.5, -1, 0.25), np.array([2.0, -1.0, 3.5])
SQUARE, PLANE = rows((0, 1), (1.5, -0.5)), rows((0, 1), (1.5, -0.5), (-1, 0.5))
SPACE = rows((0, 1, 2), (1, -1, 0.5), (-0.5, 0, 1), (1, 1, 1))
REPEATED = rows(1, 0, 1, 1, -1, 1, 1)


def expect_standardize(reference: Reference, X: np.ndarray) -> Expectation:
    Z, mean, scale = reference(X)
    Z[np.abs(Z) < 1e-12] = 0.0  # so that no message says it expected 1e-17
    # The mean square less the squared mean is a right method too, and loses digits far from 0.
    rtol = SCALE_RTOL + 10 * np.finfo(float).eps * (mean / scale) ** 2
    return Parts(
        {
            "Z": Close(Z, rtol * np.abs(Z) + 1e-9),
            "mean": Close(mean, 1e-10 * np.abs(X).max(axis=0)),
            "scale": Close(scale, rtol * scale),
        }
    )


def examples_standardize() -> Iterator[Example]:
    yield Example("the column [1, 5]", (rows(1, 5),))
    yield Example("the column [7, -2, 0, 1, 9]", (rows(7, -2, 0, 1, 9),))
    yield Example("rows (1, 10), (2, 40), (6, 20)", (rows((1, 10), (2, 40), (6, 20)),))
    yield Example("rows (0, 3), (1, -4), (0.5, 9)", (rows((0, 3), (1, -4), (0.5, 9)),))
    yield Example("rows (1, 10), (4, 2)", (rows((1, 10), (4, 2)),))
    yield Example("rows (1, -3, 20), (2, 5, 50)", (rows((1, -3, 20), (2, 5, 50)),))
    yield Example("a column of 4s beside another", (rows((4, 1), (4, 2), (4, 6)),), "edge")
    yield Example("a column of 0.1s beside another", (rows((1, 0.1), (2, 0.1), (6, 0.1)),), "edge")
    yield Example("one point in three dimensions", (rows((2, -3, 0)),), "edge")
    yield Example("the column [1000001, 1000005]", (1e6 + rows(1, 5),), "edge")
    yield Example(
        "one column in thousandths, one in millions",
        (rows((0.001, 2e6), (0.002, 9e6), (0.004, 3e6)),),
        "edge",
    )


def expect_log_marginal_likelihood(
    reference: Reference, X: np.ndarray, y: np.ndarray, k: Kernel, noise_var: float
) -> Expectation:
    exact, jittered, exact_at_0, jittered_at_0 = (
        reference(X, targets, k, noise_var + jitter)
        for targets in (y, 0 * y)
        for jitter in (0, JITTER)
    )
    # A jitter moves the two terms in opposite directions, and may have reached only one of them.
    complexity = jittered_at_0 - exact_at_0
    return within(exact, exact + complexity, jittered - complexity, atol=1e-6)


def examples_log_marginal_likelihood() -> Iterator[Example]:
    y2, y3 = np.array([1.0, 2.0]), THREE_TARGETS
    yield Example("x = [0, 1], y = [1, 2], unit RBF, noise_var 0.01", (rows(0, 1), y2, RBF, 0.01))
    yield Example("3 points on a line, noise_var 0.3", (LINE, y3, TALL, 0.3))
    yield Example("the same with other targets", (LINE, 1 - 2 * y3, TALL, 0.3))
    yield Example("the same with another kernel", (LINE, 1 - 2 * y3, SLOPED, 0.3))
    yield Example("2 points in the plane, noise_var 2.5", (SQUARE, y2, SLOPED, 2.5))
    yield Example("4 points in three dimensions", (SPACE, np.arange(4.0), SLOPED, 0.05))
    yield Example(
        "3 small targets, a faint kernel, noise_var 0.0001",
        (LINE, y3 / 1000, Smooth(3.0, 0.001), 1e-4),
    )
    yield Example("one point in three dimensions", (SPACE[:1], y3[:1], SLOPED, 0.1), "edge")
    yield Example("repeated points", (REPEATED, np.arange(7.0), TALL, 0.2), "edge")
    yield Example(
        "200 points with noise_var 0.0001, where det(Ky) is 1e-764",
        (grid(0, 199, 200), np.ones(200), Smooth(100.0), 1e-4),
        "edge",
    )
    yield Example("30 points", (grid(0, 3, 30), np.ones(30), RBF, 0.1), "technique")


def expect_log_marginal_likelihood_grad(
    reference: Reference, X: np.ndarray, y: np.ndarray, log_params: np.ndarray
) -> Expectation:
    jitter_share = JITTER / np.exp(log_params[2])
    jittered = reference(X, y, log_params + np.log1p([0, 0, jitter_share]))
    stepped = [
        reference(X, y, log_params + step)[i] for i, step in enumerate(FORWARD_STEP * np.eye(3))
    ]
    # The share is also what the last entry gains if the jitter is counted as noise.
    rtol = GRADIENT_RTOL + jitter_share
    return within(reference(X, y, log_params), jittered, stepped, rtol=rtol)


def examples_log_marginal_likelihood_grad() -> Iterator[Example]:
    def example(data: str, X: np.ndarray, y: np.ndarray, *params: float) -> tuple[str, tuple]:
        return f"{data}, log_params = log({list(params)})", (X, y, np.log(params))

    y2, y3 = np.array([1.0, 2.0]), THREE_TARGETS
    yield Example(*example("x = [0, 1], y = [1, 2]", rows(0, 1), y2, 2, 3, 0.5))
    yield Example(*example("3 points on a line", LINE, y3, 1.5, 4, 0.3))
    yield Example(*example("the same with other targets", LINE, 1 - 2 * y3, 1.5, 4, 0.3))
    yield Example(*example("3 points on a line", LINE, y3, 0.7, 0.4, 2.5))
    yield Example(*example("2 points in the plane", SQUARE, y2, 2.5, 0.6, 0.2))
    yield Example(*example("3 points in the plane", PLANE, y3, 1.8, 2.5, 0.05))
    yield Example(*example("4 points in three dimensions", SPACE, np.arange(4.0), 3, 6, 0.4))
    yield Example(*example("3 small targets", LINE, y3 / 50, 2, 0.002, 0.0005))
    yield Example(*example("one point with y = 4", rows(0), np.array([4.0]), 2, 3, 1), "edge")
    yield Example(*example("repeated points", REPEATED, np.arange(7.0), 0.8, 2, 0.2), "edge")
    yield Example(*example("3 distant points", LINE * 1000, y3, 1500, 4, 0.3), "edge")
    yield Example(*example("30 points", grid(0, 3, 30), np.ones(30), 2, 3, 0.5), "technique")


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


def expect_fit_hyperparameters(
    reference: Reference, X: np.ndarray, y: np.ndarray, starts: np.ndarray
) -> Expectation:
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


def examples_fit_hyperparameters() -> Iterator[Example]:
    # Each has an optimum that follows the ripple, and one that takes it for noise on a slope.
    x = grid(0, 9, 10)
    ripple = np.array([0, 1.5, 3, 3.5, 3, 3, 5, 6, 6, 5])
    slope = np.array([0.5, 2.5, 2.5, 3, 2.5, 4.5, 6, 5, 5, 6.5])
    toss_up = np.array([2, 1.5, 1, 3, 4.5, 5, 4, 4.5, 6, 7])
    # The units and starts are ones from which even Powell's method, which leaps, finds the best.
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
        (x / 4, ripple / 40, np.log([(0.45, 0.007, 1.001e-4)])),
        "edge",
    )
    yield Example(
        "10 points very close together", (x / 4000, ripple, np.log([(4e-4, 10, 0.04)])), "edge"
    )
    yield Example(
        "10 distant points, for which lengthscale ends on its upper bound",
        (x * 1500, slope, np.log([(9999, 15, 1.5)])),
        "edge",
    )
