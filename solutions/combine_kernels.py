"""The reference, what counts as right, and the public examples."""

from collections.abc import Callable, Iterator

import numpy as np

from grader.authoring import (
    Close,
    Example,
    Expectation,
    Polynomial,
    Reference,
    Smooth,
    allowed_jitter,
    grid,
    kernel_matrix,
    rows,
)

Kernel = Callable[[np.ndarray, np.ndarray], np.ndarray]


def combine_kernels(X1: np.ndarray, X2: np.ndarray, terms: list[list[Kernel]]) -> np.ndarray:
    """Evaluate a kernel that is a sum of products of other kernels.

        terms = [[a], [b, c]]  means  k(x, y) = a(x, y) + b(x, y) * c(x, y)

    Each inner list is one product, taken element by element, and the products
    are added. There can be any number of terms and of factors, but no list is
    empty. A kernel that is listed twice counts twice. Kernels are functions:
    all that you can rely on is calling one with two point sets.

    X1 is (n1, d) and X2 is (n2, d).
    Return (n1, n2): entry [i, j] is k for X1[i] and X2[j].

    By hand: where a, b and c are 2, 3 and 4, [[a], [b, c]] gives 14.
    Before you code: what do [[a, b]] and [[a], [b]] give there?
    """
    ### BEGIN SOLUTION
    total = np.zeros((len(X1), len(X2)))
    for factors in terms:
        product = np.ones_like(total)
        for kernel in factors:
            product *= kernel(X1, X2)
        total += product
    return total
    ### END SOLUTION


LINE = rows(1.5, -1, 0.25)
OTHERS = rows(2, -0.5, 0.75, -3)
PLANE = rows((0, 1), (1.5, -0.5), (-1, 0.5))
PROBES = rows((0.5, 2), (-1, -0.25))
SQUARE = rows((0, 1), (1.5, -0.5))
MIRROR = rows((0.5, 1.25), (1, -1))
SPACE = rows((0, 1, 2), (1, -1, 0.5), (-0.5, 0, 1), (1, 1, 1))
AXIS = grid(-3, 4, 29)
MANY = grid(0, 3, 30), grid(0, 2, 24)


def expect(
    reference: Reference, X1: np.ndarray, X2: np.ndarray, terms: list[list[Kernel]]
) -> Expectation:
    def magnitude(jitter: float) -> np.ndarray:
        ridge = jitter * np.eye(len(X1)) if len(X1) == len(X2) else 0.0
        products = [np.prod([np.abs(k(X1, X2)) + ridge for k in term], axis=0) for term in terms]
        return np.sum(products, axis=0)

    # Each factor is a covariance matrix too, and the other factors scale up its jitter.
    exact = kernel_matrix(reference(X1, X2, terms))
    return Close(exact.want, exact.slack + magnitude(allowed_jitter()) - magnitude(0.0))


def examples() -> Iterator[Example]:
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
    yield Example("[[a]] on 2 points against a copy", (SQUARE, SQUARE.copy(), [[a]]), "edge")
    yield Example("30 and 24 points", (*MANY, [[a, b], [b, c]]), "technique")
