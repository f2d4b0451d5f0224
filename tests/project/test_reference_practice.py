"""The reference of unit `practice` against independent sources, and the lesson's claims."""

import tracemalloc
from types import SimpleNamespace

import mpmath
import nbformat
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, DotProduct, ExpSineSquared, Matern, WhiteKernel

from grader.runner.kernels import Smooth
from grader.scoring.checkout import Checkout
from notebooks.figures import practice as lesson
from support import UNITS, references

basics = references("basics")
kernels = references("kernels")
practice = references("practice")

UNIT = UNITS["practice"]
SOLVED = SimpleNamespace(**vars(basics) | vars(kernels) | vars(practice))
TWO_X, TWO_Y = np.array([[0.0], [1.0]]), np.array([1.0, 2.0])
KERNELS = [2.5 * Matern(0.7, nu=1.5), DotProduct(0.5) ** 2 + RBF(2.0)]
REACTOR = lesson.REACTOR_KERNEL, lesson.REACTOR_NOISE


def problem(n, m):
    rng = np.random.default_rng(0)
    return rng.normal(size=(n, 2)), rng.normal(1, 2, n), rng.normal(size=(m, 2))


def fitted(X, y, kernel, noise_var=0.0):
    return GaussianProcessRegressor(kernel, alpha=noise_var, optimizer=None).fit(X, y)


def figure(name, **settings):
    return Checkout().target(UNIT, name, settings)


def lesson_text(cell_id):
    return next(c.source for c in nbformat.read(UNIT.lesson, 4).cells if c.id == cell_id)


def test_the_docstrings_values():
    def check(found, stated, digits=4):
        assert_allclose(np.ravel(found), stated, rtol=0, atol=0.5 * 10**-digits)

    ten, three = np.array([10.0]), np.array([3.0])
    check(practice.prediction_interval(ten, three, 1), [6.080, 13.920], 3)
    check(practice.prediction_interval(ten, three, 1, 0.5), [8.651, 11.349], 3)
    check(practice.leave_one_out(TWO_X, TWO_Y, Smooth(), 0.01), [1.2011, 0.6005, 0.6458, 0.6458])
    check(practice.calibration_factor(*np.array([[3, -2], [1, 1.5], [4, 0.25]])), 5)
    candidates = np.array([[-1], [1.5], [2]])
    check(practice.choose_next_points(TWO_X[:1], candidates, Smooth(), 0.01, 2), [2, 0])
    _, var = lesson.predict(SOLVED, TWO_X[:1], TWO_Y[:1], candidates, Smooth(), 0.01)
    check(var, [0.64, 0.90, 0.98], 2)
    check(practice.expected_improvement(np.array([1.0]), np.array([4.0]), 0), 1.3956)
    sparse = practice.sparse_gp_predict(TWO_X, TWO_Y, TWO_X[:1], TWO_X[1:] / 2, Smooth(), 0.01)
    check(sparse, [1.4904, 0.2262])


@pytest.mark.parametrize("level", [0.01, 0.5, 0.95, 0.999999])
def test_intervals_agree_with_scipy(level):
    mean, var = np.array([1.0, -3.0]), np.array([0.0, 7.0])
    found = practice.prediction_interval(mean, var, 0.3, level)
    assert_allclose(found, norm.interval(level, mean, np.sqrt(var + 0.3)), rtol=1e-9)


@pytest.mark.parametrize("kernel", KERNELS)
def test_leave_one_out_agrees_with_refitting_scikit_learn(kernel):
    X, y, _ = problem(8, 0)
    X[1] = X[0]
    for i, (mean, var) in enumerate(np.transpose(practice.leave_one_out(X, y, kernel, 0.1))):
        gp = fitted(np.delete(X, i, axis=0), np.delete(y, i), kernel + WhiteKernel(0.1))
        assert_allclose([[mean], [var**0.5]], gp.predict(X[[i]], return_std=True), rtol=1e-9)


def test_the_calibration_factor_is_the_most_likely_scale():
    y, mean, sd = np.random.default_rng(0).uniform(0.5, 3, (3, 20))
    _, scale = norm.fit((y - mean) / sd, floc=0)
    assert_allclose(practice.calibration_factor(y, mean, sd**2), scale)


