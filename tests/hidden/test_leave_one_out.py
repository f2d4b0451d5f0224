"""What grading runs. Each criterion needs real work, so that no constant meets one."""

import numpy as np

from grader.authoring import (
    Close,
    Parts,
    Polynomial,
    Shaped,
    Smooth,
    criterion,
    grid,
    number,
    points,
    stationary,
    targets,
    varying,
    widened,
    with_repeats,
)


def pair(student, length, *args):
    """The two arrays that the function returns, whatever their values."""
    return student.gives(Parts({"first": Shaped((length,)), "second": Shaped((length,))}), *args)


def observations(rng, n, d):
    return points(rng, n, d), targets(rng, n)


@criterion("a target moves its neighbours' predictions and not its own")
def test_loo_does_not_see_the_target(student, rng):
    X, y, kernel = grid(0, 4, 5), targets(rng, 5), Smooth(1.0, number(rng, 2, 4))
    before, _ = pair(student, 5, X, y, kernel, 0.2)
    after, _ = pair(student, 5, X, y + np.array([0, 0, 10, 0, 0]), kernel, 0.2)
    assert abs(after[2] - before[2]) < 1e-2
    assert (after - before)[[1, 3]].min() > 1


@criterion("the means")
def test_loo_means(student, rng):
    (X, y), kernel = observations(rng, 7, 1), stationary(rng)
    precision = np.linalg.inv(kernel(X, X) + 0.3 * np.eye(7))
    mean = Close(y - precision @ y / precision.diagonal(), widened(1e-3))
    student.gives(Parts({"mean": mean, "var": Shaped((7,))}), X, y, kernel, 0.3)


@criterion("small and large noise", 2)
def test_loo_noise(student, rng):
    X, y = observations(rng, 8, 1)
    for noise_var in (1e-4, number(rng, 0.01, 0.03), number(rng, 0.2, 0.6), number(rng, 3, 20)):
        student.matches(X, y, stationary(rng), noise_var)


@criterion("any kernel, in several dimensions", 2)
def test_loo_kernels(student, rng):
    for n, d in [(9, 2), (3, 3), (4, 6)]:
        student.matches(*observations(rng, n, d), varying(rng), number(rng, 0.1, 0.4))
    student.matches(*observations(rng, 6, 2), Polynomial(0.7), 0.3)


@criterion("two points, repeated points, larger sets and scales")
def test_loo_edges(student, rng):
    student.matches(*observations(rng, 2, 1), varying(rng), 0.2)
    student.matches(grid(0, 40, 3), 5 + rng.random(3), Smooth(1.0, number(rng, 80, 100)), 0.2)
    # No larger: N refits that each call the kernel pair by pair make N^3 calls.
    student.matches(*observations(rng, 36, 1), stationary(rng), 0.2)
    X = with_repeats(rng, points(rng, 3, 2), 2)
    for scale, noise_var in [(1e-6, 0.3), (1e6, 0.3), (1.0, 1e-4)]:
        student.matches(X, scale * targets(rng, len(X)), varying(rng), noise_var)


@criterion("one call after another")
def test_loo_keeps_nothing_between_calls(student, rng):
    first, second = ([*observations(rng, 5, 2), varying(rng), noise] for noise in (0.1, 0.7))
    student.matches_in_turn(first, second)
