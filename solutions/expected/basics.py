"""Unit `basics`: what counts as right for each task, and its public examples."""

from collections.abc import Iterator

import numpy as np

from grader.checks.draws import Draws
from grader.checks.expect import Close, Expectation, within
from grader.checks.key import Example
from grader.marking.allowances import JITTER, SOLVER_RTOL, Reference, kernel_matrix
from grader.marking.inputs import factor, grid, rows
from grader.runner.kernels import Kernel, Polynomial, Smooth

REDUNDANT = {"gp_predict_variance": ["X_train", "kernel_fn", "L", "noise_var"]}  # they must agree

RBF, TALL = Smooth(), Smooth(0.8, 2.5)
SLOPED = Smooth(1.5, 2.0, 2.0) + Polynomial(0.5, 0.25)
TWO, HALF = rows(0, 1), rows(0.5)
LINE, OTHERS = rows(1.5, -1, 0.25), rows(2, -0.5, 0.75, -3)
PLANE, PROBES = rows((0, 1), (1.5, -0.5), (-1, 0.5)), rows((0.5, 2), (-1, -0.25))
SQUARE, MIRROR = rows((0, 1), (1.5, -0.5)), rows((0.5, 1.25), (1, -1))
SPACE = rows((0, 1, 2), (1, -1, 0.5), (-0.5, 0, 1), (1, 1, 1))
REPEATED = rows(1, 0, 1, 1, -1, 1, 1)
AXIS = grid(-3, 4, 29)


def expect_rbf_kernel_manual(
    reference: Reference, X1: np.ndarray, X2: np.ndarray, lengthscale: float, variance: float
) -> Expectation:
    return kernel_matrix(reference(X1, X2, lengthscale, variance))


def examples_rbf_kernel_manual() -> Iterator[Example]:
    yield Example("the points 0 and 1, default parameters", (rows(0), rows(1)))
    yield Example(
        "(0, 0) and (3, 4), lengthscale 4, variance 3", (rows((0, 0)), rows((3, 4)), 4.0, 3.0)
    )
    yield Example("3 and 4 points on a line, default parameters", (LINE, OTHERS))
    yield Example(
        "3 and 4 points on a line, lengthscale 1.7, variance 0.4", (LINE, OTHERS, 1.7, 0.4)
    )
    yield Example(
        "2 and 2 points in the plane, lengthscale 1.5, variance 2.5", (SQUARE, MIRROR, 1.5, 2.5)
    )
    yield Example("those sets swapped, lengthscale 1.5, variance 2.5", (MIRROR, SQUARE, 1.5, 2.5))
    yield Example("3 and 2 points in the plane, lengthscale 0.7", (PLANE, PROBES, 0.7))
    yield Example(
        "3 points on a line against a copy, lengthscale 2, variance 3",
        (LINE, LINE.copy(), 2.0, 3.0),
    )
    yield Example(
        "4 points and 1 in three dimensions, lengthscale 3, variance 6",
        (SPACE, rows((1, 0, -1)), 3.0, 6.0),
    )
    yield Example(
        "0 against a grid, lengthscale 0.8, variance 2", (rows(0), AXIS, 0.8, 2.0), curve=AXIS[:, 0]
    )
    yield Example(
        "one array as both X1 and X2, with repeated points", (REPEATED, REPEATED, 0.5, 2.0), "edge"
    )
    yield Example(
        "points far from the origin, lengthscale 0.7, variance 50",
        (LINE + 60.1, OTHERS + 60.3, 0.7, 50.0),
        "edge",
    )
    yield Example(
        "tiny distances, lengthscale 0.0001, variance 0.001",
        (LINE / 1e4, OTHERS / 1e4, 1e-4, 1e-3),
        "edge",
    )
    yield Example("long distances, lengthscale 500", (LINE * 700, OTHERS * 700, 500.0), "edge")
    yield Example("30 and 24 points", (grid(0, 3, 30), grid(0, 2, 24)), "technique")


def expect_gp_predict_mean(
    reference: Reference, X: np.ndarray, y: np.ndarray, Xs: np.ndarray, k: Kernel, noise_var: float
) -> Expectation:
    exact, jittered = (reference(X, y, Xs, k, noise_var + jitter) for jitter in (0, JITTER))
    return within(exact, jittered, rtol=SOLVER_RTOL, atol=1e-9 * np.abs(y).max())


def examples_gp_predict_mean() -> Iterator[Example]:
    y2, y3 = np.array([1.0, 2.0]), np.array([2.0, -1.0, 3.5])
    yield Example(
        "x = [0, 1], y = [1, 2], unit RBF, noise_var 0.01, test point 0.5",
        (TWO, y2, HALF, RBF, 0.01),
    )
    yield Example("3 points on a line, 4 test points, noise_var 0.3", (LINE, y3, OTHERS, TALL, 0.3))
    yield Example("the same with other targets", (LINE, 1 - 2 * y3, OTHERS, TALL, 0.3))
    yield Example("the same with another kernel", (LINE, 1 - 2 * y3, OTHERS, SLOPED, 0.3))
    yield Example(
        "3 points and 3 test points on a line, noise_var 2.5", (LINE, y3, OTHERS[:3], TALL, 2.5)
    )
    yield Example(
        "2 points and 2 test points in the plane, noise_var 0.2", (SQUARE, y2, MIRROR, SLOPED, 0.2)
    )
    yield Example(
        "3 points and 2 test points in the plane, noise_var 0.05", (PLANE, y3, PROBES, SLOPED, 0.05)
    )
    yield Example(
        "3 points on a line, tested at those points, noise_var 0.5",
        (LINE, y3, LINE.copy(), TALL, 0.5),
    )
    yield Example("3 points on a line, default noise_var", (LINE, y3, OTHERS, Smooth(0.8, 0.01)))
    yield Example(
        "3 points on a line, a grid of test points, noise_var 0.4",
        (LINE, y3, AXIS, TALL, 0.4),
        curve=AXIS[:, 0],
    )
    yield Example(
        "one training point in three dimensions",
        (SPACE[:1], np.array([3.0]), SPACE, SLOPED, 0.1),
        "edge",
    )
    yield Example("repeated training points", (REPEATED, np.arange(7.0), OTHERS, TALL, 0.2), "edge")
    yield Example(
        "nearly equal training points, noise_var 0.0002",
        (rows(0, 0.01, 1), y3, OTHERS, TALL, 2e-4),
        "edge",
    )
    yield Example(
        "45 points, noise_var 0.01",
        (grid(0, 22, 45), np.arange(45.0) % 7, HALF, TALL, 0.01),
        "edge",
    )
    yield Example("targets near 0.0001", (LINE, y3 / 1e4, OTHERS, SLOPED, 0.1), "edge")
    yield Example("targets near 10,000", (LINE, y3 * 1e4, OTHERS, TALL, 0.1), "edge")
    yield Example(
        "12 points, 40 test points",
        (grid(0, 3, 12), np.ones(12), grid(0, 2, 40), RBF, 0.1),
        "technique",
    )


