"""The reference of unit `inference` against independent sources, and the lesson's claims."""

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import multivariate_normal, norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, DotProduct, Matern

from grader.runner.kernels import Trend
from grader.scoring.checkout import Checkout
from grader.student.figures import figures_of
from notebooks.figures import inference as lesson
from support import UNITS, references

inference = references("inference")

KERNELS = [2.5 * RBF(0.7), 0.3 * Matern(1.5, nu=1.5), DotProduct(0.5) ** 2 + RBF(2.0)]
TWO_X, TWO_Y, HALFWAY = np.array([[0.0], [1.0]]), np.array([1.0, 2.0]), np.array([[0.5]])


def gaussian(rng, n):
    root = rng.normal(size=(n, n + 2))
    return rng.normal(size=n), root @ root.T


def fitted(kernel, X, y, noise_var):
    return GaussianProcessRegressor(kernel, alpha=noise_var, optimizer=None).fit(X, y)


def flat(results):
    return np.concatenate([np.ravel(result) for result in results])


def figure(name, **settings):
    unit = UNITS["inference"]
    return Checkout().target(unit, name, figures_of(unit)[name].defaults | settings)


def test_the_values_in_the_docstrings():
    mean, cov = np.array([0.0, 1.0]), np.array([[2.0, 1.0], [1.0, 2.0]])
    assert_allclose(inference.gaussian_logpdf(TWO_Y, mean, cov), -2.7205, atol=5e-5)
    seen = inference.condition_gaussian(mean, cov, np.array([0]), np.array([3.0]))
    assert_allclose(flat(seen), [2.5, 1.5])
    for mean_fn, middle in [(None, 1.6377608998), (Trend(1.5), 1.5)]:
        posterior = inference.gp_posterior(TWO_X, TWO_Y, HALFWAY, RBF(), 0.01, mean_fn)
        assert_allclose(flat(posterior), [middle, 0.0364540525], rtol=0, atol=5e-11)
    line = inference.weight_space_predict(
        TWO_X + 1, np.array([1.0, 3.0]), HALFWAY * 6, HALFWAY, 0.5
    )
    assert_allclose(flat(line), [3.5, 0.75])


@pytest.mark.parametrize(("n", "scale"), [(1, 1.0), (7, 30.0), (250, 1e-6)])
def test_the_log_density_agrees_with_scipy(n, scale):
    rng = np.random.default_rng(n)
    (mean, cov), z = gaussian(rng, n), rng.normal(size=n)
    expected = multivariate_normal.logpdf(z, mean, scale * cov)
    assert_allclose(inference.gaussian_logpdf(z, mean, scale * cov), expected, rtol=1e-9)


@pytest.mark.parametrize("observed", [[2], [4, 0, 3], [5, 1, 0, 3, 2]])
def test_the_conditional_density_is_the_joint_over_the_marginal(observed):
    rng = np.random.default_rng(len(observed))
    mean, cov = gaussian(rng, 6)
    for z in rng.normal(size=(10, 6)):
        given = inference.condition_gaussian(mean, cov, np.array(observed), z[observed])
        joint = multivariate_normal.logpdf(z, mean, cov)
        marginal = multivariate_normal.logpdf(
            z[observed], mean[observed], cov[observed][:, observed]
        )
        conditional = multivariate_normal.logpdf(np.delete(z, observed), *given)
        assert_allclose(conditional, joint - marginal, rtol=1e-9)


@pytest.mark.parametrize("kernel", KERNELS, ids=["rbf", "matern", "not stationary"])
@pytest.mark.parametrize(("N", "M", "d"), [(1, 1, 1), (20, 9, 3)])
def test_the_posterior_agrees_with_scikit_learn(kernel, N, M, d):
    rng, trend = np.random.default_rng(N), Trend(2.0, -0.7)
    X, y, X_test = rng.normal(size=(N, d)), rng.normal(size=N), rng.normal(size=(M, d))
    mean, cov = fitted(kernel, X, y - trend(X), 0.05).predict(X_test, return_cov=True)
    ours = inference.gp_posterior(X, y, X_test, kernel, 0.05, trend)
    assert_allclose(flat(ours), flat([mean + trend(X_test), cov]), atol=1e-10)


