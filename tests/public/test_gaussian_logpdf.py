"""Known values and properties. `make test` runs these after the examples in the answer key."""

import numpy as np

from grader.authoring import Close, widened


def test_a_standard_normal_at_its_peak(student):
    student.gives(Close(-0.9189385332, widened(1e-5)), np.zeros(1), np.zeros(1), np.eye(1))


def test_log_densities_of_independent_components_add_up(student):
    z, mean, variances = np.array([1.0, -3.0]), np.array([0.5, 2.0]), np.array([0.5, 6.0])
    each = [student(z[[i]], mean[[i]], np.diag(variances[[i]]), shape=()) for i in (0, 1)]
    student.gives(Close(sum(each), widened(1e-4)), z, mean, np.diag(variances))


def test_it_is_right_where_even_the_root_of_the_determinant_underflows(student):
    n = 220
    student.gives(
        Close(n * 2.5349391063, widened(0.5)), np.zeros(n), np.zeros(n), 0.001 * np.eye(n)
    )
