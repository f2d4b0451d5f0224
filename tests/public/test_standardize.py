"""Known values and properties. `make test` runs these after the examples in the answer key."""

import numpy as np

from grader.authoring import Close, Parts


def standardized(Z, mean, scale):
    return Parts({"Z": Close(Z, 1e-4), "mean": Close(mean, 1e-6), "scale": Close(scale, 1e-4)})


def test_two_values_become_minus_one_and_one(student):
    student.gives(standardized([[-1.0], [1.0]], [3.0], [2.0]), np.array([[1.0], [5.0]]))


def test_a_change_of_units_leaves_z_as_it_was(student):
    celsius = np.array([[0.0], [10.0]])
    both = np.hstack([celsius, 1.8 * celsius + 32])
    student.gives(standardized([[-1.0, -1.0], [1.0, 1.0]], [5.0, 41.0], [5.0, 9.0]), both)


def test_an_outlier_in_a_column_that_ends_as_it_began(student):
    X = np.zeros((17, 1))
    X[8] = 17.0
    student.gives(standardized((X - 1) / 4, [1.0], [4.0]), X)
