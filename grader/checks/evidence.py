"""Record a failed call: what was given, what came back and where, and how to repeat it."""

import builtins
import re
import textwrap
from typing import Any

import numpy as np

from grader.checks.draws import Draws
from grader.checks.expect import Shaped
from grader.checks.failures import Place, WrongCall, WrongHiddenCall
from grader.checks.key import Example
from grader.checks.proxy import Trial
from grader.checks.result import Curve
from grader.runner.source import Program

MAX_PASTE = 1500  # characters


def place(program: Program, line: int) -> Place | None:
    return Place(line, program.line_text(line)) if line else None


def public_failure(program: Program, title: str, trial: Trial) -> WrongCall:
    error = trial.outcome.error if trial.fault else None
    where = place(program, error.line) if error else None
    fault = trial.fault or trial.as_returned
    return WrongCall(title, fault.text if fault else "", where, trial.outcome.printed.strip())


def hidden_failure(program: Program, criterion: str, trial: Trial | None) -> WrongHiddenCall:
    if not trial or not trial.fault:
        return WrongHiddenCall(criterion)
    if not (error := trial.outcome.error):
        return WrongHiddenCall(criterion, trial.fault.kind)
    is_known = error.kind == "LinAlgError" or hasattr(builtins, error.kind)
    return WrongHiddenCall(criterion, "raised", error.kind * is_known, place(program, error.line))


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
