"""Explain the exceptions that students usually meet. Each hint is about the line that raised."""

import difflib
import importlib
import re

from grader.checks.result import Finding
from grader.runner.kernels import NOT_POINT_SETS
from grader.runner.libraries import REFUSAL
from grader.runner.source import Program, Skipped
from grader.runner.wire import Raised

# Where to look for a function that a student has misplaced, and what students call those places.
HOMES = {
    "numpy": "np", "numpy.linalg": "np.linalg", "numpy.random": "np.random",
    "scipy.linalg": "scipy.linalg", "scipy.special": "scipy.special",
    "scipy.spatial.distance": "scipy.spatial.distance", "scipy.optimize": "scipy.optimize",
    "scipy.stats": "scipy.stats",
}  # fmt: skip
NO_SUCH_NAME = re.compile(
    r"module '(?P<module>[\w.]+)' has no attribute '(?P<a>\w+)'"
    r"|cannot import name '(?P<b>\w+)' from '(?P<source>[\w.]+)'"
)
LENGTH_ONE = "only 0-dimensional arrays can be converted|with a sequence"
# The first pattern that matches "Kind: text" wins.
USUAL = [
    (REFUSAL, "forbidden-library",
     "That library may not be used. Write the step with NumPy or SciPy."),
    (NOT_POINT_SETS, "kernel-needs-point-sets",
     "kernel_fn wants two arrays of shape (points, d), even for one point. Indexing one row, "
     "flattening or transposing gives it something else."),
    (r"Kernel\.__call__\(\)", "kernel-arguments",
     "kernel_fn takes exactly two point sets, and nothing else. For the covariance of a set with "
     "itself, give that set twice."),
    (r"^TypeError.*'(Smooth|Polynomial|Sum|Product|function|functools.partial)'",
     "kernel-not-called",
     "A kernel function is used as if it were its matrix. Call it with two point sets first."),
    (r"^LinAlgError.*(positive definite|leading minor)", "cholesky-failed",
     "The matrix given to Cholesky is not positive definite to machine precision. Is it the "
     "matrix that you meant, and does its diagonal have what it needs?"),
    (r"^LinAlgError.*[Ss]ingular", "singular-matrix",
     "The matrix cannot be inverted. Is something missing from its diagonal?"),
    (r"broadcast", "broadcasting",
     "An element-by-element operation met arrays of different shapes. Print the shapes on that "
     "line: is an axis missing, or should this be a matrix product?"),
    (r"mismatch|not aligned|incompatible|must be square|expected square|cannot reshape"
     r"|same number of (columns|dim)|must be a 2-dim|must be at least two-dim|enough dimensions"
     r"|square matrix|must match exactly|same length", "shape-mismatch",
     "The shapes on that line do not fit together. Write down the shape of each array, with a "
     "different size for each set of points: is one transposed, or the wrong one?"),
    (r"^AxisError|axis \S+ is out of bounds|^IndexError.*(out of|too many)", "bad-index",
     "An index or axis does not exist. Check which array's size the loop or axis refers to."),
    (r"^IndexError|indices must be integers", "bad-index",
     "Something on that line is used as an index, but is not a whole number."),
    (r"^(NameError|UnboundLocalError)", "undefined-name",
     "That name has no value here. Check its spelling, and that it is imported or assigned first."),
    (r"^RecursionError", "endless-recursion", "A function keeps calling itself and never stops."),
    (r"^NotImplementedError", "unfinished",
     "It reached a `raise NotImplementedError`. Remove that line, or write the function it is in."),
    (r"^SystemExit", "exits", "It tries to exit Python. Return the result instead."),
    (r"^BdbQuit", "debugger-left-in", "It starts the debugger. Remove the call of set_trace."),
    (r"^EOFError", "asks-for-input", "It asks for input. Everything it needs is in its arguments."),
    (r"^PermissionError", "refused",
     "While it is checked or graded, code cannot use outside files, the network or other "
     "processes. Remove that line."),
    (r"'tuple' object cannot be interpreted as an integer", "tuple-for-sizes",
     "A function on that line gets a tuple where it wants a whole number. np.random.randn takes "
     "each size as its own argument, and np.eye takes one size."),
    (r"cannot be interpreted as an integer|Cannot interpret '.*' as a data type", "not-a-size",
     "A function on that line wants whole numbers for a size, or one tuple for a shape, and gets "
     "something else."),
    (r"'(tuple|SlogdetResult|EighResult|OptimizeResult)'|multiply sequence|concatenate (tuple|list)"
     r"|inhomogeneous", "not-unpacked",
     "A tuple or a list is used as if it were one number or one array. Functions such as slogdet, "
     "eigh and cho_factor return several things, so unpack them first."),
    (r"values to unpack|cannot unpack", "wrong-unpacking",
     "The names on the left of that line are not as many as the values on its right."),
    (LENGTH_ONE, "array-for-number",
     "An array is used where one number is needed. A row such as X[i] is an array even if it has "
     "length 1, and so is anything computed from it. Older NumPy versions took that for a number. "
     "Take the number out with [0], .item() or a sum."),
    (r"only (length-1|size-1) arrays|truth value of an array", "array-for-number",
     "An array is used where one number is needed. The `math` functions, `max` and `if` take "
     "single numbers; NumPy has versions that work on arrays."),
    (r"read-only", "read-only-view",
     "That array is a view which cannot be written to, as from np.diag. Make a new array instead."),
    (r"'NoneType'", "none-used",
     "Something on that line is None. Is it a parameter whose default is None, or the result of a "
     "function that returns nothing?"),
    (r"ufunc 'bitwise_xor'|operand type\(s\) for \^", "caret-for-power",
     "In Python, ^ is not a power. Write ** instead."),
    (r"object is not callable", "not-a-function",
     "Something on that line is called, but is not a function. Is a * missing before a bracket, or "
     "are round brackets used for an index or after .shape or .T?"),
    (r"object is not subscriptable", "not-an-array-to-index",
     "Something on that line is indexed, but is not an array. A function takes round brackets."),
    (r"^AttributeError.*'list' object", "list-for-array",
     "That is a Python list. Make it an array with np.array first."),
    (r"math domain error|expected a positive input", "outside-the-domain",
     "A logarithm or a square root is taken of a number that is 0 or negative."),
]  # fmt: skip


