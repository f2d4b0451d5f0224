"""A task's result as lines for a terminal."""

import os
import sys

from grader.checks.result import STATUS_WORDS, Result, TaskResult
from grader.terminal import WIDTH, wrap

COLOURS = {"passed": 32, "failed": 33, "not_started": 2, "error": 31, "limit": 31}
MAX_PRINTED_LINES = 12


def _status(task: TaskResult) -> str:
    word = f"{STATUS_WORDS[task.status]:<11}"
    coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and sys.platform != "win32"
    return f"\033[{COLOURS[task.status]}m{word}\033[0m" if coloured else word


def task_line(task: TaskResult, name_width: int = 0, points: bool = False) -> str:
    met = sum(criterion.passed for criterion in task.criteria)
    tally = f"{met}/{len(task.criteria)} checks" if task.criteria else ""
    if task.status == "passed" and not task.criteria:
        tally = "it has no public checks, so only grading will test it"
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


def score_sheet(result: Result, file: str) -> str:
    """The instructor's view: points, and every failure."""
    width = max(len(task.name) for task in result.tasks)
    lines = [f"{file}: {result.score:g} of {result.max_score:g}"]
    for task in result.tasks:
        lines += [task_line(task, width, points=True), *detail(task, paste=False)]
    return "\n".join([*lines, *(wrap(note, "  ") for note in result.notes)])
