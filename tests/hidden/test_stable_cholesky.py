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
    with_repeats,
)

RUNGS = [10.0**power for power in range(-10, -3)]


def with_lowest(rng, n, *lowest, height=3.0):
    """A full symmetric matrix with these lowest eigenvalues; the rest are near `height`."""
    axes, _ = np.linalg.qr(rng.normal(size=(n, n)))
    eigenvalues = np.concatenate([lowest, height * rng.uniform(0.3, 1, n - len(lowest))])
    K = (axes * eigenvalues) @ axes.T
    return (K + K.T) / 2


def needing(rng, rung, n, height=3.0):
    """This rung works and the one before it fails, each by far more than rounding."""
    return with_lowest(rng, n, -rung * number(rng, 0.3, 0.7), height=height)


def check_rung(student, K, rung):
    """The jitter alone, so that a slip in the factor does not cost the credit for the search."""
    student.gives(Parts({"L": Shaped(K.shape), "jitter": Close(rung, 1e-6 * rung)}), K)


def check_factor(L, target, atol):
    assert np.abs(np.triu(L, 1)).max() <= atol and (np.diag(L) > 0).all()
    assert np.abs(L @ L.T - target).max() <= atol


@criterion("a lower factor that gives the matrix back, to within the largest jitter")
def test_cholesky_factorises(student, rng):
    for K in (with_lowest(rng, 4), needing(rng, 1e-8, 3)):
        L, _ = student.gives(Parts({"L": Shaped(K.shape), "jitter": Close(0.0, 2e-4)}), K)
        check_factor(L, K, 2e-4)


@criterion("no jitter where none is needed", 2)
def test_cholesky_leaves_a_sound_matrix_alone(student, rng):
    for n, height in [(1, 3.0), (2, 3.0), (5, 90.0), (5, 1e-12), (110, 3.0)]:
        student.matches(with_lowest(rng, n, height=height))
    student.matches(with_lowest(rng, 4, 1e-11, height=1.0))


@criterion("the first rung that works, one call after another", 2)
def test_cholesky_climbs_the_ladder(student, rng):
    for rung in [
        *RUNGS[::-2],
        *RUNGS[1::2],
    ]:  # down and up, so that no call may start from the last
        check_rung(student, needing(rng, rung, 4), rung)
    check_rung(student, with_lowest(rng, 4), 0.0)


@criterion("the factor on every rung and at any scale, each try from the original", 2)
def test_cholesky_factor_holds_the_reported_jitter(student, rng):
    for rung in RUNGS:
        student.matches(needing(rng, rung, 3))
    for n, height in [(1, 1.0), (3, 1e-3), (6, 90.0), (40, 3.0)]:
        student.matches(needing(rng, 1e-7, n, height))
    student.matches(with_lowest(rng, 5, -4e-6, -2e-6))  # its determinant is positive
    student.matches(with_lowest(rng, 3, -1.05e-6))  # the earlier rungs, added up, would do
    student.matches(with_lowest(rng, 3, -0.95e-8))


@criterion("dense grids and repeated points")
def test_cholesky_where_rounding_decides(student, rng):
    dense, repeated = grid(0, number(rng, 2, 3), 60), with_repeats(rng, points(rng, 3, 2), 2)
    for K in (Smooth(1.0, number(rng, 2, 4))(dense, dense), stationary(rng)(repeated, repeated)):
        L, jitter = student.matches(K)
        check_factor(L, K + jitter * np.eye(len(K)), 1e-12)


@criterion("LinAlgError only when the last rung fails", 2)
def test_cholesky_gives_up(student, rng):
    student.matches(with_lowest(rng, 3, -0.9e-4))
    for n, lowest in [(3, -1.05e-4), (5, -number(rng, 3e-4, 7e-4)), (4, -2.0), (1, -0.5)]:
        student.matches(with_lowest(rng, n, lowest))
