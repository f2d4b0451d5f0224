"""Known values and properties. `make test` runs these after the examples in the answer key."""

import numpy as np

from grader.authoring import Close, Smooth, widened

RBF = Smooth()  # lengthscale 1, variance 1
X = np.array([[0.0], [1.0]])
Y = np.array([1.0, 2.0])


def test_the_two_point_example(student):
    student.gives(Close(-3.6356862604, widened(1e-4)), X, Y, RBF, 0.01)


def test_distant_points_add_their_log_likelihoods(student):
    apart = student(X[:1], Y[:1], RBF, 0.5, shape=()) + student(X[1:], Y[1:], RBF, 0.5, shape=())
    student.gives(Close(apart, widened(1e-5)), 50 * X, Y, RBF, 0.5)
