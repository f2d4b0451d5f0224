"""The reference, what counts as right, and the public examples."""

from collections.abc import Iterator

import numpy as np

from grader.authoring import (
    Close,
    Either,
    Example,
    Expectation,
    Parts,
    Raises,
    Reference,
    Shaped,
    rows,
)

JITTERS = (0.0, 1e-10, 1e-9, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4)


def stable_cholesky(K: np.ndarray) -> tuple[np.ndarray, float]:
    """Factorise a covariance matrix with as little jitter as will do.

        L L^T = K + jitter * I

    Use the first jitter on this ladder for which a Cholesky factor exists:

        0, 1e-10, 1e-9, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4

    Each try starts from the original K, and the ladder is the same however
    large or small K's entries are. If no rung works, K is not a covariance
    matrix that rounding has spoilt: raise numpy.linalg.LinAlgError.

    K is (n, n) and symmetric. Return (L, jitter). L is (n, n) and lower
    triangular, with a positive diagonal and zeros above it. jitter is a float,
    compared to a relative 1e-6. Add no other jitter than the one you return.
    Where rounding decides between two rungs, either passes.

    By hand: [[4, 2], [2, 10]] gives L = [[2, 0], [1, 3]] and jitter 0. With
    1 on the diagonal and 1.00000003 off it, a 2 x 2 matrix needs jitter 1e-7.
    Before you code: what does adding jitter * I do to the eigenvalues of K?
    """
    ### BEGIN SOLUTION
    identity = np.eye(len(K))
    for jitter in JITTERS:
        try:
            return np.linalg.cholesky(K + jitter * identity), jitter
        except np.linalg.LinAlgError:
            continue
    raise np.linalg.LinAlgError(f"K is not positive definite, even with a jitter of {JITTERS[-1]}")
    ### END SOLUTION


EPS = float(np.finfo(float).eps)
LADDER = [0.0, *(10.0**power for power in range(-10, -3))]
JITTER_RTOL = 1e-6


def rounding(K: np.ndarray) -> float:
    """By how much an entry of L L^T may miss that of K, for any stable method."""
    return 4 * (len(K) + 1) * EPS * float(np.abs(K).max())


def factor_near(L: np.ndarray, error: float) -> Close:
    """L, give or take the first-order effect of that error in every entry of L L^T."""
    leverage = np.abs(np.linalg.inv(L)).sum(axis=1)
    shift = error * np.abs(L) @ np.tril(np.outer(leverage, leverage))
    return Close(L, shift + 8 * EPS * np.abs(L).max())


def expect(reference: Reference, K: np.ndarray) -> Expectation:
    """The first rung that must work, or any before it that rounding could let through."""
    lowest, identity = np.linalg.eigvalsh(K)[0], np.eye(len(K))
    margin = 4 * rounding(K)
    doubtful: list[Expectation] = []
    certain: Expectation = Raises("LinAlgError")
    for jitter in LADDER:
        rung = Close(jitter, JITTER_RTOL * jitter)
        if lowest + jitter > margin:
            jittered = K + jitter * identity
            L, _ = reference(jittered)
            factor = factor_near(L, rounding(jittered) + rung.slack)
            certain = Parts({"L": factor, "jitter": rung})
            break
        if lowest + jitter >= -margin:
            # Rounding decides this factor's entries too. The suites multiply it out instead.
            doubtful.append(Parts({"L": Shaped(K.shape), "jitter": rung}))
    return Either([certain, *doubtful]) if doubtful else certain


def examples() -> Iterator[Example]:
    def short_by(deficit: float, height: float = 1.0) -> np.ndarray:
        """Its eigenvalues are 2 * height + deficit, and -deficit."""
        return rows((height, height + deficit), (height + deficit, height))

    sound = rows((4, 2, -2), (2, 10, 2), (-2, 2, 6))
    yield Example("[[4, 2], [2, 10]]", (rows((4, 2), (2, 10)),))
    yield Example("[[4, 2, -2], [2, 10, 2], [-2, 2, 6]]", (sound,))
    yield Example("1 on the diagonal and 1.00000003 off it", (short_by(3e-8),))
    yield Example("4 on the diagonal and 4.00000000003 off it", (short_by(3e-11, 4.0),))
    yield Example("50 on the diagonal and 50.0000000005 off it", (short_by(5e-10, 50.0),))
    yield Example("0.5 on the diagonal and 0.50003 off it", (short_by(3e-5, 0.5),))
    yield Example(
        "3 x 3, with the eigenvalues 5, 2 and -0.0000003",
        (rows((1, 2, 0), (2, 4, 0), (0, 0, 2.0000003)) - 3e-7 * np.eye(3),),
    )
    yield Example(
        "1 on the diagonal and 1.0003 off it, which must raise LinAlgError", (short_by(3e-4),)
    )
    yield Example("[[1, 2], [2, 1]], which must raise LinAlgError", (short_by(1.0),))
    yield Example("[[9]]", (rows(9),), "edge")
    yield Example("a positive definite matrix with entries near 1e-12", (sound * 1e-12,), "edge")
    yield Example("a 3 x 3 matrix of ones, which is singular", (np.ones((3, 3)),), "edge")
