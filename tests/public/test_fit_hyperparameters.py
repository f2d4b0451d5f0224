"""Known values and properties. `make test` runs these after the examples in the answer key."""

import numpy as np

from grader.authoring import Parts, Shaped

X = np.array([[0.0], [1.0]])
THREE_NUMBERS = Parts(dict.fromkeys(("lengthscale", "variance", "noise_var"), Shaped(())))


def test_for_one_point_the_variances_add_up_to_y_squared(student):
    _, *variances = student.gives(THREE_NUMBERS, X[:1], np.array([3.0]), np.log([[2.0, 3.0, 1.5]]))
    # These totals are within 0.1 of the best log likelihood.
    assert 5 < sum(variances) < 18.5, f"variance + noise_var = {sum(variances):.4g}, expected 9"


def test_repeated_measurements_reveal_the_noise(student):
    points, y = np.repeat(X / 2, 4, axis=0), np.array([4.0, 6, 4, 6, 1, 3, 1, 3])
    *_, noise_var = student.gives(THREE_NUMBERS, points, y, np.log([[0.6, 14.0, 0.6]]))
    assert 1 < noise_var < 1.8, f"noise_var = {noise_var:.4g}, expected about 1.33"


def test_the_sixth_start_is_climbed_too(student):
    points, y = np.arange(10.0)[:, None] / 2, np.array([0, 1.5, 3, 3.5, 3, 3, 5, 6, 6, 5])
    starts = np.log([(4 + i / 10, 15, 0.7) for i in range(5)] + [(0.8, 10, 0.04)])
    lengthscale, *_ = student.gives(THREE_NUMBERS, points, y, starts)
    assert 0.8 < lengthscale < 1.3, f"lengthscale = {lengthscale:.4g}, expected about 1.04"
