"""The `kernel_fn` and `mean_fn` that checks supply.

They travel to the child as data and run there, inside its limits. Students can read this
file, so it holds no kernel that is itself a task.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

NOT_POINT_SETS = "kernel_fn takes two 2-D point sets"


class Kernel:
    """Called as `kernel(A, B)`. Kernels combine with + and *."""

    __name__ = "kernel_fn"  # as a function would have
    largest_square: ClassVar[int] = 0  # of any matrix asked for; the source of some advice

    def __call__(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        A, B = np.asarray(A, dtype=float), np.asarray(B, dtype=float)
        if A.ndim != 2 or B.ndim != 2 or A.shape[1] != B.shape[1]:
            raise ValueError(
                f"{NOT_POINT_SETS} with as many columns each, but got shapes "
                f"{A.shape} and {B.shape}"
            )
        if (side := min(len(A), len(B))) > Kernel.largest_square:
            Kernel.largest_square = side
        return self.matrix(A, B)

    def matrix(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def __add__(self, other: "Kernel") -> "Kernel":
        return Sum(self, other)

    def __mul__(self, other: "Kernel") -> "Kernel":
        return Product(self, other)


@dataclass(frozen=True, repr=False)
class Smooth(Kernel):
    """The rational quadratic kernel. At the default `alpha` it is the RBF to 11 digits."""

    scale: float = 1.0
    height: float = 1.0
    alpha: float = 1e12

    def matrix(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        # Written for few NumPy calls, since a student may call it once per pair of points.
        spread = (A[:, :1] - B[:, 0]) ** 2
        for column in range(1, A.shape[1]):
            spread += (A[:, column, None] - B[:, column]) ** 2
        spread /= 2 * self.alpha * self.scale**2
        return self.height * np.exp(-self.alpha * np.log1p(spread))

    def __repr__(self) -> str:
        alpha = "" if self.alpha == Smooth.alpha else f", alpha={self.alpha!r}"
        return f"Smooth(scale={self.scale!r}, height={self.height!r}{alpha})"


@dataclass(frozen=True)
class Polynomial(Kernel):
    """`(offset + slope * x.y) ** degree`: its k(x, x) differs from point to point."""

    slope: float = 1.0
    offset: float = 0.0
    degree: int = 1

    def matrix(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        return (self.offset + self.slope * (A @ B.T)) ** self.degree


@dataclass(frozen=True)
class Sum(Kernel):
    left: Kernel
    right: Kernel

    def matrix(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        return self.left.matrix(A, B) + self.right.matrix(A, B)


@dataclass(frozen=True)
class Product(Kernel):
    left: Kernel
    right: Kernel

    def matrix(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        return self.left.matrix(A, B) * self.right.matrix(A, B)


@dataclass(frozen=True)
class Trend:
    """A `mean_fn`: `offset + slope * (the sum of a point's coordinates)`."""

    offset: float = 0.0
    slope: float = 0.0

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.offset + self.slope * np.asarray(X, dtype=float).sum(axis=1)
