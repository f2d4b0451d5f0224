"""Known values and properties. `make test` runs these after the examples in the answer key."""

import numpy as np

from grader.authoring import Close, Smooth, widened

RBF = Smooth()  # lengthscale 1, variance 1
X = np.array([[0.0], [1.0]])
Y = np.array([1.0, 2.0])
MIDDLE = np.array([[0.5]])
FAR = np.array([[50.0]])


def test_the_two_point_example(student):
    student.gives(Close([1.6377608998], widened(1e-5)), X, Y, MIDDLE, RBF, 0.01)


def test_far_from_the_data_the_mean_is_zero(student):
    student.gives(Close([0.0], 1e-9), X, Y, FAR, RBF, 0.01)


def test_with_little_noise_the_mean_passes_through_the_data(student):
    student.gives(Close(Y, widened(1e-3)), X, Y, X, RBF)
