"""The references of `fitting` against other implementations, and what its lesson claims."""

import mpmath
import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from sklearn.preprocessing import StandardScaler

from grader.checks.inputs import grid, points, rows, targets
from grader.paths import NOTEBOOKS, load_module
from grader.runner.kernels import Smooth
from solutions import fit_hyperparameters as rules
from support import references

basics = references("basics")
fitting = references("fitting")

figures = load_module(NOTEBOOKS / "figures" / "fitting.py")
FITS = list(rules.examples())
SWAP = [1, 0, 2]  # scikit-learn lists the variance before the lengthscale


def their_model(X, y, params, **options):
    lengthscale, variance, noise_var = params
    bounds = tuple(rules.BOUNDS)
    kernel = ConstantKernel(variance, bounds) * RBF(lengthscale, bounds)
    kernel += WhiteKernel(noise_var, bounds)
    return GaussianProcessRegressor(kernel, alpha=0, **options).fit(X, y)


def score(X, y, params):
    return fitting.log_marginal_likelihood(X, y, Smooth(*params[:2]), params[2])


def test_standardize_agrees_with_scikit_learn():
    X = np.c_[points(np.random.default_rng(0), 7, 2) * [1e-2, 1e5], np.full(7, 0.1)]
    theirs = StandardScaler().fit(X)
    wanted = theirs.transform(X), theirs.mean_, theirs.scale_
    for ours, want in zip(fitting.standardize(X), wanted, strict=True):
        np.testing.assert_allclose(ours, want, atol=1e-12)


@pytest.mark.parametrize(("n", "d"), [(1, 1), (9, 3), (210, 1)])
def test_likelihood_and_gradient_agree_with_scikit_learn(n, d):
    rng, params = np.random.default_rng(n), (1.7, 2.5, 0.003)
    X, y = points(rng, n, d), targets(rng, n)
    model = their_model(X, y, params, optimizer=None)
    height, slope = model.log_marginal_likelihood(model.kernel_.theta, eval_gradient=True)
    assert score(X, y, params) == pytest.approx(height, rel=1e-8)
    ours = fitting.log_marginal_likelihood_grad(X, y, np.log(params))
    np.testing.assert_allclose(ours, slope[SWAP], rtol=1e-6)


def test_the_two_point_likelihood_agrees_with_mpmath():
    with mpmath.workdps(30):
        a, b = mpmath.mpf("1.01"), mpmath.exp(-0.5)
        det = a**2 - b**2
        want = -((5 * a - 4 * b) / det + mpmath.log(det)) / 2 - mpmath.log(2 * mpmath.pi)
    ours = score(rows(0, 1), np.array([1.0, 2.0]), (1, 1, 0.01))
    assert ours == pytest.approx(float(want), abs=1e-10) == pytest.approx(-3.6356862604)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")  # on a bound
@pytest.mark.parametrize("example", FITS, ids=lambda example: example.title)
def test_fits_agree_with_scikit_learn(example):
    X, y, starts = example.args
    theirs = max(their_model(X, y, np.exp(s)).log_marginal_likelihood_value_ for s in starts)
    assert score(X, y, fitting.fit_hyperparameters(X, y, starts)) == pytest.approx(theirs, abs=1e-4)


@pytest.mark.parametrize("example", FITS, ids=lambda example: example.title)
def test_a_public_box_holds_every_fit_that_passes(example):
    X, y, _ = example.args
    box = rules.expect(fitting.fit_hyperparameters, *example.args)
    best = np.array([part.want for part in box.parts.values()])
    reach = np.array([part.slack for part in box.parts.values()])
    least = score(X, y, best) - rules.SHORTFALL
    for axis in range(3):
        for face in (best[axis] - reach[axis], best[axis] + reach[axis]):
            if rules.BOUNDS[0] < face < rules.BOUNDS[1]:
                bounds = np.log([rules.BOUNDS] * 3)
                bounds[axis] = np.log(face)
                top = minimize(lambda p: -score(X, y, np.exp(p)), np.log(best), bounds=bounds)
                assert -top.fun < least


def test_the_lessons_two_optima_have_the_stated_heights():
    X, y = figures.readings()
    for params, height in [(figures.RIPPLE, -12.72), (figures.SLOPE, -13.58)]:
        found = fitting.fit_hyperparameters(X, y, np.log([params]))
        assert found == pytest.approx(params, rel=0.02)
        assert score(X, y, found) == pytest.approx(height, abs=0.005)


def test_scaling_the_targets_scales_the_variances_and_shifts_the_score():
    (X, y), params = figures.readings(), np.multiply(figures.RIPPLE, [1, 0.01, 0.01])
    found = fitting.fit_hyperparameters(X, y / 10, np.log([params]))
    assert found == pytest.approx(params, rel=0.02)
    assert score(X, y / 10, found) == pytest.approx(14.91, abs=0.005)


def test_shuffling_the_targets_shrinks_the_lengthscale():
    in_order, *shuffled = figures.shuffled(fitting)["fits"][:, 0]
    assert 0.8 < in_order < 1.2
    assert np.count_nonzero(np.less(shuffled, 0.3)) >= 30
    assert max(shuffled) < 5


def test_wide_bands_come_from_a_short_lengthscale_or_much_noise():
    (X, _), between = figures.readings(), grid(-4, 4, 50)

    def spread(lengthscale, noise_var):
        kernel = Smooth(lengthscale, 1.72)
        L = np.linalg.cholesky(kernel(X, X) + noise_var * np.eye(len(X)))
        return (basics.gp_predict_variance(X, between, kernel, L, noise_var) + noise_var).mean()

    assert spread(30, 0.037) < spread(1.08, 0.037) < min(spread(0.08, 0.037), spread(1.08, 0.9))
