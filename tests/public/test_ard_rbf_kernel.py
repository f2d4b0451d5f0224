"""Known values and properties. `make test` runs these after the examples in the answer key."""

import numpy as np

from grader.authoring import Close, Smooth, widened

ORIGIN = np.array([[0.0, 0.0]])
CORNER = np.array([[3.0, 4.0]])


def test_equal_lengthscales_give_the_rbf_kernel(student, rng):
    A, B = rng.normal(size=(3, 5)), rng.normal(size=(4, 5))
    student.gives(Close(Smooth(2.5, 3.0)(A, B), widened(1e-5)), A, B, np.full(5, 2.5), 3.0)


def test_an_input_with_an_enormous_lengthscale_has_no_effect(student):
    student.gives(Close([[0.6065306597]], widened(1e-5)), ORIGIN, CORNER, np.array([3.0, 1e8]))
