"""The reference, what counts as right, and the public examples."""

from collections.abc import Iterator

import numpy as np
from scipy.special import erfinv

from grader.authoring import Close, Example, Expectation, Parts, Reference, allowed_jitter, grid


def prediction_interval(
    mean: np.ndarray, latent_var: np.ndarray, noise_var: float, level: float = 0.95
) -> tuple[np.ndarray, np.ndarray]:
    """Give the range in which a new, noisy observation should fall.

        y = f + noise,  f ~ N(mean, latent_var),  noise ~ N(0, noise_var)

    The noise is independent of f. The interval is central: it holds y with
    probability `level`, and y is as likely to fall below it as above it.

    mean and latent_var are (M,), with latent_var >= 0. noise_var is one number,
    and level is any number strictly between 0 and 1.
    Return (lower, upper), each (M,).

    By hand: mean 10, latent_var 3 and noise_var 1 give 6.080 to 13.920 at level
    0.95, and 8.651 to 11.349 at level 0.5.
    Before you code: how wide is the interval where f is known exactly?
    """
    ### BEGIN SOLUTION
    z = np.sqrt(2) * erfinv(level)  # a standard normal lies within +-z with probability `level`
    half_width = z * np.sqrt(latent_var + noise_var)
    return mean - half_width, mean + half_width
    ### END SOLUTION


QUANTILE_RTOL = 3e-5  # covers 1.96 for 1.959964
AXIS = grid(-3, 4, 29)
MEANS = np.array([2.0, -1.5, 0.5, 4.0])
VARS = np.array([0.25, 3.0, 1.5, 0.04])


def expect(
    reference: Reference, mean: np.ndarray, latent_var: np.ndarray, noise_var: float, level: float
) -> Expectation:
    lower, upper = reference(mean, latent_var, noise_var, level)
    drift = reference(mean, latent_var, noise_var + allowed_jitter(), level)[1] - upper
    slack = 2 * drift + QUANTILE_RTOL * (upper - mean) + 1e-12 * np.abs(mean)
    return Parts({"lower": Close(lower, slack), "upper": Close(upper, slack)})


def examples() -> Iterator[Example]:
    one = np.array([10.0]), np.array([3.0])
    yield Example("mean 10, latent_var 3, noise_var 1, default level", (*one, 1.0))
    yield Example("mean 10, latent_var 3, noise_var 6, level 0.5", (*one, 6.0, 0.5))
    yield Example("4 points, noise_var 0.3, level 0.8", (MEANS, VARS, 0.3, 0.8))
    yield Example("4 points, noise_var 0.3, level 0.95", (MEANS, VARS, 0.3, 0.95))
    yield Example("4 points, noise_var 2.5, level 0.999", (MEANS, VARS, 2.5, 0.999))
    yield Example("2 points, noise_var 0.05, level 0.125", (MEANS[:2], VARS[:2], 0.05, 0.125))
    x = AXIS[:, 0]
    yield Example("mean x, latent_var x^2, noise_var 0.5, level 0.9", (x, x**2, 0.5, 0.9), curve=x)
    yield Example("latent_var 0, noise_var 0.0001", (MEANS, np.zeros(4), 1e-4), "edge")
    yield Example("means near 1,000,000", (MEANS + 1e6, VARS, 0.3, 0.99), "edge")
