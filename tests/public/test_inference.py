"""Known values and properties. `make test` runs these after the examples in the answer key."""

import numpy as np
import pytest

from grader.checks.draws import Draws
from grader.checks.expect import Close, Parts
from grader.runner.kernels import Smooth, Trend

logpdf = pytest.mark.task("gaussian_logpdf")
condition = pytest.mark.task("condition_gaussian")
posterior = pytest.mark.task("gp_posterior")
sampler = pytest.mark.task("sample_gp_posterior")
weights = pytest.mark.task("weight_space_predict")

RBF = Smooth()  # lengthscale 1, variance 1
X, Y = np.array([[0.0], [1.0]]), np.array([1.0, 2.0])
MIDDLE, FAR = np.array([[0.5]]), np.array([[50.0], [50.5], [52.0], [49.0], [53.0]])


def roughly(slack=1e-4, **parts):
    return Parts({name: Close(want, slack) for name, want in parts.items()})


@logpdf
def test_a_standard_normal_at_its_peak(student):
    student.gives(Close(-0.9189385332, 1e-5), np.zeros(1), np.zeros(1), np.eye(1))


@logpdf
def test_log_densities_of_independent_components_add_up(student):
    z, mean, variances = np.array([1.0, -3.0]), np.array([0.5, 2.0]), np.array([0.5, 6.0])
    each = [student(z[[i]], mean[[i]], np.diag(variances[[i]]), shape=()) for i in (0, 1)]
    student.gives(Close(sum(each), 1e-4), z, mean, np.diag(variances))


@logpdf
def test_it_is_right_where_even_the_root_of_the_determinant_underflows(student):
    n = 220
    student.gives(Close(n * 2.5349391063, 0.5), np.zeros(n), np.zeros(n), 0.001 * np.eye(n))


@condition
def test_an_independent_component_tells_nothing(student):
    cov = np.array([[2.0, 0.0, -1.0], [0.0, 5.0, 0.0], [-1.0, 0.0, 3.0]])
    untouched = roughly(mean=[1.0, 3.0], cov=[[2.0, -1.0], [-1.0, 3.0]])
    student.gives(untouched, np.array([1.0, 2.0, 3.0]), cov, np.array([1]), np.array([40.0]))


@condition
def test_conditioning_gives_the_two_point_example(student):
    near, far = np.exp(-1 / 8), np.exp(-1 / 2)
    cov = np.array([[1.01, near, far], [near, 1.0, near], [far, near, 1.01]])  # y(0), f(0.5), y(1)
    known = roughly(mean=[1.6377608998], cov=[[0.0364540525]])
    student.gives(known, np.zeros(3), cov, np.array([2, 0]), np.array([2.0, 1.0]))


@posterior
def test_the_two_point_example(student):
    student.gives(roughly(mean=[1.6377608998], cov=[[0.0364540525]]), X, Y, MIDDLE, RBF, 0.01)


@posterior
def test_far_from_the_data_the_posterior_is_the_prior(student):
    trend = Trend(3.0, -0.1)
    student.gives(roughly(mean=trend(FAR), cov=RBF(FAR, FAR)), X, Y, FAR, RBF, 0.01, trend)


@posterior
def test_targets_on_the_prior_mean_leave_it_where_it_is(student):
    student.gives(roughly(mean=[1.5], cov=[[0.0364540525]]), X, Y, MIDDLE, RBF, 0.01, Trend(1, 1))


@sampler
def test_far_from_the_data_the_draws_are_those_of_the_prior(student):
    k = Smooth(0.8, 3.0)
    student.gives(Draws(np.zeros(len(FAR)), k(FAR, FAR), 4000), X, Y, FAR, k, 0.1, 4000)


@sampler
def test_with_little_noise_the_draws_stay_that_close_to_the_data(student):
    apart = 50 * X
    student.gives(Draws(Y / 1.0001, np.eye(2) * 1e-4, 1000), apart, Y, apart, RBF, 1e-4, 1000)


@sampler
def test_a_draw_takes_one_value_at_a_repeated_point(student):
    draws = student(X, Y, np.array([[2.0], [0.3], [2.0]]), RBF, 0.1, 5, shape=(5, 3))
    gap = np.abs(draws[:, 0] - draws[:, 2]).max()
    assert gap < 0.03, f"values {gap:.3g} apart at one and the same point"


@weights
def test_a_feature_that_the_data_never_show_keeps_its_prior(student):
    Phi_train, Phi_test = np.array([[1.0, 0.0], [2.0, 0.0]]), np.array([[0.0, 2.0]])
    student.gives(roughly(mean=[0.0], var=[12.0]), Phi_train, Y, Phi_test, np.diag([1.0, 3.0]), 0.5)


@weights
def test_one_weight_per_point_gives_the_two_point_example(student):
    points, Phi = np.vstack([X, MIDDLE]), np.eye(3)
    known = roughly(mean=[1.6377608998], var=[0.0364540525])
    student.gives(known, Phi[:2], Y, Phi[2:], RBF(points, points), 0.01)