@pytest.mark.parametrize("kernel", KERNELS)
def test_choices_agree_with_refitting_scikit_learn(kernel):
    X, _, candidates = problem(4, 70)
    chosen = practice.choose_next_points(X, candidates, kernel, 2.0, 10)
    for step, pick in enumerate(chosen):
        seen = np.vstack([X, candidates[chosen[:step]]])
        _, sd = fitted(seen, np.zeros(len(seen)), kernel, 2.0).predict(candidates, return_std=True)
        sd[chosen[:step]] = 0
        assert pick == sd.argmax()


@pytest.mark.parametrize("mean", [-15.0, -2.0, 1.0, 9.0])
def test_expected_improvement_agrees_with_its_integral(mean):
    with mpmath.workdps(25):
        exact = mpmath.quad(lambda f: (f - 1) * mpmath.npdf(f, mean, 2), [1, 3, 12, 40])
    found = practice.expected_improvement(np.array([mean]), np.array([4.0]), 1.0)
    assert_allclose(found, float(exact), rtol=1e-9)


def test_sparse_prediction_agrees_with_mpmath_where_kuu_is_ill_conditioned():
    (X, y), Xs, Z = lesson.waves(12), np.array([[1.0], [7.5]]), np.linspace(3, 5, 7)[:, None]
    k, noise_var = Smooth(), 1e-4
    with mpmath.workdps(40):
        Kuu, Kuf, Ksu = (mpmath.matrix(k(A, B).tolist()) for A, B in [(Z, Z), (Z, X), (Xs, Z)])
        S = (Kuu + Kuf * Kuf.T / noise_var) ** -1
        mean = Ksu * S * Kuf * mpmath.matrix(y.tolist()) / noise_var
        change = Ksu * (S - Kuu**-1) * Ksu.T
        exact = np.array([list(mean), [1 + change[i, i] for i in range(2)]], dtype=float)
    assert_allclose(practice.sparse_gp_predict(X, y, Xs, Z, k, noise_var), exact, rtol=1e-7)


@pytest.mark.parametrize("kernel", KERNELS)
def test_inducing_points_at_the_data_give_scikit_learns_gp(kernel):
    X, y, Xs = problem(7, 70)
    mean, sd = fitted(X, y, kernel, 0.2).predict(Xs, return_std=True)
    assert_allclose(practice.sparse_gp_predict(X, y, Xs, X, kernel, 0.2), [mean, sd**2], rtol=1e-7)


def test_sparse_prediction_needs_no_square_matrix_of_training_or_test_points():
    (X, y), Z = lesson.waves(20_000), np.linspace(0, 10, 13)[:, None]
    tracemalloc.start()
    try:
        practice.sparse_gp_predict(X, y, X[:5000], Z, Smooth(), 0.09)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


def test_the_simulated_examples_use_their_most_likely_parameters():
    misfits = figure("misfits")
    cases = [(*lesson.reactor(), *REACTOR)]
    models = lesson.MISFIT_MODELS.values()
    cases += [(misfits["x"][:, None], y, *m) for y, m in zip(misfits["y"], models, strict=True)]
    for X, y, smooth, noise_var in cases:
        kernel = smooth.height * RBF(smooth.scale) + WhiteKernel(noise_var)
        best = GaussianProcessRegressor(kernel).fit(X, y).kernel_
        assert_allclose(best.theta, kernel.theta, atol=0.05)
    assert_allclose(misfits["factor"], 1, atol=0.05)


def test_the_claims_about_intervals():
    shares = figure("intervals", level=0.95)
    assert_allclose([shares["observation holds"], shares["latent holds"]], [0.95, 2 / 3], atol=0.04)
    curves, places = figure("extrapolation", degree=3), np.array([*lesson.PLACES.values()])
    columns = np.searchsorted(curves["x"], places)
    rows = [
        " | ".join(f"{low:.0f} to {high:.0f}" for low, high in curves[model][1:, columns].T)
        for model in ("gp", "polynomial")
    ]
    rows.append(" | ".join(f"{value:.0f}" for value in lesson.true_conversion(places)))
    text = lesson_text("extrapolation-reading").replace("\N{MINUS SIGN}", "-")
    assert all(row in text for row in rows), rows


