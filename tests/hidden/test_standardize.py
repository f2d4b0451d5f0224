"""What grading runs. Each criterion needs real work, so that no constant meets one."""

import numpy as np

from grader.authoring import Parts, Shaped, criterion, number, points

EQUAL_SIZES = (3, 3)


def columns(rng, means, deviations, n):
    """Skewed columns with exactly these means and deviations, so none is nearly constant."""
    X = rng.exponential(size=(n, len(means)))
    return (X - X.mean(axis=0)) / X.std(axis=0) * deviations + means


def table(rng, n, d):
    return columns(rng, rng.uniform(-9, 12, d), rng.uniform(1.5, 6, d), n)


def awkward_constant(rng, n):
    """A value whose mean over n < 8 copies does not round back to it.

    Being below 1, it leaves a deviation that is under any threshold an answer might choose.
    """
    while True:
        value = number(rng, 0.1, 0.45)
        if np.full(n, value).std() > 0:
            return value


@criterion("centred columns of equal spread, which mean and scale undo")
def test_standardize_can_be_undone(student, rng):
    X = table(rng, 40, 3)
    shapes = Parts({"Z": Shaped(X.shape), "mean": Shaped((3,)), "scale": Shaped((3,))})
    Z, mean, scale = student.gives(shapes, X)
    assert np.allclose(Z * scale + mean, X, atol=1e-4)
    assert np.allclose(Z.mean(axis=0), 0, atol=1e-4)
    assert np.allclose(Z.std(axis=0), 1, atol=0.05)


@criterion("tall, wide and square tables, one call after another", 3)
def test_standardize_tables(student, rng):
    for n, d in [(7, 2), (7, 2), (2, 5), EQUAL_SIZES, (5, 1), (1100, 2), (4, 40)]:
        student.matches(table(rng, n, d))


@criterion("columns in very different units", 2)
def test_standardize_units(student, rng):
    student.matches(columns(rng, [0.0, -1.5, 2e3, 3e7], [1.1e-3, 0.02, 2.5, 4e6], 6))
    student.matches(columns(rng, [0.0, 0.0], [1.0, number(rng, 2, 3)], 6))
    student.matches(columns(rng, [1e6, 0.0], [number(rng, 1.5, 2.5), 3.0], 6))


@criterion("constant columns and single points", 2)
def test_standardize_constant_columns(student, rng):
    X = table(rng, 7, 6)
    X[:, 0], X[:, 2], X[:, 5] = -4.0, awkward_constant(rng, 7), 0.0
    X[:, 3] = [2, 2, 2, number(rng, 3, 5), 2, 2, 2]  # not quite constant
    student.matches(X)
    student.matches(np.full((6, 1), -awkward_constant(rng, 6)))
    for d in (1, 3):
        student.matches(points(rng, 1, d))
