"""Known values and properties. `make test` runs these after the examples in the answer key."""

from functools import partial

import numpy as np
import pytest

from grader.checks.expect import Close, Parts, Raises, Shaped
from grader.runner.kernels import Polynomial, Smooth

matern = pytest.mark.task("matern_kernel")
periodic = pytest.mark.task("periodic_kernel")
ard = pytest.mark.task("ard_rbf_kernel")
combine = pytest.mark.task("combine_kernels")
cholesky = pytest.mark.task("stable_cholesky")

ORIGIN, CORNER = np.array([[0.0, 0.0]]), np.array([[3.0, 4.0]])
ZERO = np.array([[0.0]])


@matern
def test_the_three_values_at_one_lengthscale(student):
    for nu, value in [(0.5, 0.7357589), (1.5, 0.9667154), (2.5, 1.0479882)]:
        student.gives(Close([[value]], 1e-5), ORIGIN, CORNER, 5.0, 2.0, nu)


@matern
def test_a_point_and_itself_give_the_variance(student, rng):
    X = rng.normal(size=(12, 5))
    for nu in (0.5, 1.5, 2.5):
        diagonal = np.diag(student(X, X, 1.0, 2.5, nu, shape=(12, 12)))
        assert np.allclose(diagonal, 2.5, atol=2e-5), f"{diagonal} for nu = {nu}, expected 2.5"


@periodic
def test_whole_periods_apart_gives_the_variance(student):
    student.gives(Close([[3.0] * 3], 1e-5), ZERO, np.array([[2.5], [-5.0], [25.0]]), 0.7, 3.0, 2.5)


@periodic
def test_half_a_period_apart_gives_the_variance_times_e_to_the_minus_two(student):
    student.gives(Close([[3 * 0.1353352832]], 1e-5), ZERO, np.array([[1.25]]), 1.0, 3.0, 2.5)


@ard
def test_equal_lengthscales_give_the_rbf_kernel(student, rng):
    A, B = rng.normal(size=(3, 5)), rng.normal(size=(4, 5))
    student.gives(Close(Smooth(2.5, 3.0)(A, B), 1e-5), A, B, np.full(5, 2.5), 3.0)


@ard
def test_an_input_with_an_enormous_lengthscale_has_no_effect(student):
    student.gives(Close([[0.6065306597]], 1e-5), ORIGIN, CORNER, np.array([3.0, 1e8]))


@combine
def test_a_product_of_rbf_kernels_is_a_narrower_one(student, rng):
    A, B = rng.normal(size=(3, 2)), rng.normal(size=(4, 2))
    student.gives(Close(Smooth(1.0)(A, B), 1e-5), A, B, [[Smooth(2.0)] * 4])


@combine
def test_the_kernels_may_be_plain_functions(student):
    a, b, c = (partial(Polynomial(0.0, value)) for value in (2.0, 3.0, 4.0))  # no + or * on these
    student.gives(Close([[14.0]], 1e-4), ORIGIN, CORNER, [[a], [b, c]])


@cholesky
def test_every_rung_is_on_the_ladder(student):
    for rung in (1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10):
        K = np.diag([1.0, -rung / 2])
        student.gives(Parts({"L": Shaped((2, 2)), "jitter": Close(rung, 1e-6 * rung)}), K)


@cholesky
def test_on_a_dense_grid_the_factor_gives_the_jittered_matrix_back(student):
    X = np.linspace(0, 2, 40)[:, None]
    K = Smooth()(X, X)
    L, jitter = student.gives(Parts({"L": Shaped(K.shape), "jitter": Close(0.0, 1.01e-10)}), K)
    miss = np.abs(L @ L.T - K - jitter * np.eye(40)).max()
    assert miss < 1e-12, f"L L^T misses K + jitter * I by {miss:.3g}"


@cholesky
def test_a_negative_variance_raises_the_error(student):
    student.gives(Raises("LinAlgError"), np.array([[-1.0]]))
