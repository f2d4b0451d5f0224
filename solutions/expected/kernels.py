"""Unit `kernels`: what counts as right for each task, and its public examples."""

from collections.abc import Iterator

import numpy as np

from grader.checks.expect import Close, Either, Expectation, Parts, Raises, Shaped
from grader.checks.key import Example
from grader.marking.allowances import JITTER, Reference, kernel_matrix
from grader.marking.inputs import grid, rows
from grader.runner.kernels import Kernel, Polynomial, Smooth

EPS = float(np.finfo(float).eps)
GUARD = 1e-12  # often put under a square root in place of 0; it does about as much as rounding
LADDER = [0.0, *(10.0**power for power in range(-10, -3))]
JITTER_RTOL = 1e-6
REDUNDANT = {"matern_kernel": ["nu"]}  # it has three values, so it cannot be nudged

LINE, OTHERS = rows(1.5, -1, 0.25), rows(2, -0.5, 0.75, -3)
PLANE, PROBES = rows((0, 1), (1.5, -0.5), (-1, 0.5)), rows((0.5, 2), (-1, -0.25))
SQUARE, MIRROR = rows((0, 1), (1.5, -0.5)), rows((0.5, 1.25), (1, -1))
SPACE = rows((0, 1, 2), (1, -1, 0.5), (-0.5, 0, 1), (1, 1, 1))
CORNER, ORIGIN = rows((3, 4)), rows((0, 0))
NEARLY_EQUAL = rows(0.3), rows(0.300000001)  # their expansion is negative, in whichever order
AXIS = grid(-3, 4, 29)
MANY = grid(0, 3, 30), grid(0, 2, 24)


def radial_kernel(
    reference: Reference, X1: np.ndarray, X2: np.ndarray, unit: float, *parameters: float
) -> Expectation:
    """A kernel of the distance r, give or take what an expanded square does to r.

    The expansion errs in r^2 by a few roundings of |x|^2 + |y|^2. Where points coincide, r errs
    by the square root of that, and Matern 0.5 passes it on in full. Elsewhere it hardly shows,
    so the slack is worked out entry by entry. `unit` is what an answer may divide the points by.
    """
    exact = kernel_matrix(reference(X1, X2, *parameters))
    r2 = ((X1[:, None] - X2) ** 2).sum(axis=2)
    reach = (np.vstack([X1, X2]) ** 2).sum(axis=1).max()
    error = 4 * (X1.shape[1] + 2) * EPS * reach + GUARD * max(1.0, unit**2)
    farthest = reference(np.sqrt(r2 + error).reshape(-1, 1), rows(0), *parameters)
    drift = np.abs(farthest.reshape(r2.shape) - exact.want)
    # Twice: an error towards 0 can move a square root further than the same error away from it.
    return Close(exact.want, exact.slack + 2 * drift)


def expect_matern_kernel(
    reference: Reference,
    X1: np.ndarray,
    X2: np.ndarray,
    lengthscale: float,
    variance: float,
    nu: float,
) -> Expectation:
    return radial_kernel(reference, X1, X2, lengthscale, lengthscale, variance, nu)


def examples_matern_kernel() -> Iterator[Example]:
    yield Example(
        "(0, 0) and (3, 4), lengthscale 5, variance 2, nu 1.5", (ORIGIN, CORNER, 5.0, 2.0, 1.5)
    )
    yield Example("3 and 4 points on a line, default parameters", (LINE, OTHERS))
    yield Example(
        "3 and 4 points on a line, lengthscale 1.7, variance 0.4, nu 0.5",
        (LINE, OTHERS, 1.7, 0.4, 0.5),
    )
    yield Example(
        "0 against a grid, lengthscale 0.8, variance 3, nu 1.5",
        (rows(0), AXIS, 0.8, 3.0, 1.5),
        curve=AXIS[:, 0],
    )
    yield Example(
        "2 and 2 points in the plane, lengthscale 1.5, variance 2.5, nu 2.5",
        (SQUARE, MIRROR, 1.5, 2.5, 2.5),
    )
    yield Example(
        "those sets swapped, lengthscale 1.5, variance 2.5, nu 2.5", (MIRROR, SQUARE, 1.5, 2.5, 2.5)
    )
    yield Example(
        "4 points and 1 in three dimensions, lengthscale 3, variance 6, nu 0.5",
        (SPACE, rows((1, 0, -1)), 3.0, 6.0, 0.5),
    )
    yield Example(
        "3 points on a line against a copy, lengthscale 2, variance 3, nu 0.5",
        (LINE, LINE.copy(), 2.0, 3.0, 0.5),
    )
    yield Example(
        "0.3 and 0.300000001, lengthscale 1, variance 2, nu 0.5",
        (*NEARLY_EQUAL, 1.0, 2.0, 0.5),
        "edge",
    )
    yield Example(
        "tiny distances, lengthscale 0.001, variance 0.001, nu 1.5",
        (LINE / 1e3, OTHERS / 1e3, 1e-3, 1e-3, 1.5),
        "edge",
    )
    yield Example(
        "long distances, lengthscale 200, variance 50",
        (LINE * 700, OTHERS * 700, 200.0, 50.0),
        "edge",
    )
    yield Example("30 and 24 points", MANY, "technique")


