"""The hidden suite of `fitting`. Each marker names a criterion and its weight.

`student.matches(...)` compares with the reference, and `rng` follows the course's secret seed.
Every criterion needs real work, so that no constant meets one.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pytest
from scipy.optimize import minimize

from grader.checks.expect import Expectation, Fault, Parts, Shaped
from grader.errors import GraderFault
from grader.marking.inputs import grid, number, points, stationary, targets, varying, with_repeats
from grader.paths import SOLUTIONS, pack_module
from grader.runner.kernels import Polynomial, Smooth

reference = pack_module(SOLUTIONS / "fitting.py")
rules = pack_module(SOLUTIONS / "expected" / "fitting.py")

criterion = pytest.mark.task
SCALING, LIKELIHOOD = "standardize", "log_marginal_likelihood"
GRADIENT, FIT = "log_marginal_likelihood_grad", "fit_hyperparameters"
SIZES_OF_ONE = [(1, 3), (5, 1), (1, 1)]  # N, d
EQUAL_SIZES = (3, 3)


def columns(rng, means, deviations, n):
    """Skewed columns with exactly these means and deviations, so none is nearly constant."""
    X = rng.exponential(size=(n, len(means)))
    return (X - X.mean(axis=0)) / X.std(axis=0) * deviations + means


def table(rng, n, d):
    return columns(rng, rng.uniform(-9, 12, d), rng.uniform(1.5, 6, d), n)


def awkward_constant(rng, n):
    """A value whose mean over n < 8 copies does not round back to it.

    Being below 1, it leaves a deviation that is under any threshold an answer might choose.
    """
    while True:
        value = number(rng, 0.1, 0.45)
        if np.full(n, value).std() > 0:
            return value


@criterion(SCALING, "centred columns of equal spread, which mean and scale undo")
def test_standardize_can_be_undone(student, rng):
    X = table(rng, 40, 3)
    shapes = Parts({"Z": Shaped(X.shape), "mean": Shaped((3,)), "scale": Shaped((3,))})
    Z, mean, scale = student.gives(shapes, X)
    assert np.allclose(Z * scale + mean, X, atol=1e-4)
    assert np.allclose(Z.mean(axis=0), 0, atol=1e-4)
    assert np.allclose(Z.std(axis=0), 1, atol=0.05)


@criterion(SCALING, "tall, wide and square tables, one call after another", 3)
def test_standardize_tables(student, rng):
    for n, d in [(7, 2), (7, 2), (2, 5), EQUAL_SIZES, (5, 1), (1100, 2), (4, 40)]:
        student.matches(table(rng, n, d))


@criterion(SCALING, "columns in very different units", 2)
def test_standardize_units(student, rng):
    student.matches(columns(rng, [0.0, -1.5, 2e3, 3e7], [1.1e-3, 0.02, 2.5, 4e6], 6))
    student.matches(columns(rng, [0.0, 0.0], [1.0, number(rng, 2, 3)], 6))
    student.matches(columns(rng, [1e6, 0.0], [number(rng, 1.5, 2.5), 3.0], 6))


@criterion(SCALING, "constant columns and single points", 2)
def test_standardize_constant_columns(student, rng):
    X = table(rng, 7, 6)
    X[:, 0], X[:, 2], X[:, 5] = -4.0, awkward_constant(rng, 7), 0.0
    X[:, 3] = [2, 2, 2, number(rng, 3, 5), 2, 2, 2]  # not quite constant
    student.matches(X)
    student.matches(np.full((6, 1), -awkward_constant(rng, 6)))
    for d in (1, 3):
        student.matches(points(rng, 1, d))


def data(rng, n, d):
    return points(rng, n, d), targets(rng, n)


@criterion(LIKELIHOOD, "falls with the square of the targets")
def test_likelihood_is_quadratic_in_the_targets(student, rng):
    (X, y), kernel = data(rng, 6, 1), stationary(rng)
    zero, once, twice = (student(X, c * y, kernel, 0.3, shape=()) for c in (0, 1, -2))
    assert once < zero
    assert np.isclose(twice - zero, 4 * (once - zero), rtol=1e-4)


@criterion(LIKELIHOOD, "small and large noise", 2)
def test_likelihood_noise(student, rng):
    X, y = data(rng, 8, 1)
    for noise_var in (number(rng, 0.01, 0.03), number(rng, 0.2, 0.6), number(rng, 3, 20)):
        student.matches(X, y, stationary(rng), noise_var)
    student.matches(X, y, Smooth(1.0, 0.002), 1e-4)


@criterion(LIKELIHOOD, "any kernel, in several dimensions, one call after another", 2)
def test_likelihood_kernels(student, rng):
    first, second = ([*data(rng, 9, 2), varying(rng), noise] for noise in (0.1, 0.7))
    student.matches_in_turn(first, second)
    student.matches(*data(rng, *EQUAL_SIZES), varying(rng), 0.2)
    student.matches(*data(rng, 4, 7), Polynomial(0.7), 0.3)


@criterion(LIKELIHOOD, "single points, repeated points and scales")
def test_likelihood_edges(student, rng):
    for n, d in SIZES_OF_ONE:
        student.matches(*data(rng, n, d), varying(rng), 0.2)
    X = with_repeats(rng, points(rng, 3, 2), 2)
    student.matches(X, 1e4 * targets(rng, len(X)), Smooth(1.0, 90.0), 0.3)
    student.matches(X, 1e-3 * targets(rng, len(X)), Smooth(1.0, 0.01), 0.01)  # a density above 1


@criterion(LIKELIHOOD, "so many points that the determinant underflows", 2)
def test_likelihood_underflow(student, rng):
    X = points(rng, 210, 1)  # even the square root of the determinant is below 1e-324
    y = np.sin(X[:, 0]) + rng.normal(0, 0.01, len(X))
    student.matches(X, y, Smooth(1.5, number(rng, 1, 2)), 2e-4)


def log_params(rng):
    """No parameter is near 1, where a lost chain-rule factor would not show."""
    return np.log([number(rng, 1.4, 2.2), number(rng, 2.5, 5), number(rng, 0.15, 0.5)])


@criterion(GRADIENT, "points uphill")
def test_gradient_points_uphill(student, rng):
    X = grid(0, 6, 9) + rng.uniform(-0.1, 0.1, (9, 1))
    y = number(rng, 2, 3) * np.cos(X[:, 0] / 2)
    for params, signs in [((0.5, 0.1, 0.01), [1, 1, 1]), ((2.0, 90.0, 20.0), [1, -1, -1])]:
        assert (np.sign(student(X, y, np.log(params), shape=(3,))) == signs).all()


@criterion(GRADIENT, "points on a line, one call after another", 2)
def test_gradient_on_a_line(student, rng):
    first, second = ([*data(rng, 7, 1), log_params(rng)] for _ in range(2))
    student.matches_in_turn(first, second)


@criterion(GRADIENT, "several dimensions", 2)
def test_gradient_in_several_dimensions(student, rng):
    for n, d in [(9, 2), EQUAL_SIZES, (12, 3)]:
        student.matches(*data(rng, n, d), log_params(rng))
    student.matches(points(rng, 4, 12, spread=0.5), targets(rng, 4), log_params(rng))


@criterion(GRADIENT, "small and large parameters", 2)
def test_gradient_scales(student, rng):
    X = points(rng, 8, 1)
    y = np.sin(2 * X[:, 0]) + rng.normal(0, 0.3, 8)
    for length, height in [(1e-3, 0.06), (1e3, 4.0)]:
        student.matches(
            X * length, y * height, log_params(rng) + np.log([length, *[height**2] * 2])
        )
    student.matches(X, y, np.log([0.7, 0.3, number(rng, 3, 9)]))
    student.matches(X, y, np.log([number(rng, 0.6, 0.9), 0.002, 2e-4]))


@criterion(GRADIENT, "single points, repeated points and large sets")
def test_gradient_edges(student, rng):
    for n, d in [*SIZES_OF_ONE, (2, 1), (110, 1)]:
        student.matches(*data(rng, n, d), log_params(rng))
    X = with_repeats(rng, points(rng, 3, 2), 2)
    student.matches(X, targets(rng, len(X)), log_params(rng))


LOG_BOUNDS = np.log([rules.BOUNDS] * 3)
POINTS = 12  # few enough for a gradient-free optimiser on a kernel written with loops
MAX_SIGNAL_TO_NOISE = 250  # from about 400, rounding in a numerical gradient can stall TNC
MAX_DRAWS = 2000  # of data for one problem, far more than is needed
OPTIMISERS = ("Powell", "Nelder-Mead", "SLSQP", "TNC", "L-BFGS-B")
# From an optimum to its close start. Each leads straight down a flank: on a start along a ridge,
# TNC without a gradient stalls about one time in twenty, as rounding decides.
SHORTER, FAINTER, NOISIER = (-0.25, 0, 0), (0, -0.55, 0), (0, 0, 0.95)


@dataclass(frozen=True)
class Landscape:
    """The log marginal likelihood of one set of data."""

    X: np.ndarray
    y: np.ndarray

    def height(self, log_params):
        lengthscale, *variances = np.exp(log_params)
        return rules.likelihoods(self.X, self.y, [lengthscale], *np.c_[variances]).item()

    def summit(self, start):
        return np.log(reference.fit_hyperparameters(self.X, self.y, start[None]))

    def has_no_peak_above(self, best):
        """A few data sets have a third optimum, which passes through every point."""
        rivals = (np.clip(best - [shorter, 0, 5], *LOG_BOUNDS.T) for shorter in (0, 0.3, 0.6))
        return all(self.height(self.summit(p)) < self.height(best) + 0.01 for p in rivals)

    def is_easy_from(self, start, best):
        """Some optimisers leap before they look, and can leave the hill that they start on."""
        # Powell's path is the most erratic, so it must succeed from neighbouring starts too.
        trials = [
            ("Powell", -1e-3 * start),
            ("Powell", -1e-2 * start),
            *((m, 0) for m in OPTIMISERS),
        ]
        climbs = (
            minimize(lambda p: -self.height(p), start + shift, method=method, bounds=LOG_BOUNDS)
            for method, shift in trials
        )
        return all(-climb.fun > self.height(best) - rules.SHORTFALL / 5 for climb in climbs)


@dataclass(frozen=True)
class AsLikelyAs(Expectation):
    """Any hyperparameters within the bounds that explain the data about as well as `best`."""

    landscape: Landscape
    best: np.ndarray

    def fault(self, value):
        low, high = rules.BOUNDS * (1 + rules.BOUND_RTOL * np.array([-1, 1]))
        if malformed := Parts(dict.fromkeys(rules.NAMES, Shaped(()))).fault(value):
            return malformed
        if not all(low <= param <= high for param in value):
            return Fault("values", "a parameter outside its bounds")
        height = self.landscape.height
        shortfall = height(self.best) - height(np.log(np.array(value, float)))
        if shortfall > rules.SHORTFALL:
            return Fault("values", f"a log likelihood {shortfall:.2f} below the best")
        return None


def two_explanations(rng, d, winner):
    """A ripple on a slope, which is either signal or noise. Returns the better optimum first."""
    while True:
        t = rng.permutation(POINTS) - POINTS / 2 + rng.uniform(-0.45, 0.45, POINTS)
        ripple = np.sin(1.25 * t + number(rng, 0, 2 * np.pi))
        noise = number(rng, 0.1, 0.3) if winner == "ripple" else number(rng, 0.35, 0.5)
        y = number(rng, 2, 4) + number(rng, 0.4, 0.8) * t + ripple + rng.normal(0, noise, POINTS)
        X = t[:, None] * rng.choice([-1, 1], d) / d**0.5 + rng.uniform(0.9, 1.1, (POINTS, d))
        land = Landscape(X, y)
        short = land.summit(np.log([1.8, 10.0, noise**2]))
        if short[0] < 0 or short[2] < np.log(0.005):  # a plateau, not a peak
            continue
        long = land.summit(np.log([12.0, 30.0, 0.7]))
        best, other = (short, long) if winner == "ripple" else (long, short)
        if long[0] - short[0] > np.log(2) and land.height(best) > land.height(other):
            return land, best, other


@cache
def problem(seed, winner, lengthscale, noise_var, step, d, misleading):
    """Data in units that put the best unbounded optimum at `lengthscale` and `noise_var`.

    Returns what is expected, a start one `step` from the best optimum, and a start at the other.
    The close start is higher than the other optimum, so a climb that never descends cannot end
    there. A `misleading` one is instead lower than the other start.
    """
    rng = np.random.default_rng(seed)
    inside = LOG_BOUNDS.T + np.c_[[1e-6, -1e-6]]
    for _ in range(MAX_DRAWS):
        land, free, other = two_explanations(rng, d, winner)
        units = np.log([lengthscale, noise_var, noise_var]) - free[[0, 2, 2]]
        land = Landscape(land.X * np.exp(units[0]), land.y * np.exp(units[1] / 2))
        clipped, other = (np.clip(optimum + units, *inside) for optimum in (free, other))
        best, other = land.summit(clipped), land.summit(other)
        close = np.clip(best + np.multiply(step, number(rng, 0.9, 1.1)), *inside)
        drop, gap, cut = (land.height(best) - land.height(p) for p in (close, other, clipped))
        if (
            (0.6 < gap < drop - 0.3 if misleading else 0.4 < drop < gap - 0.3)
            and (lengthscale < rules.BOUNDS[1] or cut > 0.25)  # clipping afterwards must not do
            and max(best[1], other[1]) < np.log(100)
            and best[1] - best[2] < np.log(MAX_SIGNAL_TO_NOISE)
            and land.is_easy_from(close, best)
            and land.has_no_peak_above(best)
        ):
            return AsLikelyAs(land, best), close, other
    raise GraderFault("no data were found on which every optimiser reaches the best optimum")


def check_fit(student, rng, order, winner, lengthscale, noise_var, step, d=1, misleading=False):
    """`order` has a `+` for the start close to the best optimum, and a `-` for each other."""
    seed = int(rng.integers(2**32))
    expected, close, other = problem(seed, winner, lengthscale, noise_var, step, d, misleading)
    starts = [close if sign == "+" else other + rng.uniform(-0.04, 0.04, 3) for sign in order]
    student.gives(expected, expected.landscape.X, expected.landscape.y, np.array(starts))


@criterion(FIT, "a single start, climbed to the top", 2)
def test_fit_climbs(student, rng):
    check_fit(student, rng, "+", "ripple", number(rng, 0.3, 0.6), 0.05, FAINTER)


@criterion(FIT, "the best of several optima, wherever its start is listed", 2)
def test_fit_restarts(student, rng):
    check_fit(student, rng, "-----+", "ripple", number(rng, 0.1, 0.2), 0.01, SHORTER)
    check_fit(student, rng, "+-", "slope", number(rng, 20, 40), 1.5, NOISIER)


@criterion(FIT, "a start that is lower than another, but ends higher")
def test_fit_climbs_from_every_start(student, rng):
    check_fit(student, rng, "-+-", "slope", number(rng, 3, 5), 0.3, NOISIER, misleading=True)


@criterion(FIT, "several dimensions")
def test_fit_in_several_dimensions(student, rng):
    check_fit(student, rng, "-+", "ripple", number(rng, 0.6, 0.9), 0.1, SHORTER, d=3)


@criterion(FIT, "optima on and near the bounds", 2)
def test_fit_bounds(student, rng):
    check_fit(student, rng, "+", "ripple", number(rng, 0.3, 0.6), 3e-5, SHORTER)
    check_fit(student, rng, "+", "ripple", 3e-4, 0.02, SHORTER)
    check_fit(student, rng, "+", "slope", 2e4, 0.2, NOISIER)
