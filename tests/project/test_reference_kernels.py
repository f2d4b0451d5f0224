"""The references of `kernels` against other implementations, and what its lesson claims."""

import mpmath
import numpy as np
import pytest
from sklearn.gaussian_process.kernels import RBF, DotProduct, ExpSineSquared, Matern

from grader.checks.inputs import grid, points, rows
from grader.runner.kernels import Smooth
from grader.runner.wire import Outcome
from grader.scoring.checkout import Checkout
from solutions.matern_kernel import expect as expect_matern_kernel
from solutions.stable_cholesky import expect as expect_stable_cholesky
from support import UNITS, references

kernels = references("kernels")

NUS = (0.5, 1.5, 2.5)


def two_sets(d):
    rng = np.random.default_rng(d)
    return points(rng, 7, d), points(rng, 5, d)


def figure(name, **settings):
    return Checkout().target(UNITS["kernels"], name, settings)


def error_and_coverage(data, key, start=0.0):
    scored = data["x"] >= start
    mean, sd = data[key][:, scored]
    errors = mean - data["truth"][scored]
    return np.sqrt(np.mean(errors**2)), np.mean(np.abs(errors) <= 1.96 * sd)


@pytest.mark.parametrize("nu", NUS)
def test_matern_agrees_with_scikit_learn(nu):
    A, B = two_sets(3)
    found = kernels.matern_kernel(A, B, 1.3, 2.5, nu)
    np.testing.assert_allclose(found, 2.5 * Matern(1.3, nu=nu)(A, B), rtol=1e-12)


def test_periodic_agrees_with_scikit_learn():
    A, B = two_sets(1)
    found = kernels.periodic_kernel(A, B, 0.7, 2.5, 1.9)
    np.testing.assert_allclose(found, 2.5 * ExpSineSquared(0.7, 1.9)(A, B), rtol=1e-12)


def test_ard_agrees_with_scikit_learn():
    (A, B), lengthscales = two_sets(3), np.array([0.5, 4.0, 1.3])
    found = kernels.ard_rbf_kernel(A, B, lengthscales, 2.5)
    np.testing.assert_allclose(found, 2.5 * RBF(lengthscales)(A, B), rtol=1e-12)


def test_a_combination_agrees_with_scikit_learn():
    (A, B), a, b, c = two_sets(2), RBF(2.0), Matern(0.8), DotProduct(0.5)
    found = kernels.combine_kernels(A, B, [[a], [b, c, c]])
    np.testing.assert_allclose(found, (a + b * c * c)(A, B), rtol=1e-12)


def test_the_kernels_stay_exact_for_timestamps():
    now, later = rows(1.7e9), rows(1.7e9 + 1)
    assert kernels.matern_kernel(now, later, 3.0, 1.0, 0.5) == pytest.approx(np.exp(-1 / 3), 1e-14)
    assert kernels.periodic_kernel(now, later, 1.0, 1.0, 6.0) == pytest.approx(np.exp(-0.5), 1e-14)
    assert kernels.ard_rbf_kernel(now, later, np.full(1, 3.0)) == pytest.approx(
        np.exp(-1 / 18), 1e-14
    )


@pytest.mark.parametrize("rung", [0.0, 1e-10, 1e-7, 1e-4])
def test_the_factor_and_its_tolerance_agree_with_mpmath(rung):
    X = grid(0, 3, 5)
    K = Smooth()(X, X)
    if rung:
        K -= (np.linalg.eigvalsh(K)[0] + rung / 2) * np.eye(5)
    with mpmath.workdps(40):
        exact = mpmath.cholesky(mpmath.matrix(K.tolist()) + rung * mpmath.eye(5))
    exact = np.array(exact.tolist(), dtype=float)
    L, jitter = kernels.stable_cholesky(K)
    assert jitter == rung
    np.testing.assert_allclose(L, exact, atol=1e-9)
    expected = expect_stable_cholesky(kernels.stable_cholesky, K)
    assert expected.judge(Outcome([exact, np.array(rung)])) is None


@pytest.mark.parametrize(("rung", "passes"), [(0.0, True), (1e-10, True), (1e-9, False)])
def test_a_singular_matrix_leaves_two_rungs_open(rung, passes):
    K = np.ones((2, 2))
    L = np.linalg.cholesky(K + max(rung, 1e-15) * np.eye(2))
    fault = expect_stable_cholesky(kernels.stable_cholesky, K).judge(Outcome([L, np.array(rung)]))
    assert (fault is None) == passes


@pytest.mark.parametrize("d", [1, 3, 12])
def test_the_tolerance_covers_the_expansion_at_100_lengthscales(d):
    rng = np.random.default_rng(d)
    A = rng.uniform(0.95, 1, (200, d)) * 100 / d**0.5
    B = A + 10.0 ** rng.uniform(-14, -4, (200, 1))
    r2 = np.maximum((A**2).sum(1)[:, None] + (B**2).sum(1) - 2 * A @ B.T, 0)
    expected = expect_matern_kernel(kernels.matern_kernel, A, B, 1.0, 100.0, 0.5)
    assert expected.fault(100 * np.exp(-np.sqrt(r2))) is None


def test_the_expansion_goes_negative_and_loses_timestamps():
    def expanded(x, y):
        return x * x + y * y - 2 * x * y

    assert expanded(0.3, 0.300000001) < 0
    assert abs(expanded(1.7e9, 1.7e9 + 1) - 1) >= 1


@pytest.mark.parametrize(
    ("key", "lengthscale", "quoted"),
    [("rbf", 1.0, (0.27, 0.23)), ("rbf", 0.1, (0.50, 0.98)), ("matern", 3.0, (0.20, 0.94))],
)
def test_too_smooth_a_kernel_is_overconfident_on_rough_data(key, lengthscale, quoted):
    found = error_and_coverage(figure("rough", lengthscale=lengthscale), key)
    assert found == pytest.approx(quoted, abs=0.005)


def test_each_term_improves_the_forecast():
    recipes = ("short RBF", "linear + periodic", "linear + periodic + linear * periodic")
    errors = [error_and_coverage(figure("forecast", recipe=r), "fit", 9.0)[0] for r in recipes]
    assert errors[0] > 2 * errors[1] > 4 * errors[2]


def test_ard_switches_off_an_irrelevant_input_but_not_a_weak_one():
    irrelevant, weak = (figure("relevance", effect=effect)["errors"] for effect in (0.0, 0.3))
    assert irrelevant.min(axis=1).argmin() == len(irrelevant) - 1
    assert (irrelevant.min(), irrelevant.diagonal().min()) == pytest.approx((0.13, 0.19), abs=0.005)
    assert weak.min() == weak.diagonal().min()


def test_the_periodic_formula_is_no_kernel_in_the_plane():
    r = rows(0, 1, 1, 1, 0, 2**0.5, 1, 2**0.5, 0)
    K = kernels.periodic_kernel(r, rows(0)).reshape(3, 3)
    assert (K[1, 2], np.linalg.eigvalsh(K)[0]) == pytest.approx((0.16, -0.34), abs=0.005)
    with pytest.raises(np.linalg.LinAlgError):
        kernels.stable_cholesky(K)
