"""Lets plain `pytest tests/public` and `pytest tests/hidden` run, with pytest's own reports."""

from functools import cache
from pathlib import Path

import pytest

from grader.checks import plugin
from grader.checks.proxy import Student
from grader.paths import SOLUTIONS
from grader.runner import confine, source
from grader.runner.launch import ConfinedLauncher, PlainLauncher
from grader.runner.limits import Limits
from grader.runner.submission import Submission
from grader.student.check import read_work
from grader.tasks import find_unit


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--exercise", type=Path, help="the file to check; by default the unit's own")


def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config

    @cache
    def student(task: str) -> Student:
        unit = find_unit(task=task)
        data = read_work(config.getoption("exercise") or unit.file)
        launcher = PlainLauncher() if confine.unavailable() else ConfinedLauncher()
        submission = Submission(source.parse(data, [task]), launcher, Limits(), seed=0)
        config.add_cleanup(launcher.close)
        config.add_cleanup(submission.close)
        if not SOLUTIONS.is_dir():
            return Student(unit.task(task), submission)
        from grader.marking.answers import Answers

        return Student(unit.task(task), submission, Answers(unit).oracle)

    config.pluginmanager.register(plugin)
    config.stash[plugin.SUBJECT] = plugin.Subject(student, seed=0)
