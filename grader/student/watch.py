"""Check again whenever the file is saved."""

import contextlib
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from grader.errors import UserError
from grader.runner.launch import PlainLauncher
from grader.student.check import read_work, warm_up, with_grader
from grader.student.handout import Workspace
from grader.student.progress import remember
from grader.student.scoreboard import scoreboard
from grader.tasks import Task, Unit

if TYPE_CHECKING:
    from grader.checks.grader import Grader

POLL_SECONDS = 0.02
CLEAR_SCREEN = "\033[2J\033[H"


def watch(space: Workspace, unit: Unit, file: Path, tasks: Sequence[Task]) -> None:
    def loop(grader: "Grader") -> None:
        data = read_work(file)
        while True:
            result = grader.grade(data, tasks)
            remember(file, result)
            board = scoreboard(result, file.name, not tasks, space.option(unit))
            start = CLEAR_SCREEN if sys.stdout.isatty() else "\n"
            print(f"{start}{board}\n\nWatching {file.name}. Ctrl-C stops.", flush=True)
            warm_up(launcher, data)
            for task in tasks or unit.tasks:  # done now, the next diagnosis need not wait for it
                grader.key.mistakes(task.name)
            data = _next_version(file, data)

    with contextlib.closing(PlainLauncher()) as launcher, contextlib.suppress(KeyboardInterrupt):
        with_grader(space, unit, launcher, loop)


def _next_version(file: Path, checked: bytes) -> bytes:
    """Wait for new contents that read the same twice running: editors save in several steps."""
    last = checked
    while True:
        time.sleep(POLL_SECONDS)
        with contextlib.suppress(UserError):
            data = read_work(file)
            if data == last != checked:
                return data
            last = data
