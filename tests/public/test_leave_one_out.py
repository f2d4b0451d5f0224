"""Known values and properties. `make test` runs these after the examples in the answer key."""

import numpy as np

from grader.authoring import Close, Parts, Smooth, widened

RBF = Smooth()  # lengthscale 1, variance 1
X = np.array([[0.0], [1.0]])
Y = np.array([1.0, 2.0])


def mean_and_var(mean, var, slack):
    return Parts({"mean": Close(mean, widened(slack)), "var": Close(var, widened(slack))})


def test_two_points_predict_each_other(student):
    student.gives(mean_and_var([1.201051, 0.600525], [0.645763] * 2, 2e-5), X, Y, RBF, 0.01)


def test_a_point_far_from_the_rest_gets_the_prior_plus_the_noise(student):
    student.gives(mean_and_var([0.0, 0.0], [1.25, 1.25], 1e-4), 50 * X, Y, RBF, 0.25)


def test_each_of_40_points_is_predicted_from_its_twin(student):
    twins = np.repeat(50.0 * np.arange(20), 2)[:, None]
    y = np.linspace(-1, 1, 40)
    other = y.reshape(20, 2)[:, ::-1].ravel()
    student.gives(mean_and_var(other / 2, np.full(40, 1.5), 1e-4), twins, y, RBF, 1.0)


def test_tiny_targets_keep_their_digits(student):
    mean = Close([1.201051e-9, 0.600525e-9], widened(2e-14))
    var = Close([0.645763] * 2, widened(2e-5))
    student.gives(Parts({"mean": mean, "var": var}), X, Y / 1e9, RBF, 0.01)