def expect_periodic_kernel(
    reference: Reference,
    X1: np.ndarray,
    X2: np.ndarray,
    lengthscale: float,
    variance: float,
    period: float,
) -> Expectation:
    return radial_kernel(reference, X1, X2, period, lengthscale, variance, period)


def examples_periodic_kernel() -> Iterator[Example]:
    yield Example(
        "0 and 1, lengthscale 0.5, variance 3, period 4", (rows(0), rows(1), 0.5, 3.0, 4.0)
    )
    yield Example("3 and 4 points, default parameters", (LINE, OTHERS + 0.1))
    yield Example(
        "3 and 4 points, lengthscale 1.7, variance 0.4, period 2.2", (LINE, OTHERS, 1.7, 0.4, 2.2)
    )
    yield Example(
        "3 and 3 points, lengthscale 0.8, variance 2.5, period 0.7",
        (LINE, OTHERS[:3], 0.8, 2.5, 0.7),
    )
    yield Example(
        "those sets swapped, lengthscale 0.8, variance 2.5, period 0.7",
        (OTHERS[:3], LINE, 0.8, 2.5, 0.7),
    )
    yield Example(
        "3 points against a copy, lengthscale 3, variance 6, period 8",
        (LINE, LINE.copy(), 3.0, 6.0, 8.0),
    )
    yield Example(
        "0 against a grid, lengthscale 0.8, variance 2, period 3",
        (rows(0), AXIS, 0.8, 2.0, 3.0),
        curve=AXIS[:, 0],
    )
    yield Example(
        "0.3 and 0.300000001, lengthscale 1, variance 2", (*NEARLY_EQUAL, 1.0, 2.0), "edge"
    )
    yield Example(
        "tiny distances, lengthscale 0.6, variance 0.001, period 0.0013",
        (LINE / 1e3, OTHERS / 1e3, 0.6, 1e-3, 1.3e-3),
        "edge",
    )
    yield Example(
        "points 20 periods apart, lengthscale 0.9, variance 50, period 1.9",
        (LINE + 40, OTHERS, 0.9, 50.0, 1.9),
        "edge",
    )
    yield Example("30 and 24 points", MANY, "technique")


def expect_ard_rbf_kernel(
    reference: Reference, X1: np.ndarray, X2: np.ndarray, lengthscales: np.ndarray, variance: float
) -> Expectation:
    return kernel_matrix(reference(X1, X2, lengthscales, variance))


