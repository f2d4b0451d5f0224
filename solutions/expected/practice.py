"""Unit `practice`: what counts as right for each task, and its public examples."""

from collections.abc import Iterator

import numpy as np

from grader.checks.expect import Close, Expectation, Parts, within
from grader.checks.key import Example
from grader.marking.allowances import JITTER, SOLVER_RTOL, Reference
from grader.marking.inputs import grid, rows
from grader.runner.kernels import Kernel, Polynomial, Smooth

QUANTILE_RTOL = 3e-5  # covers 1.96 for 1.959964
QUADRATURE_RTOL = 1e-6  # an expectation may be integrated numerically
# An order can survive a small change of any argument, so that is no sign of one being ignored.
REDUNDANT = {"choose_next_points": ["X_train", "X_candidates", "kernel_fn", "noise_var"]}

RBF, TALL = Smooth(), Smooth(0.8, 2.5)
SLOPED = Smooth(1.5, 2.0, 2.0) + Polynomial(0.5, 0.25)
TWO, Y2 = rows(0, 1), np.array([1.0, 2.0])
LINE, Y5 = rows(1.5, -1, 0.25, 2, -0.5), np.array([2.0, -1.0, 3.5, 0.5, 1.0])
PLANE = rows((0, 1), (1.5, -0.5), (-1, 0.5), (0.5, 2), (-1, -0.25))
REPEATED = rows(1, 0, 1, 1, -1)
AXIS = grid(-3, 4, 29)
MEANS, VARS = np.array([2.0, -1.5, 0.5, 4.0]), np.array([0.25, 3.0, 1.5, 0.04])


def _variance(want: np.ndarray, *drifted: np.ndarray) -> Close:
    """Entry by entry, so that a floor under the small variances cannot hide behind the large."""
    drift = sum(np.abs(other - want) for other in drifted)
    return Close(want, 3 * drift + 2 * JITTER + 1e-6 * want)


def expect_prediction_interval(
    reference: Reference, mean: np.ndarray, latent_var: np.ndarray, noise_var: float, level: float
) -> Expectation:
    lower, upper = reference(mean, latent_var, noise_var, level)
    drift = reference(mean, latent_var, noise_var + JITTER, level)[1] - upper
    slack = 2 * drift + QUANTILE_RTOL * (upper - mean) + 1e-12 * np.abs(mean)
    return Parts({"lower": Close(lower, slack), "upper": Close(upper, slack)})


def examples_prediction_interval() -> Iterator[Example]:
    one = np.array([10.0]), np.array([3.0])
    yield Example("mean 10, latent_var 3, noise_var 1, default level", (*one, 1.0))
    yield Example("mean 10, latent_var 3, noise_var 6, level 0.5", (*one, 6.0, 0.5))
    yield Example("4 points, noise_var 0.3, level 0.8", (MEANS, VARS, 0.3, 0.8))
    yield Example("4 points, noise_var 0.3, level 0.95", (MEANS, VARS, 0.3, 0.95))
    yield Example("4 points, noise_var 2.5, level 0.999", (MEANS, VARS, 2.5, 0.999))
    yield Example("2 points, noise_var 0.05, level 0.125", (MEANS[:2], VARS[:2], 0.05, 0.125))
    x = AXIS[:, 0]
    yield Example("mean x, latent_var x^2, noise_var 0.5, level 0.9", (x, x**2, 0.5, 0.9), curve=x)
    yield Example("latent_var 0, noise_var 0.0001", (MEANS, np.zeros(4), 1e-4), "edge")
    yield Example("means near 1,000,000", (MEANS + 1e6, VARS, 0.3, 0.99), "edge")


def expect_leave_one_out(
    reference: Reference, X: np.ndarray, y: np.ndarray, k: Kernel, noise_var: float
) -> Expectation:
    mean, var = reference(X, y, k, noise_var)
    jittered_mean, jittered_var = reference(X, y, k, noise_var + JITTER)
    return Parts(
        {
            "mean": within(mean, jittered_mean, atol=SOLVER_RTOL * np.abs(y).max()),
            "var": _variance(var, jittered_var),
        }
    )


def examples_leave_one_out() -> Iterator[Example]:
    yield Example("x = [0, 1], y = [1, 2], unit RBF, noise_var 0.01", (TWO, Y2, RBF, 0.01))
    yield Example("3 points on a line, noise_var 0.3", (LINE[:3], Y5[:3], TALL, 0.3))
    yield Example("5 points on a line, noise_var 0.3", (LINE, Y5, TALL, 0.3))
    yield Example("the same with other targets", (LINE, 1 - 2 * Y5, TALL, 0.3))
    yield Example("the same with a kernel whose k(x, x) varies", (LINE, 1 - 2 * Y5, SLOPED, 0.3))
    yield Example("2 points in the plane, noise_var 2.5", (PLANE[:2], Y2, SLOPED, 2.5))
    yield Example("5 points in the plane, noise_var 0.05", (PLANE, Y5, SLOPED, 0.05))
    x = AXIS[::2]
    yield Example(
        "15 points of a sine wave, noise_var 0.2",
        (x, 2 * np.sin(2 * x[:, 0]), TALL, 0.2),
        curve=x[:, 0],
    )
    yield Example("repeated points, noise_var 0.2", (REPEATED, Y5, TALL, 0.2), "edge")
    yield Example("repeated points, noise_var 0.0001", (REPEATED, Y5, TALL, 1e-4), "edge")
    yield Example("targets near 0.0001", (LINE, Y5 / 1e4, SLOPED, 0.1), "edge")
    yield Example("24 points", (grid(0, 6, 24), np.ones(24), RBF, 0.1), "technique")


