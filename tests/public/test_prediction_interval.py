"""Known values and properties. `make test` runs these after the examples in the answer key."""

import numpy as np

from grader.authoring import Close, Parts, widened

Y = np.array([1.0, 2.0])


def test_the_95_percent_interval_reaches_1_96_deviations(student):
    ends = Parts({"lower": Close([6.08], widened(1e-3)), "upper": Close([13.92], widened(1e-3))})
    student.gives(ends, np.array([10.0]), np.array([3.0]), 1.0)


def test_where_the_function_is_known_the_noise_remains(student):
    ends = Parts({"lower": Close(Y - 3, widened(1e-3)), "upper": Close(Y + 3, widened(1e-3))})
    student.gives(ends, Y, np.zeros(2), 9.0, 0.6826894921)  # one deviation either way


def test_2000_points_at_a_level_very_near_one(student):
    mean, sd = np.linspace(-1, 1, 2000), np.linspace(2, 3, 2000)
    lower, upper = Close(mean - 5 * sd, widened(1e-3)), Close(mean + 5 * sd, widened(1e-3))
    level = 0.9999994266968563  # five deviations either way
    student.gives(Parts({"lower": lower, "upper": upper}), mean, sd**2 - 1, 1.0, level)
