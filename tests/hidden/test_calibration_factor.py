"""What grading runs. Each criterion needs real work, so that no constant meets one."""

import numpy as np

from grader.authoring import criterion, targets

LENGTHS = (1, 2, 1100)  # two values can pass for a pair of results
TINY = np.array([1e-8, 1e-7])  # variances well above the highest floor allowed


def check_no_floor(implied):
    """`implied` are the variances behind the results for TINY. A jitter cancels; a floor not."""
    assert np.isclose(implied[1] - implied[0], TINY[1] - TINY[0], rtol=0.1, atol=0)


def predictions(rng, m):
    return targets(rng, m), rng.uniform(0.1, 4.0, m)


def forecasts(rng, n, spread):
    """Observations that miss their predictions by about `spread` standard deviations."""
    mean, var = predictions(rng, n)
    return mean + spread * np.sqrt(var) * rng.standard_normal(n), mean, var


@criterion("larger for larger errors, smaller for larger variances")
def test_calibration_moves_the_right_way(student, rng):
    y, mean, var = forecasts(rng, 8, 2.0)
    factor = student(y, mean, var, shape=())
    assert student(3 * y - 2 * mean, mean, var, shape=()) > factor > 0
    assert student(y, mean, 9 * var, shape=()) < factor


@criterion("intervals that are too narrow or too wide", 2)
def test_calibration_values(student, rng):
    for n, spread in [(12, 3.0), (7, 0.2), (40, 1.0)]:
        student.matches(*forecasts(rng, n, spread))


@criterion("biased predictions, exact ones and outliers", 2)
def test_calibration_unusual_errors(student, rng):
    mean, var = predictions(rng, 5)
    for z in ([2.5] * 5, [0, -1.5, 0, 0.5, 0], [0] * 5, [1, -1, 0.5, -900, 2]):
        student.matches(mean + np.sqrt(var) * z, mean, var)


@criterion("any length and any scale")
def test_calibration_edges(student, rng):
    for n in LENGTHS:
        student.matches(*forecasts(rng, n, 1.5))
    y, mean, var = forecasts(rng, 6, 1.5)
    for scale in (1e-2, 1e5):
        student.matches(y * scale, mean * scale, (1 + var) * scale**2)
    student.matches(y + 1e7, mean + 1e7, var)
    factors = np.array([student(mean[:1] + 1, mean[:1], var, shape=()) for var in TINY[:, None]])
    check_no_floor(1 / factors**2)


@criterion("one call after another")
def test_calibration_keeps_nothing_between_calls(student, rng):
    student.matches_in_turn(list(forecasts(rng, 4, 2.0)), forecasts(rng, 4, 2.0))
