"""Known values and properties. `make test` runs these after the examples in the answer key."""

import numpy as np

from grader.authoring import Close, widened

Y = np.array([1.0, 2.0])
TINY = np.array([1e-8, 1e-7])


def check_no_floor(implied):
    """`implied` are the variances behind the results for TINY. A jitter cancels; a floor not."""
    assert np.isclose(implied[1] - implied[0], TINY[1] - TINY[0], rtol=0.1, atol=0), (
        f"var 1e-08 and 1e-07 act like {implied[0]:.3g} and {implied[1]:.3g}. "
        "Is there a floor or a cut-off above 1e-10?"
    )


def test_errors_of_one_deviation_give_a_factor_of_one(student):
    student.gives(Close(1.0, widened(1e-5)), np.array([3.0, -1.0]), Y, np.array([4.0, 9.0]))


def test_errors_that_all_point_one_way_still_count(student):
    student.gives(Close(3.0, widened(1e-5)), Y + 6, Y, np.array([4.0, 4.0]))


def test_tiny_variances_give_large_factors(student):
    factors = np.array([student(np.ones(1), np.zeros(1), var, shape=()) for var in TINY[:, None]])
    check_no_floor(1 / factors**2)


def test_the_last_of_2500_errors_counts(student):
    y = np.append(np.zeros(2499), 50.0)
    student.gives(Close(1.0, widened(1e-5)), y, np.zeros(2500), np.ones(2500))
