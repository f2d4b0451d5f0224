"""Messages between the grader and a child.

Requests are pickles, which is safe in that direction. Replies come from a process that has
run a student's code, so they are JSON plus raw numbers, and every field is checked.
"""

import contextlib
import json
import math
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

import numpy as np

FILENAME = "<student>"  # in the tracebacks of a student's code
LENGTH = struct.Struct("<Q")
DTYPES = {"f": "<f8", "i": "<i8", "u": "<i8", "b": "|b1"}
MAX_HEADER_BYTES = 2**20
MAX_ITEMS = 64  # of a list or tuple; no task returns a longer one
MAX_DEPTH = 3
MAX_TEXT = 400


class BadReply(Exception):
    """The bytes are not a reply."""


class TooLarge(Exception):
    """A message is longer than the reader allows."""


@dataclass(frozen=True)
class Opaque:
    """A returned object that is not plain numbers. Only a description of it comes back."""

    description: str


@dataclass(frozen=True)
class Listed:
    """Nested lists of numbers, too many to send one by one."""

    array: np.ndarray


@dataclass(frozen=True)
class Raised:
    kind: str
    text: str = ""
    line: int = 0  # the innermost line of the student's file, 0 if none


@dataclass(frozen=True)
class Outcome:
    """What one call did."""

    value: Any = None
    error: Raised | None = None
    changed: tuple[int, ...] = ()  # positions of the arguments that it altered
    printed: str = ""
    kernel_square: int = 0  # side of the largest square within a matrix from kernel_fn
    busiest_line: int = 0  # how often the busiest line ran, if the call was traced


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(LENGTH.pack(len(message)))
    pipe.write(message)
    pipe.flush()


def receive(pipe: IO[bytes], limit: float = math.inf) -> bytes:
    def exactly(count: int) -> bytes:
        data = pipe.read(count)
        if len(data) < count:
            raise EOFError
        return data

    (length,) = LENGTH.unpack(exactly(LENGTH.size))
    if length > limit:
        raise TooLarge
    return exactly(length)


def encode(outcome: Outcome) -> bytes:
    arrays: list[np.ndarray] = []
    fields = vars(outcome) | {
        "value": _describe(outcome.value, arrays, MAX_DEPTH),
        "error": outcome.error and vars(outcome.error),
    }
    header = json.dumps(fields).encode()
    return b"".join([LENGTH.pack(len(header)), header, *(array.tobytes() for array in arrays)])


def _describe(value: Any, arrays: list[np.ndarray], depth: int) -> Any:
    if value is None:
        return None
    if isinstance(value, np.ndarray | np.generic | int | float):
        array = np.asarray(value)
        if array.dtype.kind not in DTYPES:
            return {"opaque": f"values of type {array.dtype}"}
        arrays.append(array.astype(DTYPES[array.dtype.kind], copy=False))
        return {"kind": array.dtype.kind, "shape": array.shape}
    if isinstance(value, list | tuple) and len(value) <= MAX_ITEMS and depth:
        return [_describe(item, arrays, depth - 1) for item in value]
    if isinstance(value, list | tuple):
        with contextlib.suppress(Exception):
            if (array := np.array(value)).dtype.kind in DTYPES:
                return _describe(array, arrays, 0) | {"listed": True}
    return {"opaque": f"a {type(value).__name__}"}


def decode(message: bytes) -> Outcome:
    """Read a reply. Sequences come back as lists, and scalars as 0-d arrays."""
    try:
        (length,) = LENGTH.unpack_from(message)
        if length > MAX_HEADER_BYTES:
            raise ValueError("the header is too long")
        fields = json.loads(message[LENGTH.size : LENGTH.size + length])
        body = _Body(memoryview(message)[LENGTH.size + length :])
        error = fields["error"]
        return Outcome(
            value=body.value(fields["value"], MAX_DEPTH),
            error=None
            if error is None
            else Raised(_text(error["kind"]), _text(error["text"]), _count(error["line"])),
            changed=tuple(_counts(fields["changed"])),
            printed=_text(fields["printed"], MAX_HEADER_BYTES),
            kernel_square=_count(fields["kernel_square"]),
            busiest_line=_count(fields["busiest_line"]),
        )
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError, struct.error) as error:
        raise BadReply(str(error)) from None


@dataclass
class _Body:
    """The raw numbers of a reply that have not been read yet."""

    rest: memoryview

    def value(self, node: Any, depth: int) -> Any:
        if node is None:
            return None
        if isinstance(node, list):
            if not depth or len(node) > MAX_ITEMS:
                raise ValueError("too many items")
            return [self.value(item, depth - 1) for item in node]
        if "opaque" in node:
            return Opaque(_text(node["opaque"]))
        shape = tuple(_counts(node["shape"]))
        array = np.frombuffer(self.rest, DTYPES[node["kind"]], math.prod(shape))
        self.rest = self.rest[array.nbytes :]
        return Listed(array.reshape(shape)) if shape and "listed" in node else array.reshape(shape)


def _count(value: Any) -> int:
    if type(value) is not int or not 0 <= value < 2**40:
        raise ValueError("not a count")
    return value


def _counts(values: Any) -> Iterator[int]:
    if not isinstance(values, list) or len(values) > MAX_ITEMS:
        raise ValueError("not a short list")
    return map(_count, values)


def _text(value: Any, limit: int = MAX_TEXT) -> str:
    if not isinstance(value, str):
        raise ValueError("not text")
    return printable(value[:limit])


def printable(text: str) -> str:
    """Replace what could steer a terminal or break an encoder."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in "\n\t" else "?" for c in text)
