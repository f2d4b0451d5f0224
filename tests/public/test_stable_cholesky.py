"""Known values and properties. `make test` runs these after the examples in the answer key."""

import numpy as np

from grader.authoring import Close, Parts, Raises, Shaped, Smooth


def test_every_rung_is_on_the_ladder(student):
    for rung in (1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10):
        K = np.diag([1.0, -rung / 2])
        student.gives(Parts({"L": Shaped((2, 2)), "jitter": Close(rung, 1e-6 * rung)}), K)


def test_on_a_dense_grid_the_factor_gives_the_jittered_matrix_back(student):
    X = np.linspace(0, 2, 40)[:, None]
    K = Smooth()(X, X)
    L, jitter = student.gives(Parts({"L": Shaped(K.shape), "jitter": Close(0.0, 1.01e-10)}), K)
    miss = np.abs(L @ L.T - K - jitter * np.eye(40)).max()
    assert miss < 1e-12, f"L L^T misses K + jitter * I by {miss:.3g}"


def test_a_negative_variance_raises_the_error(student):
    student.gives(Raises("LinAlgError"), np.array([[-1.0]]))


def test_a_tiny_positive_eigenvalue_needs_no_jitter(student):
    student.gives(Parts({"L": Shaped((2, 2)), "jitter": Close(0.0, 0.0)}), np.diag([1e-3, 1e-13]))