def examples_ard_rbf_kernel() -> Iterator[Example]:
    two, three = np.array([0.8, 2.5]), np.array([3.0, 0.7, 1.5])
    yield Example(
        "(0, 0) and (3, 4), lengthscales (3, 2), variance 3",
        (ORIGIN, CORNER, np.array([3.0, 2.0]), 3.0),
    )
    yield Example(
        "3 and 4 points on a line, lengthscales (1.7,), variance 0.4",
        (LINE, OTHERS, np.array([1.7]), 0.4),
    )
    yield Example("3 and 2 points in the plane, lengthscales (0.8, 2.5)", (PLANE, PROBES, two))
    yield Example(
        "2 and 2 points in the plane, lengthscales (0.8, 2.5), variance 2.5",
        (SQUARE, MIRROR, two, 2.5),
    )
    yield Example(
        "those sets again, lengthscales (2.5, 0.8), variance 2.5",
        (SQUARE, MIRROR, two[::-1].copy(), 2.5),
    )
    yield Example(
        "4 points and 1 in three dimensions, lengthscales (3, 0.7, 1.5), variance 6",
        (SPACE, rows((1, 0, -1)), three, 6.0),
    )
    yield Example(
        "4 points against a copy, lengthscales (3, 0.7, 1.5), variance 2",
        (SPACE, SPACE.copy(), three, 2.0),
    )
    yield Example(
        "(0, 0) against a grid of (x, 1), lengthscales (0.8, 2.5), variance 2",
        (ORIGIN, np.hstack([AXIS, np.ones_like(AXIS)]), two, 2.0),
        curve=AXIS[:, 0],
    )
    units = np.array([1e-4, 1e4])
    yield Example(
        "columns in very different units, lengthscales (0.0001, 10000), variance 0.001",
        (PLANE * units, PROBES * units, units, 1e-3),
        "edge",
    )
    yield Example("30 and 24 points", (*MANY, np.ones(1)), "technique")


def expect_combine_kernels(
    reference: Reference, X1: np.ndarray, X2: np.ndarray, terms: list[list[Kernel]]
) -> Expectation:
    def magnitude(jitter: float) -> np.ndarray:
        ridge = jitter * np.eye(len(X1)) if len(X1) == len(X2) else 0.0
        products = [np.prod([np.abs(k(X1, X2)) + ridge for k in term], axis=0) for term in terms]
        return np.sum(products, axis=0)

    # Each factor is a covariance matrix too, and the other factors scale up its jitter.
    exact = kernel_matrix(reference(X1, X2, terms))
    return Close(exact.want, exact.slack + magnitude(JITTER) - magnitude(0.0))


def examples_combine_kernels() -> Iterator[Example]:
    a, b, c = Smooth(2.0, 2.0), Smooth(1.5, 3.0, 2.0), Polynomial(0.5, 0.25)
    two, three, four = (Polynomial(0.0, value) for value in (2.0, 3.0, 4.0))
    yield Example("[[a, b]] on 3 and 4 points", (LINE, OTHERS, [[a, b]]))
    yield Example(
        "[[a], [b, c]] at one pair of points, where a, b and c are 2, 3 and 4",
        (rows(0), rows(1), [[two], [three, four]]),
    )
    yield Example("[[a], [b]] on 3 and 4 points", (LINE, OTHERS, [[a], [b]]))
    yield Example("[[c]] on 3 and 2 points in the plane", (PLANE, PROBES, [[c]]))
    yield Example("[[a], [b, c]] on 2 and 2 points in the plane", (SQUARE, MIRROR, [[a], [b, c]]))
    yield Example("[[a, c], [b]] on the same points", (SQUARE, MIRROR, [[a, c], [b]]))
    yield Example(
        "[[a, b, c], [b, c], [a]] on 4 points against a copy",
        (SPACE, SPACE.copy(), [[a, b, c], [b, c], [a]]),
    )
    yield Example("[[a, a], [c], [c]] on 4 and 3 points", (OTHERS, LINE, [[a, a], [c], [c]]))
    yield Example(
        "[[a], [b, c]] on 1 against a grid", (rows(1), AXIS, [[a], [b, c]]), curve=AXIS[:, 0]
    )
    faint = Smooth(1.0, 1e-4)
    yield Example(
        "[[a, b]], where both have variance 0.0001", (LINE, OTHERS, [[faint, faint]]), "edge"
    )
    yield Example("30 and 24 points", (*MANY, [[a, b], [b, c]]), "technique")


def rounding(K: np.ndarray) -> float:
    """By how much an entry of L L^T may miss that of K, for any stable method."""
    return 4 * (len(K) + 1) * EPS * float(np.abs(K).max())


def factor_near(L: np.ndarray, error: float) -> Close:
    """L, give or take the first-order effect of that error in every entry of L L^T."""
    leverage = np.abs(np.linalg.inv(L)).sum(axis=1)
    shift = error * np.abs(L) @ np.tril(np.outer(leverage, leverage))
    return Close(L, shift + 8 * EPS * np.abs(L).max())


def expect_stable_cholesky(reference: Reference, K: np.ndarray) -> Expectation:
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


def examples_stable_cholesky() -> Iterator[Example]:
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
