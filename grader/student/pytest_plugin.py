"""Lets plain `pytest tests/public` and `pytest tests/hidden` run, with pytest's own reports."""

import contextlib
from functools import cache
from pathlib import Path

import pytest

from grader import workspace
from grader.checks import plugin
from grader.checks.allowances import allowing
from grader.checks.proxy import Student
from grader.runner import confine, source
from grader.runner.launch import ConfinedLauncher, PlainLauncher
from grader.runner.libraries import modules_of
from grader.runner.student_code import StudentCode
from grader.student.check import read_work


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--exercise", type=Path, help="the file to check; by default the unit's own")


def pytest_sessionstart(session: pytest.Session) -> None:
    config, stack = session.config, contextlib.ExitStack()
    config.add_cleanup(stack.close)

    @cache
    def student(task: str) -> Student:
        space = workspace.current()
        unit = space.unit_with(task)
        data, limits = (
            read_work(config.getoption("exercise") or space.file(unit)),
            unit.rules.limits,
        )
        extra = modules_of(limits.libraries)
        launcher = PlainLauncher() if confine.unavailable() else ConfinedLauncher(extra)
        code = StudentCode(source.parse(data, [task]), launcher, limits, seed=0)
        stack.callback(launcher.close)
        stack.callback(code.close)
        stack.enter_context(allowing(unit.rules.jitter))
        return Student(unit.task(task), code, space.oracle(unit), strict=True)

    config.pluginmanager.register(plugin)
    config.stash[plugin.SUBJECT] = plugin.Subject(student, seed=0)
