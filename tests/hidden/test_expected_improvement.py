"""What grading runs. Each criterion needs real work, so that no constant meets one."""

import numpy as np

from grader.authoring import criterion, number, targets

LENGTHS = (1, 2, 1100)  # two values can pass for a pair of results
TINY = np.array([1e-8, 1e-7])  # variances well above the highest floor allowed


def check_no_floor(implied):
    """`implied` are the variances behind the results for TINY. A jitter cancels; a floor not."""
    assert np.isclose(implied[1] - implied[0], TINY[1] - TINY[0], rtol=0.1, atol=0)


def predictions(rng, m):
    return targets(rng, m), rng.uniform(0.1, 4.0, m)


@criterion("positive, and rising with the mean and with the variance")
def test_improvement_rises(student, rng):
    steps, best = np.cumsum(rng.uniform(0.3, 0.6, 6)), number(rng, 1, 2)
    for mean, var in [(steps, np.full(6, 2.0)), (np.full(6, best - 0.3), steps)]:
        assert (np.diff(student(mean, var, best, shape=(6,)), prepend=0) > 0).all()


@criterion("means above and below the best", 3)
def test_improvement_values(student, rng):
    for best in (number(rng, 1, 3), number(rng, -3, -1), 0.0):
        student.matches(*predictions(rng, 9), best)


@criterion("zero variance", 2)
def test_improvement_of_known_values(student, rng):
    best = number(rng, 1, 3)
    mean = best + np.array([1, -1, 0, 1, -1, 0]) * rng.uniform(0.5, 2, 6)
    student.matches(mean, np.zeros(6), best)
    student.matches(mean, np.array([0, 0, 0, 1.5, 2, 3]), best)
    student.matches(mean, np.array([1.5, 2, 3, 0, 0, 0]), best)


@criterion("far tails, any length and any scale")
def test_improvement_edges(student, rng):
    for m in LENGTHS:
        student.matches(*predictions(rng, m), 1.5)
    z = np.array([-1e4, -40, -9, -4.05, -3.3, -1, 0, 1, 3.3, 4.05, 9, 40, 1e4])
    for sd, best in [(5e-3, 0.0), (number(rng, 1, 2), -1e5), (1e4, 3e4)]:
        student.matches(best + sd * z, np.full(len(z), sd**2), best)
    check_no_floor(2 * np.pi * student(np.zeros(2), TINY, 0.0, shape=(2,)) ** 2)


@criterion("one call after another")
def test_improvement_keeps_nothing_between_calls(student, rng):
    student.matches_in_turn([*predictions(rng, 5), 1.0], [*predictions(rng, 5), 2.5])
