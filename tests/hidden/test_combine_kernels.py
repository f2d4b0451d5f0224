"""What grading runs. Each criterion needs real work, so that no constant meets one."""

from functools import partial

from grader.authoring import (
    Polynomial,
    Smooth,
    criterion,
    number,
    points,
    stationary,
    varying,
    with_repeats,
)

SIZES_OF_ONE = [(1, 4, 3), (5, 1, 2), (1, 1, 1)]  # n1, n2, d
EQUAL_SIZES = (3, 3, 3)


def two_sets(rng, n1, n2, d):
    return points(rng, n1, d), points(rng, n2, d)


def recipe(rng, *lengths):
    """Terms with these numbers of factors. Every kernel is another, and k(x, x) stays below 100."""

    def kernel(position):
        smooth = Smooth(number(rng, 1.5, 3), number(rng, 1.1, 1.4), number(rng, 1, 3))
        return smooth if position % 2 else Polynomial(number(rng, 0.1, 0.2), number(rng, 0.1, 0.3))

    return [[kernel(i + j) for j in range(length)] for i, length in enumerate(lengths)]


@criterion("sums of kernels")
def test_combine_adds(student, rng):
    for count in (1, 2, 5):
        student.matches(*two_sets(rng, 4, 6, 1), recipe(rng, *[1] * count))


@criterion("products of kernels")
def test_combine_multiplies(student, rng):
    for count in (2, 3, 5):
        student.matches(*two_sets(rng, 5, 3, 1), recipe(rng, count))


@criterion("sums of products, in several dimensions", 3)
def test_combine_mixes(student, rng):
    for sizes, lengths in [((7, 4, 2), (1, 2)), (EQUAL_SIZES, (2, 2)), ((2, 5, 3), (3, 1, 2, 1))]:
        student.matches(*two_sets(rng, *sizes), recipe(rng, *lengths))


@criterion("kernels that are repeated, faint, or plain functions")
def test_combine_takes_any_kernels(student, rng):
    A, B = two_sets(rng, 4, 5, 2)
    a, b = stationary(rng), varying(rng)
    student.matches(A, B, [[a, a], [b], [b], [a, a]])
    student.matches(A, B, [[Smooth(1.0, 1e-5), Smooth(2.0, 1e-5)], [Smooth(0.5, 1e-10)]])
    student.matches(A, B, [[partial(a)], [partial(a), partial(b)]])  # these have no + or *


@criterion("single points, repeated points and large sets")
def test_combine_edges(student, rng):
    for sizes in [*SIZES_OF_ONE, (1100, 1, 1), (2, 110, 2)]:
        student.matches(*two_sets(rng, *sizes), recipe(rng, 2, 1))
    repeated = with_repeats(rng, points(rng, 3, 2), 2)
    student.matches(repeated, repeated, recipe(rng, 1, 2))


@criterion("one call after another")
def test_combine_keeps_nothing_between_calls(student, rng):
    first, second = ([*two_sets(rng, 4, 3, 2), recipe(rng, 2, 1)] for _ in range(2))
    student.matches_in_turn(first, second)
