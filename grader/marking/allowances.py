"""What the contract allows every answer, for use in `solutions/expected/`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from grader.checks.expect import Close

Reference = Callable[..., Any]
JITTER = 1e-6  # on the diagonal of any covariance matrix
SOLVER_RTOL = 2e-5  # an iterative solver at its default tolerance is a right method too


def kernel_matrix(want: np.ndarray, rtol: float = 1e-6) -> Close:
    """Entry by entry, since a kernel's tail is as much part of it as its peak."""
    slack = rtol * np.abs(want) + 1e-10 * np.abs(want).max() + 1e-300
    if want.shape[0] == want.shape[1]:
        slack += 1.01 * JITTER * np.eye(len(want))
    return Close(want, slack)