def test_the_claims_about_residuals():
    faulty, sound = figure("outlier", fault=-10), figure("outlier", fault=0)
    run = lesson.FAULTY_RUN
    assert lesson.TEMPERATURES[run] == 228
    assert faulty["left out"][run] < faulty["left in"][run] < -2
    assert (faulty["left out"] > sound["left out"])[run + 1 : run + 4].all()
    assert 2 <= (np.abs(sound["left out"]) > 1.96).sum() <= 4
    believed = figure("calibration", noise_sd=1.0)
    assert_allclose([believed["factor"], believed["raw"][-1]], [2.5, 2 / 3], atol=0.02)


def test_the_claims_about_where_to_measure():
    at_once, in_turn = figure("design", n_points=8)["picks"]
    assert at_once[:4].min() > 290
    assert_array_equal(in_turn[[0, 1, 2, 3, 4, 6]], [300, 284, 140, 276, 298, lesson.PLACES["B"]])
    (X, y), candidates = lesson.reactor(), np.arange(140.0, 301.0, 2.0)[:, None]
    mean, var = lesson.predict(SOLVED, X, y, candidates, *REACTOR)
    assert_allclose(lesson.PRIOR_MEAN + np.array([y.max(), mean.max()]), [91.4, 88.8], atol=0.05)
    tried = []
    for _ in range(3):
        mean, var = lesson.predict(SOLVED, X, y, candidates, *REACTOR)
        tried.append(candidates[practice.expected_improvement(mean, var, mean.max()).argmax()])
        X = np.vstack([X, tried[-1]])
        y = np.append(y, lesson.true_conversion(tried[-1]) - lesson.PRIOR_MEAN)
    assert tried[0] == 300
    assert all(220 <= temperature <= 245 for temperature in tried[1:])


def test_the_claims_about_the_search(monkeypatch):
    def values(strategy, runs):
        return lesson.objective(np.array(lesson.search(SOLVED, strategy, runs)["tried"][3:-1]))

    assert_array_equal(values("expected improvement", 3) > 1.4, [False, False, True])
    assert values("highest mean", 8).max() < 0.81
    for lengthscale in (3.0, 0.1):
        monkeypatch.setattr(lesson, "SEARCH_KERNEL", Smooth(lengthscale))
        assert values("expected improvement", 6).max() < 0.81


def test_the_claims_about_inducing_points():
    enough, few = figure("inducing_points", n_inducing=13), figure("inducing_points", n_inducing=6)
    within_data = (enough["x"] >= 0) & (enough["x"] <= 10)
    assert np.abs(enough["band"] - enough["exact"])[:, within_data].max() < 0.08
    assert (few["band"][0] > few["exact"][1]).any()  # narrow, and wholly above the exact band


@pytest.mark.parametrize("model", lesson.CO2_MODELS)
def test_the_co2_table_is_what_scikit_learn_gives(model):
    parts = lesson.CO2_MODELS[model]
    kernel = parts["trend"][1] * RBF(parts["trend"][0]) + WhiteKernel(parts["noise_var"])
    if season := parts.get("season"):
        yearly = ExpSineSquared(season[0], 1.0, periodicity_bounds="fixed")
        kernel += season[1] * yearly * RBF(season[2])
    if irregular := parts.get("irregular"):
        kernel += irregular[1] * Matern(irregular[0], nu=1.5)
    X, ppm, X_later, ppm_later = lesson.co2()
    y = ppm - ppm.mean()
    gp = fitted(X, y, kernel)
    evidence, slope = gp.log_marginal_likelihood(kernel.theta, eval_gradient=True)
    assert np.abs(slope).max() < 0.5  # an optimum, to the three digits recorded

    mean, sd = gp.predict(X_later, return_std=True)
    errors = ppm_later - ppm.mean() - mean
    rmse, factor = np.sqrt(np.mean([errors**2, (errors / sd) ** 2], axis=1))
    inside = np.mean(np.abs(errors) <= norm.ppf(0.975) * sd)
    row = f"| {model} | {evidence:.1f} | {rmse:.2f} | {inside:.0%} | {factor:.2f} |"
    assert row in lesson_text("sklearn")

    ours = figure("co2_forecast", model=model)
    assert_allclose(ours["errors"], errors, atol=1e-5)
    assert_allclose(ours["band"][1], norm.ppf(0.975) * sd, rtol=1e-6)
    left_out = practice.leave_one_out(X, y, lesson.co2_kernel(SOLVED, model), parts["noise_var"])
    assert_allclose(practice.calibration_factor(y, *left_out), 1, atol=0.02)
    assert (errors < 0).all() == (model != "trend")