def expect_calibration_factor(
    reference: Reference, y: np.ndarray, mean: np.ndarray, var: np.ndarray
) -> Expectation:
    return within(reference(y, mean, var), reference(y, mean, var + JITTER), atol=1e-12)


def examples_calibration_factor() -> Iterator[Example]:
    y = np.array([3.0, 1.0, -2.5, 3.5])
    yield Example(
        "y = [3, -2], mean = [1, 1.5], var = [4, 0.25]",
        (np.array([3.0, -2.0]), np.array([1.0, 1.5]), np.array([4.0, 0.25])),
    )
    yield Example("4 observations, each with its own variance", (y, MEANS, VARS))
    yield Example("the same with variances 100 times as large", (y, MEANS, 100 * VARS))
    yield Example("4 observations, all with variance 2.5", (y, MEANS, np.full(4, 2.5)))
    yield Example("3 observations, each 3 above its mean", (MEANS[:3] + 3, MEANS[:3], VARS[:3]))
    yield Example(
        "5 observations, one of them 40 from its mean",
        (Y5 + np.array([0.5, -1, 40, 0, 2]), Y5, np.array([1.0, 0.5, 2.0, 3.0, 4.0])),
    )
    yield Example("y = [1], mean = [7], var = [9]", tuple(rows(1, 7, 9)), "edge")
    yield Example("every prediction exactly right", (MEANS, MEANS.copy(), VARS), "edge")
    yield Example("variances near 0.001", (y / 20, MEANS / 20, VARS / 400), "edge")


def expect_choose_next_points(
    reference: Reference, X: np.ndarray, C: np.ndarray, k: Kernel, noise_var: float, n_points: int
) -> Expectation:
    return Close(reference(X, C, k, noise_var, n_points))


def examples_choose_next_points() -> Iterator[Example]:
    # A wrong rule often picks the same first few, so it takes long plans to tell mistakes apart.
    three = rows(-1, 1.5, 2)
    line = rows(2.25, 1.75, 0.75, -0.25, -2.75, 3, -1, 1.5, -2, 2.5)
    plane = rows((0, 1), (1.5, 2), (0.5, -1.5), (-1, 1), (-2, 1.5), (2, 0), (-1.5, -1.5), (0.5, 0))
    yield Example(
        "x = [0], candidates [-1, 1.5, 2], unit RBF, noise_var 0.01, 1 point",
        (rows(0), three, RBF, 0.01, 1),
    )
    yield Example(
        "x = [0], candidates [-1, 1.5, 2], unit RBF, noise_var 0.01, 2 points",
        (rows(0), three, RBF, 0.01, 2),
    )
    yield Example(
        "2 points on a line, 7 of 10 candidates, noise_var 0.3", (TWO, line, TALL, 0.3, 7)
    )
    yield Example("the same with a kernel whose k(x, x) varies", (TWO, line, SLOPED, 0.3, 7))
    yield Example(
        "5 points on a line, all 10 candidates, noise_var 4", (LINE, line, SLOPED, 4.0, 10)
    )
    yield Example(
        "5 points on a line, 8 of 10 candidates, noise_var 0.05", (LINE, line, TALL, 0.05, 8)
    )
    yield Example(
        "5 points in the plane, 5 of 5 candidates, noise_var 2.5",
        (PLANE, plane[:5], SLOPED, 2.5, 5),
    )
    yield Example(
        "2 points in the plane, 7 of 8 candidates, noise_var 0.2",
        (PLANE[:2], plane, SLOPED, 0.2, 7),
    )
    yield Example("one candidate", (TWO, rows(0.5), TALL, 0.1, 1), "edge")
    yield Example(
        "repeated training points, with candidates on top of them",
        (REPEATED, rows(1, -1, 0, 1.25), TALL, 0.5, 4),
        "edge",
    )
    yield Example(
        "24 points, 2 of 40 candidates", (grid(0, 6, 24), grid(-1, 8, 40), RBF, 0.1, 2), "technique"
    )


def expect_expected_improvement(
    reference: Reference, mean: np.ndarray, var: np.ndarray, best: float
) -> Expectation:
    exact = reference(mean, var, best)
    drift = np.abs(reference(mean, var + JITTER, best) - exact)
    return Close(exact, 1.01 * drift + QUADRATURE_RTOL * (exact + np.sqrt(var)) + 1e-9)


