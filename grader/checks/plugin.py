"""The pytest plugin: the `student` and `rng` fixtures."""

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


def task_of(item: pytest.Item) -> str:
    """A test belongs to the task that its file is named after."""
    return item.path.stem.removeprefix("test_")


@pytest.fixture
def student(request: pytest.FixtureRequest) -> Student:
    return request.config.stash[SUBJECT].student(task_of(request.node))


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> np.random.Generator:
    """The same stream for every student of a course, whichever other tests run."""
    seed = request.config.stash[SUBJECT].seed
    return np.random.default_rng([seed, zlib.crc32(request.node.name.encode())])
