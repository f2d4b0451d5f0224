"""Explain the exceptions that students usually meet."""

import re

from grader.checks.result import Finding
from grader.runner.kernels import NOT_POINT_SETS
from grader.runner.libraries import REFUSAL
from grader.runner.source import Skipped
from grader.runner.wire import Raised

# The first pattern that matches "Kind: text" wins.
USUAL = [
    (REFUSAL, "forbidden-library",
     "That library may not be used. Write the step with NumPy or SciPy."),
    (NOT_POINT_SETS, "kernel-needs-point-sets",
     "kernel_fn wants two arrays of shape (points, d), even for one point. Indexing one row, "
     "flattening or transposing gives it something else."),
    (r"^LinAlgError.*(positive definite|leading minor)", "cholesky-failed",
     "The matrix given to Cholesky is not positive definite to machine precision. Is it the "
     "matrix that you meant, and does its diagonal have what it needs?"),
    (r"^LinAlgError.*[Ss]ingular", "singular-matrix",
     "The matrix cannot be inverted. Is something missing from its diagonal?"),
    (r"broadcast", "broadcasting",
     "An element-by-element operation met arrays of different shapes. Print the shapes on that "
     "line: is an axis missing, or should this be a matrix product?"),
    (r"mismatch|not aligned|incompatible|must be square|expected square|cannot reshape"
     r"|same number of columns|must be a 2-dim|must be at least two-dim", "shape-mismatch",
     "The shapes on that line do not fit together. Write down the shape of each array, with a "
     "different size for each set of points: is one transposed, or the wrong one?"),
    (r"^AxisError|axis \S+ is out of bounds|^IndexError", "bad-index",
     "An index or axis does not exist. Check which array's size the loop or axis refers to."),
    (r"^(NameError|UnboundLocalError)", "undefined-name",
     "That name has no value here. Check its spelling, and that it is imported or assigned first."),
    (r"^RecursionError", "endless-recursion", "A function keeps calling itself and never stops."),
    (r"^NotImplementedError", "unfinished",
     "It reached a `raise NotImplementedError`. Remove that line, or write the function it is in."),
    (r"^SystemExit", "exits", "It tries to exit Python. Return the result instead."),
    (r"^BdbQuit", "debugger-left-in", "It starts the debugger. Remove the call of set_trace."),
    (r"^EOFError", "asks-for-input", "It asks for input. Everything it needs is in its arguments."),
    (r"^PermissionError", "refused",
     "While it is graded, code cannot use outside files, the network or other processes."),
    (r"^TypeError.*(positional argument|keyword argument)", "wrong-arguments",
     "A function was called with arguments that it does not take. Keep the stub's parameters and "
     "defaults, and give kernel_fn exactly two point sets."),
    (r"only (length-1|size-1|0-dimensional) arrays|truth value of an array|with a sequence",
     "array-for-number",
     "An array is used where one number is needed. The `math` functions, `max` and `if` take "
     "single numbers; NumPy has versions that work on arrays."),
    (r"read-only", "read-only-view",
     "That array is a view which cannot be written to, as from np.diag. Make a new array instead."),
    (r"'NoneType' object has no attribute", "none-used",
     "Something on that line is None. Is it a default such as random_state, or the result of a "
     "function that returns nothing?"),
    (r"ufunc 'bitwise_xor'|operand type\(s\) for \^", "caret-for-power",
     "In Python, ^ is not a power."),
]  # fmt: skip


def explain(error: Raised, skipped: list[Skipped]) -> Finding | None:
    if (missing := re.match(r"name '(\w+)' is not defined", error.text)) and (
        cause := next((block for block in skipped if {missing[1], "*"} & block.binds), None)
    ):
        says = f"{missing[1]} is missing because line {cause.line} {cause.reason}."
        return Finding("forbidden-library" if REFUSAL in cause.reason else "undefined-name", says)
    text = f"{error.kind}: {error.text}"
    return next((Finding(id_, says) for sign, id_, says in USUAL if re.search(sign, text)), None)
