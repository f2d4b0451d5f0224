"""What grading runs. Each criterion needs real work, so that no constant meets one."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.optimize import minimize

from grader.authoring import (
    Expectation,
    Fault,
    Parts,
    Shaped,
    criterion,
    number,
    solution_of,
)

solution = solution_of(__file__)
LOG_BOUNDS = np.log([solution.BOUNDS] * 3)
BOUND_RTOL = 1e-3  # the log of a bound may be written out to a few decimals
POINTS = 12  # few enough for a gradient-free optimiser on a kernel written with loops
MAX_SIGNAL_TO_NOISE = 250  # from about 400, rounding in a numerical gradient can stall TNC
MAX_DRAWS = 2000  # of data for one problem, far more than is needed
OPTIMISERS = ("Powell", "Nelder-Mead", "SLSQP", "TNC", "L-BFGS-B")
SIMPLEX_EDGES = (0.3, 1.0)  # of first simplices that students give Nelder-Mead
# In logs, from any start to any bound. SciPy clips a simplex to the bounds, which can flatten it.
CLEARANCE = 0.7
MAX_VARIANCE = 100  # at either optimum, unless the targets are meant to be large
LARGE_NOISE = 10  # a noise_var above this puts the targets in the tens
# From an optimum to its close start. Each leads straight down a flank: on a start along a ridge,
# TNC without a gradient stalls about one time in twenty, as rounding decides.
SHORTER = (-0.25, 0, 0)
FAINTER, NOISIER = (0, -0.55, 0), (0, 0, 0.95)
A_LITTLE_FAINTER = (0, -0.4, 0)  # for a start that CLEARANCE also moves, and so lowers


@dataclass(frozen=True)
class Landscape:
    """The log marginal likelihood of one set of data."""

    X: np.ndarray
    y: np.ndarray

    def height(self, log_params):
        lengthscale, *variances = np.exp(log_params)
        return solution.likelihoods(self.X, self.y, [lengthscale], *np.c_[variances]).item()

    def summit(self, start):
        return np.log(solution.fit_hyperparameters(self.X, self.y, start[None]))

    def climb(self, start, method, **options):
        return minimize(
            lambda p: -self.height(p), start, method=method, bounds=LOG_BOUNDS, options=options
        ).x

    def is_level_with(self, end, best):
        return self.height(end) > self.height(best) - solution.SHORTFALL / 5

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
        ends = (self.climb(start + shift, method) for method, shift in trials)
        return all(self.is_level_with(end, best) for end in ends)

    def suits_any_simplex(self, start, best):
        """Near a bound, a simplex can flatten against it and then stop short of the top."""
        simplices = (np.vstack([start, start + edge * np.eye(3)]) for edge in SIMPLEX_EDGES)
        ends = (self.climb(start, "Nelder-Mead", initial_simplex=s) for s in simplices)
        return all(self.is_level_with(end, best) for end in ends)

    def stalls_without_logs(self, start, best):
        """Whether a climb in the parameters themselves ends well short of the top."""
        box = np.exp(LOG_BOUNDS)
        climb = minimize(lambda p: -self.height(np.log(p)), np.exp(start), bounds=box)
        return -climb.fun < self.height(best) - 3 * solution.SHORTFALL


@dataclass(frozen=True)
class AsLikelyAs(Expectation):
    """Any hyperparameters within the bounds that explain the data about as well as `best`."""

    landscape: Landscape
    best: np.ndarray

    def read(self, value, turned):
        return Parts(dict.fromkeys(solution.NAMES, Shaped(()))).read(value, turned)

    def fault(self, value):
        low, high = solution.BOUNDS * (1 + BOUND_RTOL * np.array([-1, 1]))
        if malformed := Parts(dict.fromkeys(solution.NAMES, Shaped(()))).fault(value):
            return malformed
        if not all(low <= param <= high for param in value):
            return Fault("values", "a parameter outside its bounds")
        height = self.landscape.height
        shortfall = height(self.best) - height(np.log(np.array(value, float)))
        if shortfall > solution.SHORTFALL:
            return Fault("values", f"a log likelihood {shortfall:.2f} below the best")
        return None


def two_explanations(rng, d, winner):
    """A ripple on a slope, which is either signal or noise. Returns the better optimum first."""
    for _ in range(MAX_DRAWS):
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
    raise RuntimeError("no data were found that have two optima")


@cache
def problem(seed, winner, lengthscale, noise_var, step, d, misleading):
    """Data in units that put the best unbounded optimum at `lengthscale` and `noise_var`.

    Returns what is expected, a start one `step` from the best optimum, and a start at the other.
    The close start is higher than the other optimum, so a climb that never descends cannot end
    there. A `misleading` one is instead lower than the other start.
    """
    rng = np.random.default_rng(seed)
    inside, clear = (LOG_BOUNDS.T + np.c_[[margin, -margin]] for margin in (1e-6, CLEARANCE))
    large = noise_var > LARGE_NOISE
    max_variance = solution.BOUNDS[1] / 2 if large else MAX_VARIANCE
    for _ in range(MAX_DRAWS):
        land, free, other = two_explanations(rng, d, winner)
        units = np.log([lengthscale, noise_var, noise_var]) - free[[0, 2, 2]]
        land = Landscape(land.X * np.exp(units[0]), land.y * np.exp(units[1] / 2))
        clipped, other = (np.clip(optimum + units, *inside) for optimum in (free, other))
        best, other = land.summit(clipped), land.summit(other)
        close = np.clip(best + np.multiply(step, number(rng, 0.9, 1.1)), *clear)
        near_a_bound = np.abs(best).max() > LOG_BOUNDS.max() - 2 * CLEARANCE
        drop, gap, cut = (land.height(best) - land.height(p) for p in (close, other, clipped))
        if (
            (0.6 < gap < drop - 0.3 if misleading else 0.4 < drop < gap - 0.3)
            and (lengthscale < solution.BOUNDS[1] or cut > 0.25)  # clipping afterwards must not do
            and max(best[1], other[1]) < np.log(max_variance)
            and best[1] - best[2] < np.log(MAX_SIGNAL_TO_NOISE)
            and (not large or land.stalls_without_logs(close, best))
            and land.height(land.summit(close)) < land.height(best) + 0.01
            and land.has_no_peak_above(best)
            and land.is_easy_from(close, best)
            and (not near_a_bound or land.suits_any_simplex(close, best))
        ):
            return AsLikelyAs(land, best), close, other
    raise RuntimeError("no data were found on which every optimiser reaches the best optimum")


def check_fit(student, rng, order, winner, lengthscale, noise_var, step, d=1, misleading=False):
    """`order` has a `+` for the start close to the best optimum, and a `-` for each other."""
    seed = int(rng.integers(2**32))
    expected, close, other = problem(seed, winner, lengthscale, noise_var, step, d, misleading)
    starts = [close if sign == "+" else other + rng.uniform(-0.04, 0.04, 3) for sign in order]
    student.gives(expected, expected.landscape.X, expected.landscape.y, np.array(starts))


@criterion("a single start, climbed to the top", 2)
def test_fit_climbs(student, rng):
    check_fit(student, rng, "+", "ripple", number(rng, 0.3, 0.6), 0.05, FAINTER)


@criterion("parameters that differ hugely in size")
def test_fit_large_targets(student, rng):
    check_fit(student, rng, "+", "ripple", number(rng, 0.002, 0.004), 20.0, FAINTER)


@criterion("the best of several optima, wherever its start is listed", 2)
def test_fit_restarts(student, rng):
    check_fit(student, rng, "-----+", "ripple", number(rng, 0.1, 0.2), 0.01, SHORTER)
    check_fit(student, rng, "+-", "slope", number(rng, 20, 40), 1.5, NOISIER)


@criterion("a start that is lower than another, but ends higher")
def test_fit_climbs_from_every_start(student, rng):
    check_fit(student, rng, "-+-", "slope", number(rng, 3, 5), 0.3, NOISIER, misleading=True)


@criterion("several dimensions")
def test_fit_in_several_dimensions(student, rng):
    check_fit(student, rng, "-+", "ripple", number(rng, 0.6, 0.9), 0.1, SHORTER, d=3)


@criterion("optima on and near the bounds", 2)
def test_fit_bounds(student, rng):
    check_fit(student, rng, "+", "ripple", number(rng, 0.3, 0.6), 3e-5, SHORTER)
    check_fit(student, rng, "+", "ripple", 3e-4, 6e-4, SHORTER)
    check_fit(student, rng, "+", "slope", 2e4, 0.2, A_LITTLE_FAINTER)
