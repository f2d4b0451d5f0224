"""The reference of unit `basics` against independent sources, and the lesson's claims."""

import tracemalloc
from functools import partial

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, DotProduct, Matern

from grader.scoring.checkout import Checkout
from grader.student.figures import figures_of
from notebooks.figures import basics as lesson
from support import UNITS, references

basics = references("basics")

RBF_UNIT = basics.rbf_kernel_manual
TWO_X, TWO_Y, HALFWAY = np.array([[0.0], [1.0]]), np.array([1.0, 2.0]), np.array([[0.5]])
KERNELS = [2.5 * RBF(0.7), 0.3 * Matern(1.5, nu=1.5), DotProduct(0.5) ** 2 + RBF(2.0)]


def variance(X, X_test, kernel_fn, noise_var):
    L = np.linalg.cholesky(kernel_fn(X, X) + noise_var * np.eye(len(X)))
    return basics.gp_predict_variance(X, X_test, kernel_fn, L, noise_var)


def test_the_known_values():
    assert_allclose(RBF_UNIT(TWO_X, TWO_X, 1, 3)[0], [3, 3 * 0.6065306597], rtol=1e-10)
    assert_allclose(RBF_UNIT(np.zeros((1, 2)), np.array([[3.0, 4.0]]), 4, 3), 1.3735, atol=5e-5)
    mean = basics.gp_predict_mean(TWO_X, TWO_Y, HALFWAY, RBF_UNIT, 0.01)
    assert_allclose(mean, 1.6377608998, rtol=0, atol=5e-11)
    assert_allclose(variance(TWO_X, HALFWAY, RBF_UNIT, 0.01), 0.0364540525, rtol=0, atol=5e-11)


@pytest.mark.parametrize("d", [1, 2, 7])
def test_the_kernel_agrees_with_scikit_learn(d):
    A, B = np.split(np.random.default_rng(d).normal(size=(13, d)), [5])
    assert_allclose(RBF_UNIT(A, B, 1.7, 0.4), (0.4 * RBF(1.7))(A, B), rtol=1e-13)


@pytest.mark.parametrize("kernel", KERNELS, ids=["rbf", "matern", "not stationary"])
@pytest.mark.parametrize(("N", "M", "d"), [(1, 1, 1), (20, 64, 1), (30, 129, 3)])
def test_predictions_agree_with_scikit_learn(kernel, N, M, d):
    rng = np.random.default_rng(N)
    X, y, X_test = rng.normal(size=(N, d)), rng.normal(3, 1, N), rng.normal(size=(M, d))
    model = GaussianProcessRegressor(kernel, alpha=0.03, optimizer=None).fit(X, y)
    mean, deviation = model.predict(X_test, return_std=True)
    assert_allclose(basics.gp_predict_mean(X, y, X_test, kernel, 0.03), mean, atol=1e-10)
    assert_allclose(variance(X, X_test, kernel, 0.03), deviation**2, atol=1e-10)


def test_predictions_agree_with_mpmath_on_close_and_repeated_points():
    x, x_test = np.append(np.linspace(0, 2, 11), 1.0), np.array([0.33, 1.0, 2.9])
    y, noise_var = np.sin(3 * x), 1e-4
    with mpmath.workdps(30):

        def k(left, right):
            return mpmath.matrix(
                [[2 * mpmath.exp(-2 * (mpmath.mpf(a) - b) ** 2) for b in right] for a in left]
            )

        weights = k(x_test, x) * (k(x, x) + noise_var * mpmath.eye(len(x))) ** -1
        mean = [float(value) for value in weights * mpmath.matrix(y.tolist())]
        explained = weights * k(x, x_test)
        var = [float(2 - explained[i, i]) for i in range(len(x_test))]
    X, X_test, kernel_fn = (
        x[:, None],
        x_test[:, None],
        partial(RBF_UNIT, lengthscale=0.5, variance=2),
    )
    assert_allclose(basics.gp_predict_mean(X, y, X_test, kernel_fn), mean, rtol=1e-10)
    assert_allclose(variance(X, X_test, kernel_fn, noise_var), var, rtol=1e-9)


def test_the_kernel_is_exact_on_unix_timestamps_one_second_apart():
    seconds = np.arange(6.0)[:, None]
    stamps = 1_700_000_000 + seconds
    assert_array_equal(RBF_UNIT(stamps, stamps, 1.3), RBF_UNIT(seconds, seconds, 1.3))


def test_the_variance_needs_no_matrix_over_the_test_points():
    X_test = np.linspace(0, 1, 3000)[:, None]
    tracemalloc.start()
    try:
        variance(TWO_X, X_test, RBF_UNIT, 0.01)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < len(X_test) ** 2 * X_test.itemsize / 50


def test_draws_have_the_kernels_covariance_where_it_is_singular():
    X, kernel, count = np.append(np.linspace(0, 3, 60), 0.0)[:, None], KERNELS[0], 20_000
    draws = basics.sample_gp_prior(X, kernel, count, random_state=0)
    standard_error = 2.5 * np.sqrt(2 / count)
    assert_allclose(draws.T @ draws / count, kernel(X), atol=5 * standard_error)
    assert_allclose(draws[:, 0], draws[:, -1], atol=1e-5)


def test_the_same_random_state_gives_the_same_draws():
    first, again, other = (basics.sample_gp_prior(TWO_X, RBF_UNIT, 3, seed) for seed in (0, 0, 1))
    assert_array_equal(first, again)
    assert not np.allclose(first, other)


@pytest.mark.parametrize("noise_var", lesson.NOISE_VARS)
def test_the_latent_variance_at_a_measured_input_is_below_the_noise(noise_var):
    X = np.array(lesson.X_MEASURED)[:, None]
    assert (variance(X, X, RBF_UNIT, noise_var) < noise_var).all()


def test_a_short_lengthscale_gives_a_wide_band_and_a_long_one_misses_the_truth():
    def band(lengthscale):
        unit = UNITS["basics"]
        settings = figures_of(unit)["posterior"].defaults | {"lengthscale": lengthscale}
        data = Checkout().target(unit, "posterior", settings)
        half_width = lesson.Z95 * data["deviation"]
        errors = data["mean"] - lesson.hidden_function(lesson.grid())
        return np.median(half_width), np.mean(abs(errors) < half_width)

    (short, _), (right, covered), (long, still_covered) = map(band, (0.1, 1.0, 10.0))
    assert short > 1.9 > right > 0.2 > long
    assert covered > 0.95
    assert still_covered < 0.1


def test_a_hundred_readings_leave_a_tenth_of_the_noises_deviation():
    X = np.zeros((100, 1))
    assert_allclose(np.sqrt(variance(X, X[:1], RBF_UNIT, 0.01)), 0.01, rtol=1e-4)
