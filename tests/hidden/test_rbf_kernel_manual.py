"""What grading runs. Each criterion needs real work, so that no constant meets one."""

import numpy as np

from grader.authoring import criterion, grid, number, points, widened, with_repeats

SIZES_OF_ONE = [(1, 4, 3), (5, 1, 2), (1, 1, 1)]  # N, M, d
EQUAL_SIZES = (3, 3, 3)


@criterion("highest at distance 0, and falling with distance")
def test_kernel_peaks_at_the_variance(student, rng):
    x, height = np.cumsum(rng.uniform(0.1, 0.3, (4, 1)), axis=0), number(rng, 2, 5)
    K = student(x, x.copy(), 1.0, height, shape=(4, 4))
    assert np.allclose(np.diag(K), height, atol=widened(1e-5))
    assert (np.diff(K[0]) < 0).all()


@criterion("points on a line, default parameters")
def test_kernel_on_a_line(student, rng):
    student.matches(points(rng, 6, 1), points(rng, 9, 1))


@criterion("lengthscale and variance", 2)
def test_kernel_parameters(student, rng):
    A, B = points(rng, 7, 1), points(rng, 5, 1)
    student.matches(A, B, number(rng, 0.3, 0.6))
    for scale, height in [(1e-5, 1e-5), (1e-2, 3.0), (1.0, 90.0), (1e4, 0.3)]:
        student.matches(A * scale, B * scale, scale * number(rng, 1.2, 2), height)


@criterion("several dimensions", 2)
def test_kernel_in_several_dimensions(student, rng):
    for n1, n2, d in [(7, 4, 2), (2, 5, 3), EQUAL_SIZES, (4, 3, 12)]:
        student.matches(points(rng, n1, d), points(rng, n2, d), d**0.5 * 1.3, number(rng, 2, 4))


@criterion("single points, repeated points, large and distant sets")
def test_kernel_edges(student, rng):
    for n1, n2, d in [*SIZES_OF_ONE, (1100, 2, 1), (2, 1100, 2)]:
        student.matches(points(rng, n1, d), points(rng, n2, d), 1.4, 2.2)
    repeated = with_repeats(rng, points(rng, 3, 2), 2)
    student.matches(repeated, repeated, 0.9, 1.7)
    student.matches(repeated, repeated + 1e-5 * repeated[::-1], 0.1, 1.7)
    student.matches(grid(-3, 3, 4), grid(-9, 9, 19), 1.0, 2.0)  # whole numbers, and the far tail
    student.matches(points(rng, 4, 2) + 60, points(rng, 5, 2) + 60, 1.1, 2.0)


@criterion("one call after another")
def test_kernel_keeps_nothing_between_calls(student, rng):
    first = [points(rng, 4, 2), points(rng, 3, 2), 1.5, 2.0]
    student.matches_in_turn(first, [points(rng, 4, 2), points(rng, 3, 2), 2.5, 0.7])
