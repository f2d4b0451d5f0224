"""Known values and properties. `make test` runs these after the examples in the answer key."""

import numpy as np

from grader.authoring import Close, widened

Y = np.array([1.0, 2.0])
TINY = np.array([1e-8, 1e-7])


def check_no_floor(implied):
    """`implied` are the variances behind the results for TINY. A jitter cancels; a floor not."""
    assert np.isclose(implied[1] - implied[0], TINY[1] - TINY[0], rtol=0.1, atol=0), (
        f"var 1e-08 and 1e-07 act like {implied[0]:.3g} and {implied[1]:.3g}. "
        "Is there a floor or a cut-off above 1e-10?"
    )


def test_a_mean_equal_to_the_best_is_worth_0_4_deviations(student):
    student.gives(Close([0.398942, 0.797885], widened(1e-5)), np.full(2, 3.0), Y**2, 3.0)


def test_a_known_value_is_worth_its_lead_or_nothing(student):
    student.gives(Close([0.0, 0.5], widened(1e-5)), Y, np.zeros(2), 1.5)


def test_a_tiny_variance_is_still_worth_something(student):
    check_no_floor(2 * np.pi * student(np.zeros(2), TINY, 0.0, shape=(2,)) ** 2)


def test_a_mean_far_from_the_best_is_worth_its_lead_or_nothing(student):
    far = np.array([-1000.0, 1000.0])
    student.gives(Close([0.0, 1000.0], widened(1e-5) * np.array([1, 200])), far, np.ones(2), 0.0)
