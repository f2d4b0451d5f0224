"""Write a small, working task, for an instructor to edit."""

import keyword
import re
from pathlib import Path

from grader.errors import UserError
from grader.scoring.bank import Bank
from grader.scoring.files import write_whole
from grader.tasks import Task

SOLUTION = '''\
"""The reference, what counts as right, and the public examples. Students never get this file."""

from collections.abc import Iterator

import numpy as np

from grader.authoring import Example, Expectation, Reference, kernel_matrix, rows


def TASK(X1: np.ndarray, X2: np.ndarray, variance: float = 1.0) -> np.ndarray:
    """Return the linear kernel between two sets of points.

    X1 is (n1, d) and X2 is (n2, d).
    Return (n1, n2): entry [i, j] is variance times the dot product of X1[i] and X2[j].
    """
    return variance * (X1 @ X2.T)


def expect(reference: Reference, X1: np.ndarray, X2: np.ndarray, variance: float) -> Expectation:
    """Optional. Without it, a result has to be close to the reference's."""
    return kernel_matrix(reference(X1, X2, variance))


def examples() -> Iterator[Example]:
    """Optional. `make test` runs these calls, and mistakes are told apart on them."""
    A, B = rows((1, 2), (0, -1), (3, 1)), rows((2, 1), (-1, 4))
    yield Example("3 and 2 points, variance 2.5", (A, B, 2.5))
    yield Example("2 and 3 points, default variance", (B, A))
'''
TABLE = """\
# All of this file is optional.
points = 20  # a homework shares its 100 points among its tasks in proportion to these
hints = ["What is k for two points on a line?", "All the dot products make one matrix product."]

# [[mistake]]
# id = "variance-squared"
# says = "The variance is squared. It is a variance already."
# change = "variance *"
# to = "variance**2 *"
"""
HIDDEN = '''\
"""What grading runs. `rng` follows the course's secret seed."""

from grader.authoring import criterion


@criterion("points on a line")
def test_on_a_line(student, rng):
    student.matches(rng.normal(size=(5, 1)), rng.normal(size=(4, 1)))


@criterion("any variance, in several dimensions", 2)
def test_in_several_dimensions(student, rng):
    student.matches(rng.normal(size=(5, 3)), rng.normal(size=(4, 3)), rng.uniform(2, 4))
'''
PUBLIC = '''\
"""Optional. Students get this file, and `make test` runs it after the examples."""

from grader.authoring import Close, rows, widened


def test_two_times_three_is_six(student):
    student.gives(Close([[6.0]], widened(1e-5)), rows(2), rows(3))
'''
RESERVED = ("expect", "examples", "notes", "np")


def new_task(root: Path, name: str) -> list[Path]:
    """Returns the files that were written. None is overwritten."""
    is_usable = re.fullmatch(r"[A-Za-z]\w{0,49}", name, re.ASCII) and not keyword.iskeyword(name)
    if not is_usable or name in RESERVED or re.search(rf"\b{name}\b[(,\n]", SOLUTION):
        raise UserError(
            f"{name!r} cannot be a task's name. It is the name of a new Python function, so use up "
            "to 50 letters, digits and _, as in linear_kernel."
        )
    task = Task(name, root=root)
    files = {
        task.solution: SOLUTION,
        task.table: TABLE,
        task.hidden_tests: HIDDEN,
        task.public_tests: PUBLIC,
    }
    if taken := next(filter(Path.exists, files), None) or Bank().task_files.get(name):
        raise UserError(f"There is a task called {name} already: {taken}. Choose another name.")
    for file, text in files.items():
        write_whole(file, text.replace("TASK", name))
    return list(files)
