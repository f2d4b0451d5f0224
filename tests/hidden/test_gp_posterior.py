"""What grading runs. Each criterion needs real work, so that no constant meets one."""

from grader.authoring import (
    Expectation,
    Parts,
    Polynomial,
    Smooth,
    Trend,
    criterion,
    grid,
    number,
    points,
    stationary,
    targets,
    varying,
    with_repeats,
)

SIZES_OF_ONE = [(1, 4, 3), (5, 1, 2), (4, 3, 1), (1, 1, 1)]  # N, M, and d or p
EQUAL_SIZES = (3, 3, 3)


class Anything(Expectation):
    def fault(self, value):
        return None


def matches_in(student, name, *args):
    """Judge one of the two results, so that it earns its marks whatever the other is."""
    parts = student.expected(*args).parts
    student.gives(Parts(dict.fromkeys(parts, Anything()) | {name: parts[name]}), *args)


def regression(rng, n, m, d):
    return points(rng, n, d), targets(rng, n), points(rng, m, d)


def trend(rng):
    return Trend(number(rng, -4, -2), number(rng, 0.5, 1.5))


@criterion("the mean, with no prior mean", 2)
def test_posterior_mean(student, rng):
    matches_in(student, "mean", *regression(rng, 8, 5, 1), stationary(rng), number(rng, 0.2, 0.6))
    matches_in(student, "mean", *regression(rng, 4, 7, 2), varying(rng), 0.1, None)


@criterion("the covariance", 2)
def test_posterior_covariance(student, rng):
    matches_in(student, "cov", *regression(rng, 8, 5, 1), stationary(rng), number(rng, 0.2, 0.6))
    matches_in(student, "cov", *regression(rng, 4, 7, 2), varying(rng), 0.1)


@criterion("a prior mean", 2)
def test_posterior_with_a_prior_mean(student, rng):
    for n, m, d in [(9, 4, 2), (4, 7, 1), EQUAL_SIZES, *SIZES_OF_ONE]:
        student.matches(*regression(rng, n, m, d), varying(rng), number(rng, 0.1, 0.4), trend(rng))
    student.matches(*regression(rng, 5, 3, 1), stationary(rng), 0.2, Trend(number(rng, 20, 40)))


@criterion("small and large noise and variances")
def test_posterior_extremes(student, rng):
    X, y, Xs = regression(rng, 8, 5, 1)
    for noise_var in (number(rng, 0.01, 0.03), number(rng, 3, 20)):
        student.matches(X, y, Xs, stationary(rng), noise_var)
    student.matches(X, y, Xs, Smooth(1.0, 0.002), 1e-4)
    student.matches(X, y, Xs, Smooth(1.0, 0.002), 0.1)  # so faint that a large jitter shows
    student.matches(X, y, Xs, Smooth(1.0, 20.0), 2e-4)
    student.matches(X, y, grid(-20, 20, 9), Smooth(1.0, number(rng, 80, 100)), 0.1)
    student.matches(X, y, grid(0, 0.02, 5), Polynomial(0.8), 0.1)


@criterion("single points, repeated points, large sets and scales")
def test_posterior_edges(student, rng):
    for n, m, d in [*SIZES_OF_ONE, EQUAL_SIZES, (2, 110, 1)]:
        student.matches(*regression(rng, n, m, d), varying(rng), 0.2)
    student.matches(*regression(rng, 110, 3, 1), Smooth(0.1, 3.0, 2.0), 0.01)  # of high rank
    X = with_repeats(rng, points(rng, 3, 2), 2)
    for scale in (1e-6, 1e6):
        student.matches(X, scale * targets(rng, len(X)), X, varying(rng), 0.3)


@criterion("one call after another")
def test_posterior_keeps_nothing_between_calls(student, rng):
    calls = ([*regression(rng, 5, 3, 2), varying(rng), noise, trend(rng)] for noise in (0.1, 0.7))
    student.matches_in_turn(*calls)
