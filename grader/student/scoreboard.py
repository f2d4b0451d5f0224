"""A result in the terminal: a line per task, the first failure in detail, one next step."""

import os
import sys
import textwrap

from grader.checks.result import STATUS_WORDS, Result, TaskResult
from grader.tasks import find_unit

WIDTH = 80
BAR = 20
COLOURS = {"passed": 32, "failed": 33, "not_started": 2, "error": 31, "limit": 31}
MAX_PRINTED_LINES = 12


def bar(done: int, total: int) -> str:
    filled = BAR * done // max(total, 1)
    return f"[{'#' * filled}{'.' * (BAR - filled)}]"


def wrap(text: str, first: str = "", rest: str | None = None) -> str:
    indent = " " * len(first) if rest is None else rest
    return textwrap.fill(text, WIDTH, initial_indent=first, subsequent_indent=indent)


def _status(task: TaskResult) -> str:
    word = f"{STATUS_WORDS[task.status]:<11}"
    coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and sys.platform != "win32"
    return f"\033[{COLOURS[task.status]}m{word}\033[0m" if coloured else word


def task_line(task: TaskResult, name_width: int = 0, points: bool = False) -> str:
    met = sum(criterion.passed for criterion in task.criteria)
    tally = f"{met}/{len(task.criteria)} checks" if task.criteria else ""
    if points:
        tally = f"{task.score:g}/{task.max_score:g}"
    return f"  {_status(task)}  {task.name:<{name_width}}  {tally}".rstrip()


def detail(task: TaskResult, paste: bool = True) -> list[str]:
    lines = []
    for label, text in task.detail.items():
        if label == "Printed":
            shown = text.splitlines()[:MAX_PRINTED_LINES]
            lines += [
                f"  {label if i == 0 else '':<8} {row}"[:WIDTH] for i, row in enumerate(shown)
            ]
        else:
            lines.append(wrap(text, f"  {label:<8} "))
    if paste and task.paste and not task.mistake:
        lines += [
            "",
            "To repeat the call, paste this into `make python` or the lesson:",
            "",
            task.paste,
        ]
    return lines


def advice(task: TaskResult) -> list[str]:
    cost = f" (costs {task.technique_penalty:g} points)" if task.technique_penalty else ""
    heading = ["", f"Advice on {task.name}{cost}"] if task.advice else []
    return heading + [wrap(text, "  - ") for text in task.advice]


def scoreboard(result: Result, file: str, whole_unit: bool = True) -> str:
    width = max(len(task.name) for task in result.tasks)
    lines = [f"{result.unit} ({file})", *(task_line(task, width) for task in result.tasks)]
    unfinished = [task for task in result.tasks if task.status != "passed"]
    failing = next((task for task in unfinished if task.status != "not_started"), None)
    if failing:
        where = f"{file}:{failing.lines[0]}" if failing.lines else file
        lines += ["", f"{failing.name} ({where})", *detail(failing)]
    else:
        lines += [line for task in result.tasks for line in advice(task)]
    if notes := [n for n in result.notes if not (failing and n in failing.detail.values())]:
        lines += ["", *(wrap(note, rest="  ") for note in notes)]
    done, total = len(result.tasks) - len(unfinished), len(result.tasks)
    lines += ["", f"{bar(done, total)} {done} of {total} tasks passed"]
    if unfinished:
        name = (failing or unfinished[0]).name
        step, nudge = (
            f"Next: {'fix' if failing else 'write'} {name}.",
            f"For a nudge: make hint TASK={name}",
        )
        lines.append(f"{step}{' ' if len(step + nudge) < WIDTH else chr(10)}{nudge}")
    elif whole_unit:
        lines.append(f"Next: hand it in with make submit{unit_option(result.unit)}")
    else:
        lines.append(f"Next: check the whole unit with make test{unit_option(result.unit)}")
    return "\n".join(lines)


def score_sheet(result: Result, file: str) -> str:
    """The instructor's view: points, and every failure."""
    width = max(len(task.name) for task in result.tasks)
    lines = [f"{file}: {result.score:g} of {result.max_score:g}"]
    for task in result.tasks:
        lines += [task_line(task, width, points=True), *detail(task, paste=False)]
    return "\n".join([*lines, *(wrap(note, "  ") for note in result.notes)])


def unit_option(unit: str) -> str:
    return "" if unit == find_unit().name else f" UNIT={unit}"
