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


def test_tiny_targets_give_a_tiny_mean(student):
    student.gives(Close([1.6377608998e-9], widened(1e-14)), X, Y * 1e-9, MIDDLE, RBF, 0.01)


def test_the_last_of_120_training_points_counts(student):
    apart = 10.0 * np.arange(120)[:, None]
    student.gives(Close([0.8], widened(1e-5)), apart, np.ones(120), apart[-1:], RBF, 0.25)


def test_each_of_1200_test_points_gets_a_mean(student):
    many = np.repeat(MIDDLE, 1200, axis=0)
    student.gives(Close(np.full(1200, 1.6377608998), widened(1e-5)), X, Y, many, RBF, 0.01)
