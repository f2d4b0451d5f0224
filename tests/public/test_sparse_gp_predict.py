"""Known values and properties. `make test` runs these after the examples in the answer key."""

import numpy as np

from grader.authoring import Close, Parts, Shaped, Smooth, widened

RBF = Smooth()  # lengthscale 1, variance 1
X = np.array([[0.0], [1.0]])
Y = np.array([1.0, 2.0])
MIDDLE = np.array([[0.5]])
FAR = np.array([[50.0]])


def mean_and_var(mean, var, slack):
    return Parts({"mean": Close(mean, widened(slack)), "var": Close(var, widened(slack))})


def test_inducing_points_at_the_data_give_the_exact_gp(student):
    student.gives(mean_and_var([1.637761], [0.036454], 1e-3), X, Y, MIDDLE, X.copy(), RBF, 0.01)


def test_far_from_the_inducing_points_the_prior_returns(student):
    student.gives(mean_and_var([0.0], [1.0], 1e-5), X, Y, FAR, MIDDLE, RBF, 0.01)


def test_20000_points_fit_in_memory(student):
    many = np.linspace(-1, 2, 20_000)[:, None]
    y = RBF(many, X) @ Y  # a function that the two inducing points can express
    found = Parts({"mean": Close(RBF(MIDDLE, X) @ Y, widened(1e-3)), "var": Shaped((1,))})
    student.gives(found, many, y, MIDDLE, X, RBF, 0.1)


def test_every_one_of_20000_observations_counts(student):
    many, y = np.full((20_000, 1), 0.5), np.append(np.zeros(19_999), 20_000.0)
    found = mean_and_var([1 / 1.00005], [1 / 20_001], 1e-5)
    student.gives(found, many, y, MIDDLE, MIDDLE.copy(), RBF, 1.0)
