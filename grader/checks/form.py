"""Read a result that is in another form, where it can be read in only one way."""

import contextlib
from typing import Any

import numpy as np

from grader.runner.wire import Listed

# What each slip of form is called, and what a student is told. None says that numbers are right.
SLIPS = {
    "not-an-array": "It returns a Python list or tuple where one NumPy array is wanted.",
    "transposed": "The result is transposed: its rows and columns have changed places.",
    "extra-axis": "The result has a spare axis of length 1, as a column has in place of a vector.",
    "axis-lost": "The result loses an axis of length 1. Its shape must be the stated one even "
    "when a size is 1, so beware of squeezing or flattening.",
    "float-for-integer": "It returns whole numbers as floats, where integers are wanted.",
}
Reading = tuple[Any, set[str]]  # the value in the stated form, and the slips that were put right


def read_array(value: Any, shape: tuple[int, ...], turned: bool, whole: bool = False) -> Reading:
    """`turned` says that other results came back transposed, so a square one has too."""
    array, slips = as_array(value), set()
    if array is None:
        return value, set()
    if array is not value:
        slips.add("not-an-array")
    has, wants = ([n for n in each if n != 1] for each in (array.shape, shape))
    if len(wants) == 2 and has == wants[::-1] and (has != wants or turned):
        slips |= {"transposed", *["extra-axis"] * (array.ndim > len(shape))}
        array = array.reshape(has).T
    elif has != wants:
        return value, set()
    elif array.ndim != len(shape):
        slips.add("extra-axis" if array.ndim > len(shape) else "axis-lost")
    elif array.shape != shape:
        slips.add("transposed")
    if (
        whole
        and array.dtype.kind == "f"
        and (np.abs(array) < 2**53).all()
        and not (array % 1).any()
    ):
        array, slips = array.astype(int), slips | {"float-for-integer"}
    return array.reshape(shape), slips


def as_array(value: Any) -> np.ndarray | None:
    if isinstance(value, Listed):
        return value.array
    if isinstance(value, list) and value:
        parts = list(map(as_array, value))
        with contextlib.suppress(ValueError):  # rows of different lengths
            return None if any(part is None for part in parts) else np.array(parts)
    return value if isinstance(value, np.ndarray) else None
