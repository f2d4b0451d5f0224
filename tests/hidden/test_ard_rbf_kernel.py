"""What grading runs. Each criterion needs real work, so that no constant meets one."""

import numpy as np

from grader.authoring import criterion, grid, number, points, widened, with_repeats

SIZES_OF_ONE = [(1, 4, 3), (5, 1, 2), (1, 1, 1)]  # n1, n2, d
LARGE_SIZES = [(1100, 2, 1), (2, 1100, 2), (40, 35, 2)]
EQUAL_SIZES = (3, 3, 3)


def two_sets(rng, n1, n2, d):
    return points(rng, n1, d), points(rng, n2, d)


def unequal(rng, d):
    """Lengthscales that differ clearly, in no order."""
    return rng.permutation(np.geomspace(0.7, 3.0, d)) * d**0.5 * number(rng, 1.1, 1.3)


@criterion("falls fastest along the input with the shortest lengthscale")
def test_ard_tells_the_inputs_apart(student, rng):
    lengthscales, height = np.array([2.0, 0.7, 5.0]), number(rng, 2, 5)
    steps = np.vstack([np.zeros(3), number(rng, 0.6, 0.9) * np.eye(3)])
    same, middle, short, long = student(steps[:1], steps, lengthscales, height, shape=(1, 4))[0]
    assert short < middle < long < same
    assert np.isclose(same, height, atol=widened(1e-5))


@criterion("the RBF kernel when the lengthscales are equal")
def test_ard_with_one_lengthscale(student, rng):
    for d in (1, 3):
        student.matches(*two_sets(rng, 6, 4, d), np.full(d, number(rng, 1.3, 1.8)))


@criterion("a lengthscale for each input", 3)
def test_ard_with_several_lengthscales(student, rng):
    for n1, n2, d in [(7, 4, 2), (2, 5, 3), EQUAL_SIZES, (4, 3, 12), (3, 2, 40)]:
        student.matches(*two_sets(rng, n1, n2, d), unequal(rng, d), number(rng, 2, 4))


@criterion("inputs in very different units, and an irrelevant one")
def test_ard_scales(student, rng):
    A, B = two_sets(rng, 5, 6, 3)
    units = np.array([1e4, 1e-5, 1.0])
    for height in (1e-5, 90.0):
        student.matches(A * units, B * units, unequal(rng, 3) * units, height)
    student.matches(A, B, np.array([0.9, 1e8, 1.6]), 2.0)


@criterion("single points, repeated points, large and distant sets")
def test_ard_edges(student, rng):
    for n1, n2, d in [*SIZES_OF_ONE, *LARGE_SIZES]:
        student.matches(*two_sets(rng, n1, n2, d), unequal(rng, d), 2.2)
    repeated = with_repeats(rng, points(rng, 3, 2), 2)
    student.matches(repeated, repeated, unequal(rng, 2), 1.7)
    student.matches(grid(-3, 3, 4), grid(-9, 9, 19), np.ones(1), 2.0)  # whole numbers; the far tail
    student.matches(points(rng, 4, 2) + 60, points(rng, 5, 2) + 60, unequal(rng, 2), 2.0)


@criterion("one call after another")
def test_ard_keeps_nothing_between_calls(student, rng):
    first, second = ([*two_sets(rng, 4, 3, 2), unequal(rng, 2), height] for height in (2.0, 0.7))
    student.matches_in_turn(first, second)