def expect_gp_predict_variance(
    reference: Reference, X: np.ndarray, Xs: np.ndarray, k: Kernel, L: np.ndarray, noise_var: float
) -> Expectation:
    exact = reference(X, Xs, k, L, noise_var)
    jittered = reference(X, Xs, k, factor(X, k, noise_var + JITTER), noise_var)
    # Entry by entry, so that a floor under the small variances cannot hide behind the large ones.
    return Close(exact, 3 * np.abs(jittered - exact) + 2 * JITTER + 1e-6 * exact)


def examples_gp_predict_variance() -> Iterator[Example]:
    def call(X: np.ndarray, Xs: np.ndarray, k: Kernel, noise_var: float) -> tuple[object, ...]:
        return X, Xs, k, factor(X, k, noise_var), noise_var

    yield Example(
        "x = [0, 1], unit RBF, noise_var 0.01, test point 0.5", call(TWO, HALF, RBF, 0.01)
    )
    yield Example("3 points on a line, 4 test points, noise_var 0.3", call(LINE, OTHERS, TALL, 0.3))
    yield Example("the same with a kernel whose k(x, x) varies", call(LINE, OTHERS, SLOPED, 0.3))
    yield Example("the same with other test points", call(LINE, OTHERS - 0.5, SLOPED, 0.3))
    yield Example(
        "3 points and 3 test points on a line, noise_var 2.5", call(LINE, OTHERS[:3], SLOPED, 2.5)
    )
    yield Example(
        "2 points and 2 test points in the plane, noise_var 0.2", call(SQUARE, MIRROR, SLOPED, 0.2)
    )
    yield Example(
        "3 points and 2 test points in the plane, noise_var 0.05", call(PLANE, PROBES, SLOPED, 0.05)
    )
    yield Example(
        "3 points on a line, tested at those points, noise_var 0.5",
        call(LINE, LINE.copy(), TALL, 0.5),
    )
    yield Example("3 points on a line, default noise_var", call(LINE, OTHERS, TALL, 1e-4)[:4])
    yield Example(
        "3 points on a line, a grid of test points, noise_var 0.4",
        call(LINE, AXIS, TALL, 0.4),
        curve=AXIS[:, 0],
    )
    yield Example(
        "one training point in three dimensions", call(SPACE[:1], SPACE, SLOPED, 0.1), "edge"
    )
    yield Example(
        "a point observed 5 times with noise_var 0.0001",
        call(REPEATED, LINE - 0.5, TALL, 1e-4),
        "edge",
    )
    yield Example(
        "a linear kernel, whose variance is 0 at the origin",
        call(LINE, rows(0, 0.01, 2), Polynomial(), 0.1),
        "edge",
    )
    yield Example("141 test points", call(TWO, grid(-7, 7, 141), TALL, 0.1), "edge")
    yield Example("a kernel with k(x, x) = 90", call(LINE, OTHERS, Smooth(0.8, 90.0), 0.1), "edge")
    yield Example(
        "8 points, 260 test points", call(grid(0, 3, 8), grid(0, 2, 260), RBF, 0.1), "technique"
    )


def expect_sample_gp_prior(
    reference: Reference, X: np.ndarray, k: Kernel, n_samples: int, random_state: None
) -> Expectation:
    return Draws(np.zeros(len(X)), k(X, X), n_samples)


def examples_sample_gp_prior() -> Iterator[Example]:
    close = rows(0.5, -1, 1.5, 0)
    yield Example("2 points on a line, unit RBF, default n_samples", (TWO, RBF))
    yield Example("one point with k(x, x) = 4, 1500 draws", (HALF, Smooth(1.0, 4.0), 1500))
    yield Example(
        "4 points on a line, 2000 draws",
        (close, Smooth(1.2, 3.0) + Polynomial(5.0), 2000),
        curve=close[:, 0],
    )
    yield Example("3 points in the plane, 1000 draws", (PLANE, Smooth(2.0, 0.2), 1000))
    yield Example("3 points in the plane, 1 draw", (PLANE, SLOPED, 1))
    yield Example("repeated points, 200 draws", (rows(1, 0, 1, 1, 0), TALL, 200), "edge")
    yield Example("a dense grid of 30 points, 30 draws", (grid(0, 2, 30), TALL, 30), "edge")
    yield Example("30 points far apart, 10 draws", (grid(0, 58, 30), TALL, 10), "edge")
    yield Example("14 points, 2 draws", (grid(0, 30, 14), RBF, 2), "technique")
