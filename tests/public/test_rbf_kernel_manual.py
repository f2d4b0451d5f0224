"""Known values and properties. `make test` runs these after the examples in the answer key."""

import numpy as np

from grader.authoring import Close, widened

X = np.array([[0.0], [1.0]])
MIDDLE = np.array([[0.5]])


def test_a_point_and_itself_give_the_variance(student):
    student.gives(Close([[2.5]], widened(1e-5)), MIDDLE, MIDDLE, 0.3, 2.5)


def test_one_lengthscale_apart_gives_the_variance_times_e_to_the_minus_half(student):
    student.gives(Close([[3 * 0.6065306597]], widened(1e-5)), X[:1], X[1:], 1.0, 3.0)


def test_swapping_the_sets_transposes_the_matrix(student, rng):
    A, B = rng.normal(size=(3, 5)), rng.normal(size=(4, 5))
    student.gives(Close(student(A, B, 2.0, shape=(3, 4)).T, 1e-9), B, A, 2.0)
