"""Known values and properties. `make test` runs these after the examples in the answer key."""

import numpy as np
import pytest

from grader.checks.expect import Close, Parts, Shaped
from grader.runner.kernels import Smooth

scaling = pytest.mark.task("standardize")
likelihood = pytest.mark.task("log_marginal_likelihood")
gradient = pytest.mark.task("log_marginal_likelihood_grad")
fit = pytest.mark.task("fit_hyperparameters")

RBF = Smooth()  # lengthscale 1, variance 1
X, Y = np.array([[0.0], [1.0]]), np.array([1.0, 2.0])
THREE_NUMBERS = Parts(dict.fromkeys(("lengthscale", "variance", "noise_var"), Shaped(())))


def standardized(Z, mean, scale):
    return Parts({"Z": Close(Z, 1e-4), "mean": Close(mean, 1e-6), "scale": Close(scale, 1e-4)})


@scaling
def test_two_values_become_minus_one_and_one(student):
    student.gives(standardized([[-1.0], [1.0]], [3.0], [2.0]), np.array([[1.0], [5.0]]))


@scaling
def test_a_change_of_units_leaves_z_as_it_was(student):
    celsius = np.array([[0.0], [10.0]])
    both = np.hstack([celsius, 1.8 * celsius + 32])
    student.gives(standardized([[-1.0, -1.0], [1.0, 1.0]], [5.0, 41.0], [5.0, 9.0]), both)


@likelihood
def test_the_two_point_example(student):
    student.gives(Close(-3.6356862604, 1e-4), X, Y, RBF, 0.01)


@likelihood
def test_distant_points_add_their_log_likelihoods(student):
    apart = student(X[:1], Y[:1], RBF, 0.5, shape=()) + student(X[1:], Y[1:], RBF, 0.5, shape=())
    student.gives(Close(apart, 1e-5), 50 * X, Y, RBF, 0.5)


@gradient
def test_one_point_says_nothing_about_the_lengthscale(student):
    student.gives(Close([0, 1.125, 0.375], 2e-3), X[:1], np.array([4.0]), np.log([7.0, 3.0, 1.0]))


@gradient
def test_with_zero_targets_the_two_variance_slopes_add_up_to_minus_half_n(student, rng):
    slopes = student(rng.normal(size=(6, 2)), np.zeros(6), np.log([1.5, 2.0, 0.3]), shape=(3,))
    assert abs(slopes[1:].sum() + 3) < 0.01, f"{slopes[1:].sum():.4g} for 6 points, expected -3"


@fit
def test_for_one_point_the_variances_add_up_to_y_squared(student):
    _, *variances = student.gives(THREE_NUMBERS, X[:1], np.array([3.0]), np.log([[2.0, 3.0, 1.5]]))
    # These totals are within 0.1 of the best log likelihood.
    assert 5 < sum(variances) < 18.5, f"variance + noise_var = {sum(variances):.4g}, expected 9"


@fit
def test_repeated_measurements_reveal_the_noise(student):
    points, y = np.repeat(X / 2, 4, axis=0), np.array([4.0, 6, 4, 6, 1, 3, 1, 3])
    *_, noise_var = student.gives(THREE_NUMBERS, points, y, np.log([[0.6, 14.0, 0.6]]))
    assert 1 < noise_var < 1.8, f"noise_var = {noise_var:.4g}, expected about 1.33"
