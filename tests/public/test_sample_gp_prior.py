"""Known values and properties. `make test` runs these after the examples in the answer key."""

import numpy as np

from grader.authoring import Draws, Smooth

RBF = Smooth()  # lengthscale 1, variance 1


def test_many_draws_have_the_covariance_of_the_kernel(student):
    points, k = np.array([[0.0], [2.0], [0.7], [-1.5], [3.0], [1.2]]), Smooth(0.8, 3.0)
    student.gives(Draws(np.zeros(6), k(points, points), 4000), points, k, 4000)


def test_a_draw_takes_one_value_at_a_repeated_point(student):
    draws = student(np.array([[0.3], [2.0], [0.3]]), RBF, 5, shape=(5, 3))
    gap = np.abs(draws[:, 0] - draws[:, 2]).max()
    assert gap < 0.03, f"values {gap:.3g} apart at one and the same point"


def test_the_same_points_with_a_taller_kernel_give_taller_draws(student):
    points = np.array([[0.0], [0.9]])
    for k in (RBF, Smooth(2.0, 400.0)):
        student.gives(Draws(np.zeros(2), k(points, points), 500), points, k, 500)


def test_every_one_of_many_points_varies(student):
    points = 3.0 * np.arange(60)[:, None]
    student.gives(Draws(np.zeros(60), RBF(points, points), 50), points, RBF, 50)
