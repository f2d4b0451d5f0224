"""The student's functions inside their own notebook, reloaded whenever the file changes."""

import contextlib
import io
import sys
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest import mock

from grader.checks import inspection
from grader.checks.result import Result
from grader.errors import UserError
from grader.runner import source
from grader.runner.connection import Stopped
from grader.runner.launch import PlainLauncher
from grader.runner.limits import Limits
from grader.runner.submission import Submission
from grader.student.check import check, read_work
from grader.tasks import Unit, find_unit


class NotReady(Exception):
    """A function cannot be used yet. The message says what to do."""


class Version:
    """One unit's file, as it is now."""

    def __init__(self, unit: Unit, file: Path, data: bytes) -> None:
        self.unit, self.file, self.data = unit, file, data
        self._result: Result | None = None
        self._module: ModuleType | None = None

    @property
    def result(self) -> Result:
        self._result = self._result or check(self.unit, self.file)
        return self._result

    def function(self, task: str) -> Any:
        where = f"{task} in {self.file.name}"
        try:
            program = source.parse(self.data, [row.name for row in self.unit.tasks])
            if inspection.is_unwritten(program, task):
                raise NotReady(f"Write {where}, save, and run this cell again.")
            self._module = self._module or _load(program)
        except (source.Unreadable, Stopped) as problem:
            raise NotReady(f"{self.file.name} does not load. {problem}") from None
        if not callable(function := getattr(self._module, task, None)):
            raise NotReady(f"{where} is missing or has a syntax error.")
        return function


def _load(program: source.Program) -> ModuleType:
    """Run here only the top-level code that a child has shown to be harmless."""
    import matplotlib.pyplot as plt

    with contextlib.closing(Submission(program, PlainLauncher(), Limits(), seed=0)) as trial:
        statements = trial.runnable()
    module = sys.modules["submission"] = ModuleType("submission")
    open_figures = set(plt.get_fignums())
    with contextlib.redirect_stdout(io.StringIO()), mock.patch.object(plt, "show"):
        for statement in statements:
            with contextlib.suppress(Exception):
                exec(statement.code, vars(module))
    for number in set(plt.get_fignums()) - open_figures:
        plt.close(number)
    return module


class Work:
    """`work.some_task` is the student's own function, from whichever unit it belongs to."""

    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._versions: dict[str, Version] = {}

    def version(self, unit: Unit) -> Version:
        here = self._unit.file.parent
        places = [unit.file, here.parent / unit.assignment / unit.filename]
        file = next((place for place in places if place.is_file()), None)
        if file is None:
            raise NotReady(
                f"This needs your {unit.filename} from unit {unit.name}. Copy it next to this "
                f"notebook, or keep the folder {unit.assignment} beside this one."
            )
        data, known = read_work(file), self._versions.get(unit.name)
        if known is None or known.data != data:
            self._versions[unit.name] = Version(unit, file, data)
        return self._versions[unit.name]

    def __getattr__(self, task: str) -> Any:
        try:
            unit = find_unit(task=task, anywhere=True)
        except UserError as error:
            raise AttributeError(str(error)) from None
        version = self.version(unit)
        # What hung or crashed a child would do the same to this kernel.
        if unit is self._unit and (problem := version.result.task(task).detail.get("Problem")):
            raise NotReady(f"{version.file.name}: {problem}")
        return version.function(task)
