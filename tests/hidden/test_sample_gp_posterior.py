"""What grading runs. Each criterion needs real work, so that no constant meets one."""

from dataclasses import replace

from grader.authoring import (
    Polynomial,
    Smooth,
    criterion,
    grid,
    number,
    targets,
    varying,
    with_repeats,
)

EQUAL_SIZES = (3, 3, 3)


def spread_out(rng, n, d, low=-2.0, high=2.5):
    """Shuffled points that are well correlated, yet far enough apart to need no jitter."""
    return rng.permutation(grid(low, high, n)) + rng.uniform(-0.1, 0.1, (n, d))


def sampling(rng, n, m, d):
    """Test points among and beyond the data. The noise is enough to drown any jitter on Ky."""
    data = spread_out(rng, n, d, -2.0, 0.5), rng.uniform(2, 5, n)
    return *data, spread_out(rng, m, d), varying(rng), number(rng, 0.25, 0.5)


def check_draws(student, args, *aspects):
    student.gives(replace(student.expected(*args), aspects=aspects), *args)


@criterion("mean of the draws", 2)
def test_draws_are_centred_on_the_posterior_mean(student, rng):
    check_draws(student, (*sampling(rng, 3, 4, 1), 1500), "mean")
    # Large targets make a small slip in the mean stand out from the spread of the draws.
    X, y, Xs, kernel, _ = sampling(rng, 4, 3, 2)
    check_draws(student, (X, 30 * y, Xs, kernel, number(rng, 2, 3), 500), "mean")


@criterion("covariance of the draws", 3)
def test_draws_have_the_posterior_covariance(student, rng):
    check_draws(student, (*sampling(rng, 3, 8, 2), 4000), "covariance", "mean")
    X, y, Xs, _, noise_var = sampling(rng, *EQUAL_SIZES)
    for height in (90.0, 1e-3):
        check_draws(student, (X, y, Xs, Smooth(2.0, height, 2.0), noise_var, 300), "covariance")


@criterion("independent rows of Gaussian shape")
def test_draws_are_independent_and_gaussian(student, rng):
    check_draws(student, (*sampling(rng, 2, 1, 2), 3000), "shape")
    # With no correlation to blend them, each point shows its own distribution.
    X, y, Xs, _, noise_var = sampling(rng, 2, 6, 1)
    unrelated = Smooth(0.05, 2.0) * Polynomial(1.0, 1.0)
    check_draws(student, (X, y, Xs, unrelated, noise_var, 4000), "shape", "independence")


@criterion("at the training points, with little and much noise")
def test_draws_at_the_data(student, rng):
    X, y = spread_out(rng, 3, 1, -4.0, 4.0), targets(rng, 3)  # apart, so that Ky^-1 y stays small
    for noise_var in (1e-4, number(rng, 0.02, 0.04), number(rng, 5, 9)):
        student.matches(X, y, X.copy(), Smooth(1.0, number(rng, 3, 5)), noise_var, 400)


@criterion("dense grids and repeated points", 2)
def test_draws_where_the_covariance_is_singular(student, rng):
    X, y, Xs, kernel, noise_var = sampling(rng, 3, 2, 1)
    dense = grid(0, number(rng, 2, 3), 110)
    student.matches(X, y, dense, Smooth(1.0, number(rng, 2, 4)), noise_var, 4)
    student.matches(X, y, grid(0, 60, 70), Smooth(0.8, 2.0), noise_var, 10)  # of full rank
    student.matches(X, y, grid(-1, 1, 5), Polynomial(number(rng, 1, 2)), noise_var, 200)
    X = with_repeats(rng, X, 4)
    student.matches(X, targets(rng, len(X)), with_repeats(rng, Xs, 2), kernel, noise_var, 200)


@criterion("any number of draws and points, one call after another")
def test_draws_shapes(student, rng):
    for n, m, n_samples in [(2, 4, 1), (1, 1, 5), (1, 1, 1), (110, 2, 40), (2, 12, 12)]:
        student.matches(*sampling(rng, n, m, 2), n_samples)
    student.matches(*sampling(rng, 2, 4, 1))
    X, y, Xs, _, _ = sampling(rng, 2, 2, 1)
    first = [X, y, Xs, Smooth(2.0, 0.5), 0.2, 100]
    student.matches_in_turn(first, [X + 2, -3 * y, Xs / 2, Smooth(2.0, 40.0), 9.0])
