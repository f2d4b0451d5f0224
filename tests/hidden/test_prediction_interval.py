"""What grading runs. Each criterion needs real work, so that no constant meets one."""

import numpy as np

from grader.authoring import Parts, Shaped, criterion, number, targets

LENGTHS = (1, 2, 1100)  # two values can pass for a pair of results


def pair(student, length, *args):
    """The two arrays that the function returns, whatever their values."""
    return student.gives(Parts({"first": Shaped((length,)), "second": Shaped((length,))}), *args)


def predictions(rng, m):
    return targets(rng, m), rng.uniform(0.1, 4.0, m)


@criterion("centred on the mean, and wider where the variance is larger")
def test_interval_surrounds_the_mean(student, rng):
    mean, var = targets(rng, 5), np.cumsum(rng.uniform(0.2, 1.0, 5))
    lower, upper = pair(student, 5, mean, var, 0.3, 0.95)
    assert np.allclose((lower + upper) / 2, mean, atol=1e-3)
    assert (np.diff(upper - lower, prepend=0) > 0).all()


@criterion("the default level, with small and large noise", 2)
def test_interval_noise(student, rng):
    for noise_var in (number(rng, 0.01, 0.03), number(rng, 0.2, 0.6), number(rng, 3, 20)):
        student.matches(*predictions(rng, 6), noise_var)


@criterion("any level", 2)
def test_interval_levels(student, rng):
    mean, var = predictions(rng, 4)
    for level in (0.9, 0.99, 0.5, 0.9545, number(rng, 0.6, 0.85), number(rng, 0.01, 0.4), 0.999999):
        student.matches(mean, var, 0.4, level)


@criterion("zero variance, any length and any scale")
def test_interval_edges(student, rng):
    for m in LENGTHS:
        student.matches(*predictions(rng, m), 0.2, 0.95)
    mean, var = predictions(rng, 4)
    student.matches(mean / 1e3, var * [0, 1e-6, 1e-4, 0], 1e-4, 0.95)
    student.matches(mean + 1e7, var, 0.2, 0.95)
    student.matches(mean * 1e3, var * 1e6, 3e5, 0.95)


@criterion("one call after another")
def test_interval_keeps_nothing_between_calls(student, rng):
    first = [*predictions(rng, 3), 0.1, 0.95]
    student.matches_in_turn(first, [*predictions(rng, 3), 0.7, 0.8])
