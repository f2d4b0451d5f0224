"""Known values and properties. `make test` runs these after the examples in the answer key."""

import numpy as np

from grader.authoring import Close, widened

ORIGIN = np.array([[0.0, 0.0]])
CORNER = np.array([[3.0, 4.0]])


def test_the_three_values_at_one_lengthscale(student):
    for nu, value in [(0.5, 0.7357589), (1.5, 0.9667154), (2.5, 1.0479882)]:
        student.gives(Close([[value]], widened(1e-5)), ORIGIN, CORNER, 5.0, 2.0, nu)


def test_a_point_and_itself_give_the_variance(student, rng):
    X = rng.normal(size=(12, 5))
    for nu in (0.5, 1.5, 2.5):
        diagonal = np.diag(student(X, X, 1.0, 2.5, nu, shape=(12, 12)))
        assert np.allclose(diagonal, 2.5, atol=widened(2e-5)), (
            f"{diagonal} for nu = {nu}, expected 2.5"
        )


def test_every_coordinate_counts_and_every_call_starts_afresh(student):
    for last, value in [(1.0, 0.3678794412), (2.0, 0.1353352832)]:
        point = np.array([[0.0, 0.0, 0.0, 0.0, last]])
        student.gives(Close([[value]], widened(1e-5)), np.zeros((1, 5)), point, 1.0, 1.0, 0.5)
