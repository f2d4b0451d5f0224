"""Known values and properties. `make test` runs these after the examples in the answer key."""

from functools import partial

import numpy as np

from grader.authoring import Close, Polynomial, Smooth, widened

ORIGIN = np.array([[0.0, 0.0]])
CORNER = np.array([[3.0, 4.0]])


def test_a_product_of_rbf_kernels_is_a_narrower_one(student, rng):
    A, B = rng.normal(size=(3, 2)), rng.normal(size=(4, 2))
    student.gives(Close(Smooth(1.0)(A, B), widened(1e-5)), A, B, [[Smooth(2.0)] * 4])


def test_the_kernels_may_be_plain_functions(student):
    a, b, c = (partial(Polynomial(0.0, value)) for value in (2.0, 3.0, 4.0))  # no + or * on these
    student.gives(Close([[14.0]], widened(1e-4)), ORIGIN, CORNER, [[a], [b, c]])


def test_there_can_be_many_terms(student):
    terms = [[Polynomial(0.0, value)] for value in (1.0, 2.0, 3.0, 4.0, 5.0)]
    student.gives(Close([[15.0]], widened(1e-4)), ORIGIN, CORNER, terms)


def test_one_array_may_be_passed_as_both_sets(student):
    student.gives(Close([[2.0]], widened(1e-5)), CORNER, CORNER, [[Polynomial(0.0, 2.0)]])
