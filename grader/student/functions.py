"""The student's functions inside their own notebook, reloaded whenever the file changes."""

import contextlib
import io
import sys
import warnings
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn
from unittest import mock

import matplotlib
import matplotlib.pyplot as plt
import numpy as np

from grader.checks import inspection
from grader.checks.failures import NotRun
from grader.checks.result import Result
from grader.errors import UserError
from grader.runner import source
from grader.runner.connection import Stopped
from grader.runner.launch import PlainLauncher
from grader.runner.limits import Limits
from grader.runner.student_code import StudentCode
from grader.student.check import check, read_work
from grader.student.handout import Workspace
from grader.tasks import Unit


class NotReady(Exception):
    """A function cannot be used yet. The message says what to do."""


class Version:
    """One unit's file, as it is now."""

    def __init__(self, space: Workspace, unit: Unit, file: Path, data: bytes) -> None:
        self.space, self.unit, self.file, self.data = space, unit, file, data

    @cached_property
    def result(self) -> Result:
        return check(self.space, self.unit, self.file)

    @cached_property
    def _program(self) -> source.Program:
        return source.parse(self.data, self.unit.task_names)

    @cached_property
    def _module(self) -> ModuleType:
        return _load(self._program, self.unit.rules.limits)

    def function(self, task: str) -> Any:
        where = f"{task} in {self.file.name}"
        try:
            if inspection.is_unwritten(self._program, task):
                raise NotReady(f"Write {where}, save, and run this cell again.")
            function = getattr(self._module, task, None)
        except (source.UnreadableCode, Stopped) as problem:
            why = problem.reason if isinstance(problem, Stopped) else problem
            raise NotReady(f"{self.file.name} does not load: {why}") from None
        if not callable(function):
            raise NotReady(f"{where} is missing or has a syntax error.")
        return function


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Keep a student's printing, plots, warnings and settings out of the notebook."""
    open_figures = set(plt.get_fignums())
    try:
        with (
            contextlib.redirect_stdout(io.StringIO()),
            contextlib.redirect_stderr(io.StringIO()),
            mock.patch.object(plt, "show"),
            mock.patch.object(matplotlib, "use"),  # another backend would hide every figure
            plt.rc_context(),
            warnings.catch_warnings(action="ignore"),
            np.errstate(all="ignore"),
        ):
            yield
    finally:
        for number in set(plt.get_fignums()) - open_figures:
            plt.close(number)


def _no_input(prompt: str = "") -> NoReturn:
    """As in a check. A real prompt would hold up Run All."""
    raise EOFError("your code asks for input, and there is nobody to answer")


def _load(program: source.Program, limits: Limits) -> ModuleType:
    """Run here only the top-level code that a child has shown to be harmless."""
    with (
        contextlib.closing(PlainLauncher()) as launcher,
        contextlib.closing(StudentCode(program, launcher, limits, seed=0)) as trial,
    ):
        statements = trial.runnable()
    module = sys.modules["submission"] = ModuleType("submission")
    vars(module)["input"] = _no_input
    with quietly():
        for statement in statements:
            with contextlib.suppress(Exception):
                exec(statement.code, vars(module))
    return module


class StudentFunctions:
    """`work.some_task` is the student's own function, from whichever unit it belongs to."""

    def __init__(self, space: Workspace, unit: Unit) -> None:
        self._space, self._unit = space, unit
        self._versions: dict[str, Version] = {}

    def version(self, unit: Unit) -> Version:
        here = self._space.file(self._unit).parent
        places = [self._space.file(unit), here.parent / unit.assignment / unit.filename]
        file = next((place for place in places if place.is_file()), None)
        if file is None and unit.name == self._unit.name:
            raise NotReady(f"There is no {places[0]}. Put your file back there.")
        if file is None:
            raise NotReady(
                f"This needs your {unit.filename} from unit {unit.name}. Copy it next to this "
                f"notebook, or keep the folder {unit.assignment} beside this one."
            )
        data, known = read_work(file), self._versions.get(unit.name)
        if known is None or known.data != data:
            self._versions[unit.name] = Version(self._space, unit, file, data)
        return self._versions[unit.name]

    def __getattr__(self, task: str) -> Any:
        try:
            unit = self._unit if task in self._unit.task_names else self._space.unit_with(task)
        except UserError as error:
            raise AttributeError(str(error)) from None
        version = self.version(unit)
        # What hung or crashed a child would do the same to this kernel.
        if unit.name == self._unit.name and isinstance(
            failure := version.result.task(task).failure, NotRun
        ):
            raise NotReady(f"{version.file.name}: {failure.sentence(task)}")
        return version.function(task)
