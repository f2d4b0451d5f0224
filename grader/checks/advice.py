"""Advice on technique, for code that may well be right. The task table says what to look for."""

import ast
import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grader.checks.key import Example
from grader.checks.proxy import Student
from grader.runner.connection import Stopped
from grader.runner.source import Function, Program
from grader.runner.wire import Outcome

INVERSES = {"inv", "pinv", "pinvh"}
PAIR_SHARE = 0.4  # of all pairs of points; a loop over a triangle visits just under half


@dataclass
class Evidence:
    student: Student
    example: Example

    @cached_property
    def calls(self) -> list[tuple[str, ast.Call]]:
        return _calls(self.student.code.program, self.student.task.name)

    @cached_property
    def watched(self) -> Outcome:
        return self.student.unscored(*self.example.args, traced=True)

    @cached_property
    def sizes(self) -> list[int]:
        """Of the example's point sets, largest first."""
        arrays = [arg for arg in self.example.args if isinstance(arg, np.ndarray)]
        return sorted((len(array) for array in arrays if array.ndim == 2), reverse=True)


def _inverse(evidence: Evidence) -> bool:
    return any(name in INVERSES for name, _ in evidence.calls)


def _pair_loop(evidence: Evidence) -> bool:
    largest, second = (evidence.sizes * 2)[:2]
    return evidence.watched.busiest_line >= PAIR_SHARE * largest * second


def _full_matrix(evidence: Evidence) -> bool:
    def is_product(node: ast.AST) -> bool:
        return isinstance(node, ast.MatMult) or getattr(node, "attr", "") in ("dot", "matmul")

    diagonals = (call for name, call in evidence.calls if name in ("diag", "diagonal"))
    return evidence.watched.kernel_square >= evidence.sizes[0] or any(
        is_product(node) for call in diagonals for node in ast.walk(call)
    )


def _random_state(evidence: Evidence) -> bool:
    first, again, other = (
        evidence.student.unscored(*evidence.example.args, seed).value for seed in (0, 0, 1)
    )
    if not all(isinstance(draws, np.ndarray) for draws in (first, again, other)):
        return True
    return not np.array_equal(first, again) or np.array_equal(first, other)


KINDS: dict[str, tuple[Callable[[Evidence], bool], str]] = {
    "inverse": (
        _inverse,
        "It forms an explicit inverse. Solving with a Cholesky factor takes about a sixth of the "
        "work and loses fewer digits.",
    ),
    "pair-loop": (
        _pair_loop,
        "It loops over pairs of points in Python. Array operations do all pairs at once, and "
        "far faster.",
    ),
    "full-matrix": (
        _full_matrix,
        "It builds an M x M matrix and keeps only the diagonal. At 100,000 test points that is "
        "80 GB. Can you compute just the M numbers?",
    ),
    "random-state": (
        _random_state,
        "It does not follow random_state. The same seed should give the same draws, and another "
        "seed other draws.",
    ),
}


def advise(student: Student, example: Example | None) -> list[str]:
    """These calls are unscored: one that hangs or crashes only ends the search."""
    found: list[str] = []
    if example:
        evidence = Evidence(student, example)
        with contextlib.suppress(Stopped):
            for applies, text in (KINDS[kind] for kind in student.task.advice):
                if applies(evidence):
                    found.append(text)
    return found


def _calls(program: Program, task: str) -> list[tuple[str, ast.Call]]:
    """Each call in the task's function and its helpers, under the name its library gives it."""
    nodes = [statement.node for statement in program.statements]
    helpers = {node.name: node for node in nodes if isinstance(node, Function)}
    imported = [name for node in nodes if isinstance(node, ast.ImportFrom) for name in node.names]
    aliases = {name.asname: name.name for name in imported if name.asname}
    calls, pending = [], [helpers.pop(task)] if task in helpers else []
    while pending:
        for node in ast.walk(pending.pop()):
            if isinstance(node, ast.Name) and node.id in helpers:
                pending.append(helpers.pop(node.id))
            elif isinstance(node, ast.Call):
                name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
                calls.append((aliases.get(name, name), node))
    return calls