def test_draws_have_the_moments_of_scikit_learn_and_follow_their_seed():
    X_test = np.array([[2.0], [-0.5], [2.0], [0.4], [2.5]])
    mean, cov = fitted(RBF(), TWO_X, TWO_Y, 0.1).predict(X_test, return_cov=True)
    draws, again = (
        inference.sample_gp_posterior(TWO_X, TWO_Y, X_test, RBF(), 0.1, 100_000, 0) for _ in "ab"
    )
    assert_allclose(flat([draws.mean(axis=0), np.cov(draws.T)]), flat([mean, cov]), atol=0.02)
    assert_array_equal(draws, again)


@pytest.mark.parametrize(("N", "p"), [(7, 3), (2, 5)])
def test_the_weight_space_view_agrees_with_the_function_space_view_in_mpmath(N, p):
    rng = np.random.default_rng(p)
    arrays = rng.normal(size=(N, p)), rng.normal(size=N), rng.normal(size=(4, p))
    prior_cov = gaussian(rng, p)[1]
    with mpmath.workdps(30):
        Phi, y, Phis, S = (mpmath.matrix(array.tolist()) for array in (*arrays, prior_cov))
        gain = Phis * S * Phi.T * (Phi * S * Phi.T + 1e-4 * mpmath.eye(N)) ** -1
        cov = (Phis - gain * Phi) * S * Phis.T
        expected = np.array([*(gain * y), *(cov[i, i] for i in range(4))], dtype=float)
    ours = inference.weight_space_predict(*arrays, prior_cov, 1e-4)
    assert_allclose(flat(ours), expected, rtol=1e-8)


def test_brute_force_runs_out_of_functions():
    counts = np.array([figure("survivors", readings=n)["count"] for n in (0, 1, 2, 3, 4, 6)])
    assert (counts[1:] < 0.2 * counts[:-1]).all()
    assert counts[-1] == 0


def test_correlation_decides_which_point_is_more_plausible():
    assert np.argmax(figure("density", correlation=0.8)["marked"]) == 0
    assert np.argmax(figure("density", correlation=0.0)["marked"]) == 1


def test_components_in_between_change_nothing():
    views = [figure("beads", components=n) for n in (7, 49)]
    assert_allclose(*([v[key][v["x"] == 3] for key in ("mean", "deviation")] for v in views))


def test_readings_taken_as_exact_make_the_mean_dive():
    assert figure("noise", noise_var=1e-4)["mean"].min() == pytest.approx(-6.5, abs=0.05)
    assert figure("noise", noise_var=0.04)["mean"].min() > -0.7


def test_the_prior_mean_does_the_extrapolating_and_leaves_the_band_alone():
    fits = [figure("prior_mean", prior=name) for name in lesson.PRIOR_MEANS]
    for fit in fits:
        assert fit["mean"][-1] == pytest.approx(fit["prior"][-1], abs=1e-6)
        assert_array_equal(fit["deviation"], fits[0]["deviation"])


def test_points_on_either_side_of_a_reading_covary_negatively():
    assert figure("covariance")["cov"][85, 98] < 0  # x = 8.5 and 9.8, around the reading at 9


def test_the_chances_of_exceeding_the_limit():
    problem = lesson.X_READ, lesson.Y_READ, lesson.AXIS[:, None], lesson.RBF, lesson.NOISE_VAR
    mean, cov = inference.gp_posterior(*problem)
    deviation = np.sqrt(cov.diagonal())
    each = norm.sf(lesson.LIMIT, mean, deviation)
    assert_allclose([each.max(), 1 - np.prod(1 - each)], [0.13, 0.88], atol=0.005)
    assert_allclose(figure("draws")["exceeding"], [0.2, 0.88], atol=0.03)
    inside = np.abs(inference.sample_gp_posterior(*problem, 4000, 0) - mean) < 1.96 * deviation
    assert inside.all(axis=1).mean() == pytest.approx(0.4, abs=0.04)


def test_bumps_tend_to_the_gp_but_only_where_they_reach():
    gaps = figure("convergence")
    worst = dict(zip(lesson.FEATURE_COUNTS, np.max(list(gaps.values()), axis=0), strict=True))
    assert worst[6] > 0.5
    assert worst[24] < 1e-4
    assert worst[32] < 5e-6
    far = figure("beyond_features")
    assert far["deviation"][far["x"] == 16] < 1e-6
    assert_allclose(far["gp_deviation"][far["x"] == 16], 1)
