"""Known values and properties. `make test` runs these after the examples in the answer key."""

import numpy as np

from grader.authoring import Close, Parts, Smooth, widened

RBF = Smooth()  # lengthscale 1, variance 1
X = np.array([[0.0], [1.0]])
Y = np.array([1.0, 2.0])
MIDDLE = np.array([[0.5]])


def roughly(slack=1e-4, **parts):
    return Parts({name: Close(want, widened(slack)) for name, want in parts.items()})


def test_a_feature_that_the_data_never_show_keeps_its_prior(student):
    Phi_train, Phi_test = np.array([[1.0, 0.0], [2.0, 0.0]]), np.array([[0.0, 2.0]])
    student.gives(roughly(mean=[0.0], var=[12.0]), Phi_train, Y, Phi_test, np.diag([1.0, 3.0]), 0.5)


def test_one_weight_per_point_gives_the_two_point_example(student):
    points, Phi = np.vstack([X, MIDDLE]), np.eye(3)
    known = roughly(mean=[1.6377608998], var=[0.0364540525])
    student.gives(known, Phi[:2], Y, Phi[2:], RBF(points, points), 0.01)


def test_every_one_of_many_points_counts(student):
    n, one = 199, np.ones((1, 1))
    known = roughly(mean=[0.995], var=[0.005])
    student.gives(known, np.ones((n, 1)), np.ones(n), one, one, 1.0)


def test_tiny_targets_give_a_tiny_mean(student):
    one = np.ones((1, 1))
    known = Parts({"mean": Close([1e-9], widened(1e-12)), "var": Close([0.5], widened(1e-4))})
    student.gives(known, one, np.array([2e-9]), one.copy(), one.copy(), 1.0)
