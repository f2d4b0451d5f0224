"""Put a failure into words: what was given, what came back and where."""

import builtins
import re
import textwrap
from typing import Any

import numpy as np

from grader.checks.draws import Draws
from grader.checks.expect import Shaped
from grader.checks.key import Example
from grader.checks.proxy import Trial, WrongResult
from grader.checks.result import Curve
from grader.runner.source import Program

MAX_PASTE = 1500  # characters
HIDDEN_FAULTS = {
    "type": "a result of the wrong type",
    "shape": "a result of the wrong shape",
    "nan": "nan or inf",
    "values": "wrong values",
}


def place(program: Program, line: int) -> dict[str, str]:
    text = program.line_text(line) if line else ""
    return {"Where": f"line {line}: {text}"} if text else {}


def public_failure(program: Program, title: str, trial: Trial) -> dict[str, str]:
    detail = {"Given": title}
    if trial.fault:
        detail["Got"] = trial.fault.text
    if trial.fault and trial.outcome.error:
        detail |= place(program, trial.outcome.error.line)
    if printed := trial.outcome.printed.strip():
        detail["Printed"] = printed
    return detail


def hidden_failure(program: Program, criterion: str, failure: BaseException) -> dict[str, str]:
    """Uses no text from the child, which has seen hidden inputs and could repeat them."""
    detail = {"Given": f"hidden inputs that check: {criterion}", "Got": HIDDEN_FAULTS["values"]}
    if isinstance(failure, WrongResult) and (fault := failure.trial.fault):
        error = failure.trial.outcome.error
        if error:
            is_known = error.kind == "LinAlgError" or hasattr(builtins, error.kind)
            return (
                detail
                | {"Got": error.kind if is_known else "an exception"}
                | place(program, error.line)
            )
        detail["Got"] = HIDDEN_FAULTS[fault.kind]
    return detail


def size(args: tuple[Any, ...]) -> int:
    arrays = [arg for arg in args if isinstance(arg, np.ndarray)]
    return sum(array.size for array in arrays)


def paste(module: str, task: str, args: tuple[Any, ...]) -> str:
    def literal(value: Any) -> str:
        return f"array({value.tolist()})" if isinstance(value, np.ndarray) else repr(value)

    call = f"{task}({', '.join(map(literal, args))})"
    lines = ["from numpy import array", f"from {module} import {task}"]
    if classes := sorted(set(re.findall(r"\b([A-Z]\w+)\(", call))):
        lines.insert(1, f"from grader.student.inputs import {', '.join(classes)}")
        lines.insert(1, "# The next line is for experiments. It does not work in the graded file.")
    if "functools." in call or len(call) > MAX_PASTE:
        return ""  # it has no form that could be typed in, or would bury the message
    lines += textwrap.wrap(
        call, 76, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
    )
    return "\n".join(lines)


def curve(example: Example, trial: Trial) -> Curve | None:
    if example.curve is None or not trial.fault or trial.fault.kind != "values":
        return None
    expected, value, x = trial.expected, trial.outcome.value, example.curve
    if isinstance(expected, Draws):
        lines = [("variance of the draws", value.var(axis=0), np.diag(expected.cov))]
    else:
        lines = [
            (name, got.ravel()[: len(x)], np.ravel(close.want)[: len(x)])
            for name, close, got in expected.arrays(value)
            if close.fault(got) and not Shaped(np.shape(close.want)).fault(got)
        ]
    for name, got, want in lines:
        if len(got) == len(x) and np.abs(got).max() < 1e100:
            return Curve(f"{name}: {example.title}", x.tolist(), got.tolist(), want.tolist())
    return None
