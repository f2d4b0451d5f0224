"""Known values and properties. `make test` runs these after the examples in the answer key."""

import numpy as np

from grader.authoring import Draws, Smooth

RBF = Smooth()  # lengthscale 1, variance 1
X = np.array([[0.0], [1.0]])
Y = np.array([1.0, 2.0])
FAR = np.array([[50.0], [50.5], [52.0], [49.0], [53.0]])


def test_far_from_the_data_the_draws_are_those_of_the_prior(student):
    k = Smooth(0.8, 3.0)
    student.gives(Draws(np.zeros(len(FAR)), k(FAR, FAR), 4000), X, Y, FAR, k, 0.1, 4000)


def test_with_little_noise_the_draws_stay_that_close_to_the_data(student):
    apart = 50 * X
    student.gives(Draws(Y / 1.0001, np.eye(2) * 1e-4, 1000), apart, Y, apart, RBF, 1e-4, 1000)


def test_a_draw_takes_one_value_at_a_repeated_point(student):
    draws = student(X, Y, np.array([[2.0], [0.3], [2.0]]), RBF, 0.1, 5, shape=(5, 3))
    gap = np.abs(draws[:, 0] - draws[:, 2]).max()
    assert gap < 0.03, f"values {gap:.3g} apart at one and the same point"
