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
