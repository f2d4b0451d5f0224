"""Known values and properties. `make test` runs these after the examples in the answer key."""

import numpy as np

from grader.authoring import Close, widened

X = np.array([[0.0], [1.0]])


def test_one_point_says_nothing_about_the_lengthscale(student):
    student.gives(
        Close([0, 1.125, 0.375], widened(2e-3)), X[:1], np.array([4.0]), np.log([7.0, 3.0, 1.0])
    )


def test_with_zero_targets_the_two_variance_slopes_add_up_to_minus_half_n(student, rng):
    slopes = student(rng.normal(size=(6, 2)), np.zeros(6), np.log([1.5, 2.0, 0.3]), shape=(3,))
    assert abs(slopes[1:].sum() + 3) < 0.01, f"{slopes[1:].sum():.4g} for 6 points, expected -3"


def test_each_of_many_distant_points_adds_its_own_slope(student):
    n = 120
    known = Close([0, 1.125 * n, 0.375 * n], widened(2e-3 * n))
    student.gives(known, 50.0 * np.arange(n)[:, None], np.full(n, 4.0), np.log([1.0, 3.0, 1.0]))
