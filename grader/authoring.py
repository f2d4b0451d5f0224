"""All that a task's files may import from gplab. These names stay, whatever else changes.

docs/authoring.md describes them. Each comes with a promise to every course that has a task.
"""

from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from grader.checks.allowances import allowed_jitter, kernel_matrix, widened
from grader.checks.draws import Draws
from grader.checks.expect import Close, Either, Expectation, Fault, Parts, Raises, Shaped, within
from grader.checks.inputs import (
    factor,
    grid,
    number,
    points,
    rows,
    stationary,
    targets,
    varying,
    with_repeats,
)
from grader.checks.key import Example
from grader.paths import load_module
from grader.runner.kernels import Polynomial, Smooth, Trend

__all__ = [
    "SOLVER_RTOL", "Close", "Draws", "Either", "Example", "Expectation", "Fault", "Parts",
    "Polynomial", "Raises", "Reference", "Shaped", "Smooth", "Trend", "allowed_jitter", "criterion",
    "factor", "grid", "kernel_matrix", "number", "points", "rows", "solution_of", "stationary",
    "targets", "varying", "widened", "with_repeats", "within",
]  # fmt: skip

Reference = Callable[..., Any]
SOLVER_RTOL = 2e-5  # an iterative solver at its default tolerance is a right method too
Test = TypeVar("Test", bound=Callable[..., None])


def criterion(name: str, weight: float = 1) -> Callable[[Test], Test]:
    """Give a test the name that students see, and its share of a right answer's points."""

    def mark(test: Test) -> Test:
        vars(test)["criterion"] = name, weight
        return test

    return mark


def solution_of(hidden_tests: str) -> ModuleType:
    """Given a hidden test's `__file__`, the task's solution file, with its helpers."""
    file = Path(hidden_tests)
    return load_module(file.parents[2] / "solutions" / file.name.removeprefix("test_"))
