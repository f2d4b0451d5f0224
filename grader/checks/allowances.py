"""The jitter that every answer may add. A course can widen it, for all its tasks at once."""

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar

import numpy as np

from grader.checks.expect import Close
from grader.tasks import DEFAULT_JITTER

_JITTER = ContextVar("jitter", default=DEFAULT_JITTER)


@contextlib.contextmanager
def allowing(jitter: float) -> Iterator[None]:
    token = _JITTER.set(jitter)
    try:
        yield
    finally:
        _JITTER.reset(token)


def allowed_jitter() -> float:
    """On the diagonal of any covariance matrix. Ask inside a function, not at import."""
    return _JITTER.get()


def widened(slack: float) -> float:
    """`slack` is enough for the default jitter. The result is enough for the course's."""
    return slack * (allowed_jitter() / DEFAULT_JITTER)


def kernel_matrix(want: np.ndarray, rtol: float = 1e-6) -> Close:
    """Entry by entry, since a kernel's tail is as much part of it as its peak."""
    slack = rtol * np.abs(want) + 1e-10 * np.abs(want).max() + 1e-300
    if want.shape[0] == want.shape[1]:
        slack += 1.01 * allowed_jitter() * np.eye(len(want))
    return Close(want, slack)
