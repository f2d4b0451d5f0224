"""Hints, one at a time. A small file beside the work remembers where the student is."""

import contextlib
import json
from pathlib import Path
from typing import Any

from grader.checks.result import Result
from grader.student.handout import Workspace
from grader.tasks import Task, Unit
from grader.terminal import wrap

STEPS = ("a question", "the idea", "an outline")
FILENAME = ".gplab-progress.json"


def _load(work: Path) -> dict[str, Any]:
    with contextlib.suppress(OSError, ValueError):
        if isinstance(state := json.loads(work.with_name(FILENAME).read_bytes()), dict):
            return state
    return {}


def _save(work: Path, changes: dict[str, Any]) -> None:
    state = _load(work)
    if state | changes != state:
        with contextlib.suppress(OSError):  # losing this costs only a repeated hint
            work.with_name(FILENAME).write_text(json.dumps(state | changes), encoding="utf-8")


def remember(work: Path, result: Result) -> None:
    _save(work, {f"status {task.name}": task.status for task in result.tasks})


def hint(space: Workspace, unit: Unit, work: Path, task: Task | None) -> str:
    """The next hint for `task`, or for the task that the scoreboard last pointed to."""
    state = _load(work)
    if task is None:
        status = {t.name: state.get(f"status {t.name}", "not_started") for t in unit.tasks}
        open_tasks = [t for t in unit.tasks if status[t.name] != "passed"]
        if not open_tasks:
            return "Every task passed at your last check. For one task's hints: make hint TASK=name"
        task = min(open_tasks, key=lambda t: status[t.name] == "not_started")
    if not task.hints:
        return f"{task.name} has no hints. Its docstring says all that is graded."
    shown = min(state.get(f"hints {task.name}", 0) + 1, len(task.hints))
    _save(work, {f"hints {task.name}": shown})
    lines = [task.name]
    for number, text in enumerate(task.hints[:shown], 1):
        step = f": {STEPS[number - 1]}" if len(task.hints) == len(STEPS) else ""
        lines += [
            "",
            f"Hint {number} of {len(task.hints)}{step}",
            wrap(unit.rules.fill(text), "  "),
        ]
    if shown < len(task.hints):
        return "\n".join([*lines, "", f"For the next one: make hint TASK={task.name}"])
    return "\n".join([*lines, "", f"That was the last. Try it: make test{space.option(unit)}"])
