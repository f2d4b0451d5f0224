"""What grading runs. Each criterion needs real work, so that no constant meets one."""

import numpy as np

from grader.authoring import (
    Close,
    Parts,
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

MAX_KUU_CONDITION = 300  # inside the promised 1e3


def observations(rng, n, d):
    return points(rng, n, d), targets(rng, n)


def inducing(rng, u, d, *kernels):
    """Spread out and shuffled, so that Kuu is well conditioned under each of the kernels."""
    while True:
        Z = points(rng, u, d)
        Z[:, 0] = rng.permutation(1.8 * (np.arange(u) - u / 2 + rng.uniform(0.4, 0.7, u)))
        if all(np.linalg.cond(kernel(Z, Z)) < MAX_KUU_CONDITION for kernel in kernels):
            return Z


def approximation(rng, n, m, u, d, kernel):
    return *observations(rng, n, d), points(rng, m, d), inducing(rng, u, d, kernel), kernel


@criterion("the exact GP's mean when the inducing points are the data")
def test_sparse_mean_can_be_exact(student, rng):
    kernel = stationary(rng)
    X, y, Xs = inducing(rng, 4, 1, kernel), targets(rng, 4), points(rng, 6, 1)
    mean = Close(kernel(Xs, X) @ np.linalg.solve(kernel(X, X) + 0.3 * np.eye(4), y), widened(1e-3))
    student.gives(Parts({"mean": mean, "var": Shaped((6,))}), X, y, Xs, X.copy(), kernel, 0.3)


@criterion("small and large noise", 2)
def test_sparse_noise(student, rng):
    X, y, Xs, Z, kernel = approximation(rng, 14, 5, 3, 1, stationary(rng))
    for noise_var in (1e-4, number(rng, 0.01, 0.03), number(rng, 0.2, 0.6), number(rng, 3, 20)):
        student.matches(X, y, np.vstack([Xs, Z, [[40.0]]]), Z, kernel, noise_var)


@criterion("any kernel, in several dimensions", 2)
def test_sparse_kernels(student, rng):
    for sizes in [(9, 4, 5, 2), (6, 7, 2, 3), (3, 3, 3, 3)]:
        student.matches(*approximation(rng, *sizes, varying(rng)), number(rng, 0.1, 0.4))


@criterion("single points, repeated points, large sets and scales")
def test_sparse_edges(student, rng):
    for sizes in [(1, 4, 3, 2), (5, 1, 2, 3), (6, 2, 1, 2), (1, 1, 1, 1), (3, 140, 2, 1)]:
        student.matches(*approximation(rng, *sizes, varying(rng)), 0.2)
    Z = rng.permutation(grid(-2, 2, 105))
    student.matches(*observations(rng, 12, 1), points(rng, 3, 1), Z, Smooth(0.03, 2.0), 0.2)
    X, _, Xs, Z, kernel = approximation(rng, 3, 4, 2, 2, varying(rng))
    X = with_repeats(rng, X, 2)
    for scale in (1e-6, 1e6):
        student.matches(X, scale * targets(rng, len(X)), Xs, Z, kernel, 0.3)


@criterion("20,000 training points", 2)
def test_sparse_at_scale(student, rng):
    # Two inducing points keep even one kernel call per pair well inside the time limit.
    X, y, Xs, Z, kernel = approximation(rng, 20_000, 5, 2, 1, stationary(rng))
    y[[0, -1]] += 300  # so that dropping even a few rows shows
    student.matches(X, y, Xs, Z, kernel, number(rng, 0.5, 0.9))


@criterion("one call after another")
def test_sparse_keeps_nothing_between_calls(student, rng):
    kernels = varying(rng), varying(rng)
    first, second = (
        [*observations(rng, 6, 2), points(rng, 4, 2), inducing(rng, 3, 2, *kernels), kernel, noise]
        for kernel, noise in zip(kernels, (0.1, 0.7), strict=True)
    )
    student.matches_in_turn(first, second)
