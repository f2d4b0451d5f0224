"""Known values and properties. `make test` runs these after the examples in the answer key."""

import numpy as np

from grader.authoring import Close, widened

ZERO = np.array([[0.0]])


def test_whole_periods_apart_gives_the_variance(student):
    student.gives(
        Close([[3.0] * 3], widened(1e-5)), ZERO, np.array([[2.5], [-5.0], [25.0]]), 0.7, 3.0, 2.5
    )


def test_half_a_period_apart_gives_the_variance_times_e_to_the_minus_two(student):
    student.gives(
        Close([[3 * 0.1353352832]], widened(1e-5)), ZERO, np.array([[1.25]]), 1.0, 3.0, 2.5
    )


def test_the_same_points_with_another_period_give_another_value(student):
    for period, value in [(2.0, 0.1353352832), (4.0, 0.3678794412)]:
        student.gives(Close([[value]], widened(1e-5)), ZERO, np.array([[1.0]]), 1.0, 1.0, period)
