"""What grading runs. Each criterion needs real work, so that no constant meets one."""

import numpy as np

from grader.authoring import (
    Draws,
    Polynomial,
    Smooth,
    criterion,
    grid,
    number,
    points,
    varying,
    with_repeats,
)


def check_draws(student, X, kernel, n, *aspects):
    student.gives(Draws(np.zeros(len(X)), kernel(X, X), n, aspects), X, kernel, n)


def spread_out(rng, n, d):
    """Shuffled points that are well correlated, yet far enough apart to need no jitter."""
    return rng.permutation(grid(-2, 2.5, n)) + rng.uniform(-0.1, 0.1, (n, d))


@criterion("mean of the draws")
def test_draws_are_centred(student, rng):
    check_draws(student, spread_out(rng, 4, 1), varying(rng), 1500, "mean")


@criterion("independent rows")
def test_draws_are_independent(student, rng):
    check_draws(student, spread_out(rng, 5, 1), varying(rng), 1500, "independence")


@criterion("covariance of the draws", 2)
def test_draws_have_the_kernel_covariance(student, rng):
    check_draws(student, spread_out(rng, 8, 2), varying(rng), 4000, "covariance", "mean")
    check_draws(student, spread_out(rng, 3, 3), Smooth(3.0, 90.0, 2.0), 300, "covariance")
    check_draws(student, spread_out(rng, 3, 3), Smooth(3.0, 1e-3, 2.0), 300, "covariance")


@criterion("Gaussian shape")
def test_draws_are_gaussian(student, rng):
    check_draws(student, points(rng, 1, 2), varying(rng), 3000, "shape")
    # With no correlation to blend them, each point shows its own distribution.
    unrelated = Smooth(0.05, 2.0) * Polynomial(1.0, 1.0)
    check_draws(student, spread_out(rng, 6, 1), unrelated, 4000, "shape", "independence")


@criterion("dense grids and repeated points", 2)
def test_draws_where_the_covariance_is_singular(student, rng):
    # The sparse part has full rank, so that no direction can be dropped unnoticed.
    dense_then_sparse = np.vstack([grid(0, number(rng, 1, 2), 55), grid(3, 63, 50)])
    student.matches(dense_then_sparse, Smooth(1.0, number(rng, 2, 4)), 10)
    student.matches(with_repeats(rng, spread_out(rng, 2, 2), 2), varying(rng), 200)
    student.matches(grid(-1, 1, 5), Polynomial(number(rng, 1, 2)), 200)


@criterion("any number of draws, one call after another")
def test_draws_shapes(student, rng):
    for n, size in [(1, 4), (5, 1), (1, 1)]:
        student.matches(spread_out(rng, size, 2), varying(rng), n)
    student.matches(spread_out(rng, 4, 1), varying(rng))
    student.matches(grid(0, 1, 12), Smooth(1.0, 3.0), 12)  # square, so a transpose keeps the shape
    X, kernel = spread_out(rng, 2, 1), Smooth(2.0, 0.05)
    student.matches(X, kernel, 200)
    student.matches(X, kernel := Smooth(2.0, 40.0), 200)
    student.matches(X / 50, kernel, 200)