def examples_expected_improvement() -> Iterator[Example]:
    yield Example("mean 1, var 4, best 0", (np.array([1.0]), np.array([4.0]), 0.0))
    yield Example("mean 2, var 9, best 2", (np.array([2.0]), np.array([9.0]), 2.0))
    yield Example("mean 1, var 0.25, best 1.5", (np.array([1.0]), np.array([0.25]), 1.5))
    yield Example("4 points, best 1.5", (MEANS, VARS, 1.5))
    yield Example("the same with best -2", (MEANS, VARS, -2.0))
    yield Example("the same with best 5", (MEANS, VARS, 5.0))
    x = AXIS[:, 0]
    yield Example("means from -3 to 4, var 0.5, best 1", (x, np.full(len(x), 0.5), 1.0), curve=x)
    known = np.array([3.0, -2.0, 1.0])
    yield Example("mean [3, -2], var 0, best 1", (known[:2], np.zeros(2), 1.0), "edge")
    yield Example("mean [3, -2, 1], var 0, best 1", (known, np.zeros(3), 1.0), "edge")
    yield Example(
        "mean [3, -2, 1], var [4, 0, 0], best 1", (known, np.array([4.0, 0.0, 0.0]), 1.0), "edge"
    )
    yield Example("variances near 0.0001", (MEANS / 100, VARS / 1e4, 0.015), "edge")


def expect_sparse_gp_predict(
    reference: Reference,
    X: np.ndarray,
    y: np.ndarray,
    Xs: np.ndarray,
    Z: np.ndarray,
    k: Kernel,
    noise_var: float,
) -> Expectation:
    mean, var = reference(X, y, Xs, Z, k, noise_var)
    Kuu, Kuf, Kus, eye = k(Z, Z), k(Z, X), k(Z, Xs), np.eye(len(Z))

    def jittered(on_kuu: float, on_sum: float, on_noise: float) -> tuple[np.ndarray, np.ndarray]:
        noise = noise_var + on_noise
        weights = np.linalg.solve(Kuu + on_sum * eye + Kuf @ Kuf.T / noise, Kus)
        explained = Kus * (np.linalg.solve(Kuu + on_kuu * eye, Kus) - weights)
        return weights.T @ (Kuf @ y) / noise, k(Xs, Xs).diagonal() - explained.sum(axis=0)

    # The sum may be factorised times noise_var, which divides the effect of its jitter by that.
    places = [(JITTER, 0, 0), (0, JITTER / min(noise_var, 1), 0), (0, 0, JITTER)]
    means, variances = zip(*(jittered(*place) for place in places), strict=True)
    return Parts(
        {
            "mean": within(mean, *means, rtol=SOLVER_RTOL, atol=1e-9 * np.abs(y).max()),
            "var": _variance(var, *variances),
        }
    )


def examples_sparse_gp_predict() -> Iterator[Example]:
    tests, inducing = rows(2.5, -0.5, 0.75, -3), rows(1, -0.75)
    probes, anchors = rows((0.5, 1.25), (1, -1), (-2, 0)), rows((1, 0), (-0.5, 1))
    yield Example(
        "x = [0, 1], y = [1, 2], inducing point 0.5, unit RBF, noise_var 0.01, test point 0",
        (TWO, Y2, rows(0), rows(0.5), RBF, 0.01),
    )
    yield Example(
        "5 points on a line, 4 test points, 2 inducing points, noise_var 0.3",
        (LINE, Y5, tests, inducing, TALL, 0.3),
    )
    yield Example("the same with other targets", (LINE, 1 - 2 * Y5, tests, inducing, TALL, 0.3))
    yield Example(
        "the same with a kernel whose k(x, x) varies",
        (LINE, 1 - 2 * Y5, tests, inducing, SLOPED, 0.3),
    )
    yield Example(
        "3 training, 3 test and 3 inducing points on a line, noise_var 2.5",
        (LINE[:3], Y5[:3], tests[:3], rows(1, -0.75, 2), SLOPED, 2.5),
    )
    yield Example(
        "5 points in the plane, 3 test points, 2 inducing points, noise_var 0.2",
        (PLANE, Y5, probes, anchors, SLOPED, 0.2),
    )
    yield Example(
        "3 points on a line that are also the inducing points, noise_var 0.5",
        (LINE[:3], Y5[:3], tests, LINE[:3].copy(), TALL, 0.5),
    )
    yield Example(
        "5 points on a line, a grid of test points, 2 inducing points, noise_var 0.4",
        (LINE, Y5, AXIS, inducing, TALL, 0.4),
        curve=AXIS[:, 0],
    )
    yield Example(
        "one training point and 2 inducing points in the plane",
        (PLANE[:1], Y5[:1], probes, anchors, SLOPED, 0.1),
        "edge",
    )
    yield Example(
        "repeated training points, tested at the inducing points, noise_var 0.001",
        (REPEATED, Y5, inducing, inducing, TALL, 1e-3),
        "edge",
    )
    yield Example("targets near 0.0001", (LINE, Y5 / 1e4, tests, inducing, SLOPED, 0.1), "edge")
    yield Example(
        "8 points, 100 test points, 6 inducing points",
        (grid(0, 7, 8), np.ones(8), grid(0, 7, 100), grid(0, 7, 6), RBF, 0.1),
        "technique",
    )
