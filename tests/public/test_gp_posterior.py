"""Known values and properties. `make test` runs these after the examples in the answer key."""

import numpy as np

from grader.authoring import Close, Parts, Smooth, Trend, widened

RBF = Smooth()  # lengthscale 1, variance 1
X = np.array([[0.0], [1.0]])
Y = np.array([1.0, 2.0])
MIDDLE = np.array([[0.5]])
FAR = np.array([[50.0], [50.5], [52.0], [49.0], [53.0]])


def roughly(slack=1e-4, **parts):
    return Parts({name: Close(want, widened(slack)) for name, want in parts.items()})


def test_the_two_point_example(student):
    student.gives(roughly(mean=[1.6377608998], cov=[[0.0364540525]]), X, Y, MIDDLE, RBF, 0.01)


def test_far_from_the_data_the_posterior_is_the_prior(student):
    trend = Trend(3.0, -0.1)
    student.gives(roughly(mean=trend(FAR), cov=RBF(FAR, FAR)), X, Y, FAR, RBF, 0.01, trend)


def test_targets_on_the_prior_mean_leave_it_where_it_is(student):
    student.gives(roughly(mean=[1.5], cov=[[0.0364540525]]), X, Y, MIDDLE, RBF, 0.01, Trend(1, 1))


def test_the_last_of_many_observations_count_too(student):
    points = np.vstack([50 + np.arange(150.0)[:, None], X])  # all but X are far from MIDDLE
    targets = np.concatenate([np.ones(150), Y])
    known = roughly(mean=[1.6377608998], cov=[[0.0364540525]])
    student.gives(known, points, targets, MIDDLE, RBF, 0.01)
