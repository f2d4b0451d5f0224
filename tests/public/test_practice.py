"""Known values and properties. `make test` runs these after the examples in the answer key."""

import numpy as np
import pytest

from grader.checks.expect import Close, Parts, Shaped
from grader.runner.kernels import Smooth

interval = pytest.mark.task("prediction_interval")
loo = pytest.mark.task("leave_one_out")
calibration = pytest.mark.task("calibration_factor")
choice = pytest.mark.task("choose_next_points")
improvement = pytest.mark.task("expected_improvement")
sparse = pytest.mark.task("sparse_gp_predict")

RBF = Smooth()  # lengthscale 1, variance 1
X, Y = np.array([[0.0], [1.0]]), np.array([1.0, 2.0])
MIDDLE, FAR = np.array([[0.5]]), np.array([[50.0]])
TINY = np.array([1e-8, 1e-7])


def mean_and_var(mean, var, slack):
    return Parts({"mean": Close(mean, slack), "var": Close(var, slack)})


def check_no_floor(implied):
    """`implied` are the variances behind the results for TINY. A jitter cancels; a floor not."""
    assert np.isclose(implied[1] - implied[0], TINY[1] - TINY[0], rtol=0.1, atol=0), (
        f"var 1e-08 and 1e-07 act like {implied[0]:.3g} and {implied[1]:.3g}. "
        "Is there a floor or a cut-off above 1e-10?"
    )


@interval
def test_the_95_percent_interval_reaches_1_96_deviations(student):
    ends = Parts({"lower": Close([6.08], 1e-3), "upper": Close([13.92], 1e-3)})
    student.gives(ends, np.array([10.0]), np.array([3.0]), 1.0)


@interval
def test_where_the_function_is_known_the_noise_remains(student):
    ends = Parts({"lower": Close(Y - 3, 1e-3), "upper": Close(Y + 3, 1e-3)})
    student.gives(ends, Y, np.zeros(2), 9.0, 0.6826894921)  # one deviation either way


@loo
def test_two_points_predict_each_other(student):
    student.gives(mean_and_var([1.201051, 0.600525], [0.645763] * 2, 2e-5), X, Y, RBF, 0.01)


@loo
def test_a_point_far_from_the_rest_gets_the_prior_plus_the_noise(student):
    student.gives(mean_and_var([0.0, 0.0], [1.25, 1.25], 1e-4), 50 * X, Y, RBF, 0.25)


@calibration
def test_errors_of_one_deviation_give_a_factor_of_one(student):
    student.gives(Close(1.0, 1e-5), np.array([3.0, -1.0]), Y, np.array([4.0, 9.0]))


@calibration
def test_errors_that_all_point_one_way_still_count(student):
    student.gives(Close(3.0, 1e-5), Y + 6, Y, np.array([4.0, 4.0]))


@calibration
def test_tiny_variances_give_large_factors(student):
    factors = np.array([student(np.ones(1), np.zeros(1), var, shape=()) for var in TINY[:, None]])
    check_no_floor(1 / factors**2)


@choice
def test_a_pick_makes_its_neighbour_less_attractive(student):
    student.gives(Close([2, 0]), X[:1], np.array([[-1.0], [1.5], [2.0]]), RBF, 0.01, 2)


@choice
def test_no_candidate_is_chosen_twice_however_noisy_its_observation(student):
    student.gives(Close([1, 0]), np.zeros((5, 1)), np.array([[0.0], [50.0]]), RBF, 10.0, 2)


@improvement
def test_a_mean_equal_to_the_best_is_worth_0_4_deviations(student):
    student.gives(Close([0.398942, 0.797885], 1e-5), np.full(2, 3.0), Y**2, 3.0)


@improvement
def test_a_known_value_is_worth_its_lead_or_nothing(student):
    student.gives(Close([0.0, 0.5], 1e-5), Y, np.zeros(2), 1.5)


@improvement
def test_a_tiny_variance_is_still_worth_something(student):
    check_no_floor(2 * np.pi * student(np.zeros(2), TINY, 0.0, shape=(2,)) ** 2)


@sparse
def test_inducing_points_at_the_data_give_the_exact_gp(student):
    student.gives(mean_and_var([1.637761], [0.036454], 1e-3), X, Y, MIDDLE, X.copy(), RBF, 0.01)


@sparse
def test_far_from_the_inducing_points_the_prior_returns(student):
    student.gives(mean_and_var([0.0], [1.0], 1e-5), X, Y, FAR, MIDDLE, RBF, 0.01)


@sparse
def test_20000_points_fit_in_memory(student):
    many = np.linspace(-1, 2, 20_000)[:, None]
    y = RBF(many, X) @ Y  # a function that the two inducing points can express
    found = Parts({"mean": Close(RBF(MIDDLE, X) @ Y, 1e-3), "var": Shaped((1,))})
    student.gives(found, many, y, MIDDLE, X, RBF, 0.1)