def explain(error: Raised, skipped: list[Skipped], program: Program) -> Finding | None:
    if undefined := re.search(r"name '(\w+)' is not defined", error.text):
        if found := why_undefined(undefined[1], skipped):
            return found
        if homes := _homes_of(undefined[1]):
            return Finding(
                "undefined-name", f"{undefined[1]} is not defined. Did you mean {homes[0]}?"
            )
    if absent := NO_SUCH_NAME.search(error.text):
        return _misplaced(absent["a"] or absent["b"], absent["module"] or absent["source"])
    if absent := re.match(r"'numpy\.[\w.]+' object has no attribute '(\w+)'", error.text):
        return _misplaced(absent[1], "")
    text = f"{error.kind}: {error.text}"
    if found := next(
        (Finding(id_, says) for sign, id_, says in USUAL if re.search(sign, text)), None
    ):
        return found
    if re.match(r"TypeError.*(positional|keyword|multiple values for) argument", text):
        return _wrong_arguments(error, program)
    return None


def why_undefined(name: str, skipped: list[Skipped]) -> Finding | None:
    cause = next((block for block in skipped if {name, "*"} & block.binds), None)
    if cause is None:
        return None
    says = f"{name} is missing because line {cause.line} {cause.reason}."
    if REFUSAL in cause.reason:
        return Finding("forbidden-library", says)
    # A decorator or a value that needs a refused library fails with a mere NameError.
    needs = re.search(r"name '(\w+)' is not defined", cause.reason)
    earlier = [block for block in skipped if block.line < cause.line]
    if needs and (deeper := why_undefined(needs[1], earlier)):
        return Finding(deeper.id, f"{says} {deeper.says}")
    absent = NO_SUCH_NAME.search(cause.reason)
    if absent and (
        found := _misplaced(absent["a"] or absent["b"], absent["module"] or absent["source"])
    ):
        return Finding(found.id, f"Line {cause.line} fails. {found.says}")
    return Finding("undefined-name", says)


def _names_in(module: str) -> list[str]:
    return [name for name in dir(importlib.import_module(module)) if not name.startswith("_")]


def _homes_of(name: str) -> list[str]:
    """The first place that has it. A short name would be found by chance."""
    homes = (home for home in HOMES if len(name) > 2 and name in _names_in(home))
    return [f"{HOMES[home]}.{name}" for home in [next(homes, "")] if home]


def _misplaced(name: str, module: str) -> Finding:
    missing = (
        f"{HOMES.get(module, module)} has no {name}." if module else f"An array has no {name}."
    )
    close = difflib.get_close_matches(name, _names_in(module), 1, 0.7) if module in HOMES else []
    meant = _homes_of(name) or [f"{HOMES[module]}.{other}" for other in close]
    advice = f"Did you mean {meant[0]}?" if meant else "Check its spelling, and where it lives."
    return Finding("no-such-function", f"{missing} {advice}")


def _wrong_arguments(error: Raised, program: Program) -> Finding:
    if not error.line:  # it was the grader's own call of the function that failed
        says = "It does not take the stub's arguments. Keep the stub's parameters and defaults."
        return Finding("wrong-parameters", says)
    called = re.match(r"(?:\w+\.)*_?(\w+?)(?:_dispatcher)?\(\)", error.text)
    name = called[1] if called and called[1] in program.line_text(error.line) else "a function"
    joins = " It takes its arrays together, in one list or tuple." * name.endswith("stack")
    return Finding(
        "wrong-arguments", f"That line calls {name} with arguments that it does not take.{joins}"
    )
