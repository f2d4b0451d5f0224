"""What grading runs. Each criterion needs real work, so that no constant meets one."""

import numpy as np

from grader.authoring import Expectation, Parts, criterion, number, targets


class Anything(Expectation):
    def fault(self, value):
        return None


def matches_in(student, name, *args):
    """Judge one of the two results, so that it earns its marks whatever the other is."""
    parts = student.expected(*args).parts
    student.gives(Parts(dict.fromkeys(parts, Anything()) | {name: parts[name]}), *args)


def covariance(rng, n, low=0.3, high=5.0):
    """With correlations of both signs, and eigenvalues spread between `low` and `high`."""
    axes = np.linalg.qr(rng.normal(size=(n, n)))[0]
    cov = axes * np.geomspace(low * number(rng, 1.05, 1.5), high, n) @ axes.T
    return (cov + cov.T) / 2


def gaussian(rng, n, *eigenvalues):
    return targets(rng, n), covariance(rng, n, *eigenvalues)


def observing(rng, n, idx, *eigenvalues):
    return *gaussian(rng, n, *eigenvalues), np.array(idx), targets(rng, len(idx))


@criterion("the mean", 2)
def test_conditional_mean(student, rng):
    for n, idx in [(5, [0, 1]), (6, [1, 2, 4])]:
        matches_in(student, "mean", *observing(rng, n, idx))


@criterion("the covariance", 2)
def test_conditional_covariance(student, rng):
    for n, idx in [(7, [0, 1]), (6, [1, 2, 4])]:
        matches_in(student, "cov", *observing(rng, n, idx))


@criterion("indices in any order, results in ascending order", 2)
def test_conditioning_order(student, rng):
    for n, idx in [(7, [5, 0, 3]), (6, [4, 3, 1]), (5, [2, 4, 0, 3])]:
        student.matches(*observing(rng, n, idx))
    # A Python set of these few large indices is not in ascending order.
    student.matches(*observing(rng, 40, rng.permutation(np.delete(np.arange(40), [6, 17, 32]))))


@criterion("single components, large sets and scales")
def test_conditioning_edges(student, rng):
    for n, idx in [(2, [0]), (2, [1]), (5, [3]), (4, [0, 1, 2]), (4, [1, 2, 3])]:
        student.matches(*observing(rng, n, idx))
    shared = rng.normal(0, 0.5, (110, 3))
    mean, cov = targets(rng, 110), np.eye(110) + shared @ shared.T
    for k in (2, 107):
        student.matches(mean, cov, np.sort(rng.permutation(110)[:k]), targets(rng, k))
    for low, high in [(1e-3, 4e-3), (1e-3, 100.0), (20.0, 100.0)]:
        student.matches(*observing(rng, 8, [0, 2, 3, 4, 6, 7], low, high))
    student.matches(*observing(rng, 4, [2], 1e-3, 4e-3))
    # Two observed components that all but coincide: their small difference is the evidence.
    cov = np.array([[90, 89.998, 0.02], [89.998, 90, -0.02], [0.02, -0.02, number(rng, 1, 2)]])
    student.matches(np.zeros(3), cov, np.array([0, 1]), np.array([1.0, number(rng, 1.05, 1.1)]))
    mean, cov, idx, values = observing(rng, 5, [1, 3])
    student.matches(mean, cov, idx, np.array([0.0, values[1]]))  # 0 is a value like any other
    for scale in (1e-6, 1e6):
        student.matches(scale * mean, cov, idx, scale * values)


@criterion("one call after another")
def test_conditioning_keeps_nothing_between_calls(student, rng):
    student.matches_in_turn([*observing(rng, 5, [0, 3])], observing(rng, 5, [1, 2]))
