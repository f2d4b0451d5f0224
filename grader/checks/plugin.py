"""The pytest plugin: the `task` marker and the `student` and `rng` fixtures."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pytest

from grader.checks.proxy import Student


@dataclass
class Subject:
    """Whose code the suite is running on."""

    student: Callable[[str], Student]  # by task name
    seed: int


SUBJECT = pytest.StashKey[Subject]()


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "task(name, criterion=None, weight=1): the task that a test checks, and what it counts for",
    )


def task_of(item: pytest.Item) -> pytest.Mark:
    mark = item.get_closest_marker("task")
    if mark is None:
        raise pytest.UsageError(f"{item.nodeid} has no @pytest.mark.task(...)")
    return mark


@pytest.fixture
def student(request: pytest.FixtureRequest) -> Student:
    return request.config.stash[SUBJECT].student(task_of(request.node).args[0])


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> np.random.Generator:
    """The same stream for every student of a course, whichever other tests run."""
    seed = request.config.stash[SUBJECT].seed
    return np.random.default_rng([seed, zlib.crc32(request.node.name.encode())])
