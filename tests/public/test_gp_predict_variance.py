"""Known values and properties. `make test` runs these after the examples in the answer key."""

import numpy as np

from grader.authoring import Close, Smooth, allowed_jitter, widened

RBF = Smooth()  # lengthscale 1, variance 1
X = np.array([[0.0], [1.0]])
MIDDLE = np.array([[0.5]])
FAR = np.array([[50.0]])
L = np.linalg.cholesky(RBF(X, X) + 0.01 * np.eye(2))


def test_the_variance_in_the_two_point_example(student):
    student.gives(Close([0.0364540525], widened(1e-5)), X, MIDDLE, RBF, L, 0.01)


def test_far_from_the_data_the_variance_is_the_prior_variance(student):
    student.gives(Close([1.0], widened(1e-5)), X, FAR, RBF, L, 0.01)


def test_at_a_training_point_the_variance_is_below_the_noise(student):
    at_data = student(X, X, RBF, L, 0.01, shape=(2,))
    assert (at_data < 0.01 + allowed_jitter()).all(), (
        f"{at_data}, expected less than noise_var = 0.01"
    )


def test_the_last_of_120_training_points_counts(student):
    apart = 10.0 * np.arange(120)[:, None]
    factor = np.linalg.cholesky(RBF(apart, apart) + 0.25 * np.eye(120))
    student.gives(Close([0.2], widened(1e-5)), apart, apart[-1:], RBF, factor, 0.25)
