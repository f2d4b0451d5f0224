"""The student's commands. Each imports what it needs, so that the light ones stay quick."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from grader import workspace
from grader.errors import UserError
from grader.paths import PACK, PACKAGE
from grader.student.handout import Workspace
from grader.tasks import Task, Unit


def register(add: Any) -> None:
    for run in (test, watch, hint, lab, submit):
        parser = add(run)
        if run in (test, watch, hint):
            parser.add_argument("task", nargs="?", help="one task; by default the whole unit")
        parser.add_argument("--unit", help="by default the task's unit, or the first")
        if run is not lab:
            parser.add_argument("--file", type=Path, help="by default the unit's own file")
        if run is test:
            parser.add_argument("--json", action="store_true", help="print one line of JSON")


def _target(args: argparse.Namespace) -> tuple[Workspace, Unit, Path, list[Task]]:
    name = getattr(args, "task", None)
    space = workspace.current()
    unit = space.find(args.unit, name)
    nearby = (Path(unit.path), Path(unit.filename), space.file(unit))
    file = args.file or next((path for path in nearby if path.is_file()), nearby[1])
    return space, unit, file, [unit.task(name)] if name else []


def test(args: argparse.Namespace) -> int:
    """run the public checks; exit 0 only if all pass"""
    from grader.student.check import check
    from grader.student.progress import remember
    from grader.student.scoreboard import scoreboard

    space, unit, file, tasks = _target(args)
    result = check(space, unit, file, tasks)
    if not args.file:
        remember(file, result)
    if args.json:
        print(json.dumps(result.summary(str(file))))
    else:
        print(
            scoreboard(
                result,
                file.name if file.is_absolute() else str(file),
                not tasks,
                space.option(unit),
            )
        )
    return 0 if result.passed else 1


def watch(args: argparse.Namespace) -> int:
    """run the public checks on every save"""
    from grader.student.watch import watch

    watch(*_target(args))
    return 0


def hint(args: argparse.Namespace) -> int:
    """show the next hint"""
    from grader.student.progress import hint

    space, unit, file, tasks = _target(args)
    print(hint(space, unit, file, tasks[0] if tasks else None))
    return 0


def lab(args: argparse.Namespace) -> int:
    """open the lesson in JupyterLab"""
    space = workspace.current()
    unit = space.find(args.unit)
    if PACK.is_relative_to(PACKAGE):  # an installed copy
        raise UserError("The lesson runs in a handout. Make one with: gplab release COURSE")
    # Kernels and terminals that JupyterLab starts should find this environment first.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    command = [
        sys.executable,
        "-m",
        "jupyterlab",
        f"--ServerApp.root_dir={PACK}",
        str(space.lesson(unit)),
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--allow-root")  # as in a container
    return subprocess.call(
        command, cwd=PACK, env=os.environ | {"PATH": path, "PYTHONPATH": str(PACK)}
    )


def submit(args: argparse.Namespace) -> int:
    """write a zip of the files to hand in"""
    from grader.student.submit import submit

    print(submit(*_target(args)[:3]))
    return 0
