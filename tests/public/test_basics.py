"""Known values and properties. `make test` runs these after the examples in the answer key."""

import numpy as np
import pytest

from grader.checks.draws import Draws
from grader.checks.expect import Close
from grader.runner.kernels import Smooth

kernel = pytest.mark.task("rbf_kernel_manual")
mean = pytest.mark.task("gp_predict_mean")
variance = pytest.mark.task("gp_predict_variance")
prior = pytest.mark.task("sample_gp_prior")

RBF = Smooth()  # lengthscale 1, variance 1
X, Y = np.array([[0.0], [1.0]]), np.array([1.0, 2.0])
MIDDLE, FAR = np.array([[0.5]]), np.array([[50.0]])
L = np.linalg.cholesky(RBF(X, X) + 0.01 * np.eye(2))


@kernel
def test_a_point_and_itself_give_the_variance(student):
    student.gives(Close([[2.5]], 1e-5), MIDDLE, MIDDLE, 0.3, 2.5)


@kernel
def test_one_lengthscale_apart_gives_the_variance_times_e_to_the_minus_half(student):
    student.gives(Close([[3 * 0.6065306597]], 1e-5), X[:1], X[1:], 1.0, 3.0)


@kernel
def test_swapping_the_sets_transposes_the_matrix(student, rng):
    A, B = rng.normal(size=(3, 5)), rng.normal(size=(4, 5))
    student.gives(Close(student(A, B, 2.0, shape=(3, 4)).T, 1e-9), B, A, 2.0)


@mean
def test_the_two_point_example(student):
    student.gives(Close([1.6377608998], 1e-5), X, Y, MIDDLE, RBF, 0.01)


@mean
def test_far_from_the_data_the_mean_is_zero(student):
    student.gives(Close([0.0], 1e-9), X, Y, FAR, RBF, 0.01)


@mean
def test_with_little_noise_the_mean_passes_through_the_data(student):
    student.gives(Close(Y, 1e-3), X, Y, X, RBF)


@variance
def test_the_variance_in_the_two_point_example(student):
    student.gives(Close([0.0364540525], 1e-5), X, MIDDLE, RBF, L, 0.01)


@variance
def test_far_from_the_data_the_variance_is_the_prior_variance(student):
    student.gives(Close([1.0], 1e-5), X, FAR, RBF, L, 0.01)


@variance
def test_at_a_training_point_the_variance_is_below_the_noise(student):
    at_data = student(X, X, RBF, L, 0.01, shape=(2,))
    assert (at_data < 0.01).all(), f"{at_data}, expected less than noise_var = 0.01"


@prior
def test_many_draws_have_the_covariance_of_the_kernel(student):
    points, k = np.array([[0.0], [2.0], [0.7], [-1.5], [3.0], [1.2]]), Smooth(0.8, 3.0)
    student.gives(Draws(np.zeros(6), k(points, points), 4000), points, k, 4000)


@prior
def test_a_draw_takes_one_value_at_a_repeated_point(student):
    draws = student(np.array([[0.3], [2.0], [0.3]]), RBF, 5, shape=(5, 3))
    gap = np.abs(draws[:, 0] - draws[:, 2]).max()
    assert gap < 0.03, f"values {gap:.3g} apart at one and the same point"
