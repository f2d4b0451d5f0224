"""Collect a pytest suite once, then run its tests on any number of submissions."""

import os
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import pytest

from grader.checks import plugin
from grader.errors import GraderFault
from grader.runner.connection import Stopped

T = TypeVar("T")
NO_CONFIGURATION = Path(__file__).with_name("empty.ini")
# None of these has anything to do here, and several cost time on every test.
UNUSED_PLUGINS = """
    terminal terminalprogress debugging unittest capture skipping legacypath tmpdir pastebin
    junitxml doctest cacheprovider setuponly setupplan stepwise unraisableexception
    threadexception warnings logging faulthandler subtests
""".split()  # noqa: SIM905


@dataclass
class Check:
    """The tests that share one criterion. It is met only if all of them pass."""

    name: str
    weight: float
    items: list[pytest.Item] = field(default_factory=list)


class Suite:
    """Also the pytest plugin that takes over the session's main loop."""

    def __init__(self, work: Callable[["Suite"], Any]) -> None:
        self._work = work
        self.folder = Path.cwd()  # where the work is to be done
        self._checks: dict[str, dict[str, Check]] = {}
        self._failure: BaseException | None = None
        self.returned: Any = None
        self.raised: BaseException | None = None

    def checks(self, task: str) -> list[Check]:
        if task not in self._checks:
            raise GraderFault(f"the suite has no test of {task}")
        return list(self._checks[task].values())

    def run(self, check: Check, subject: plugin.Subject) -> BaseException | None:
        """Return what made the check fail, or None if all of its tests finished and passed."""
        for item in check.items:
            item.config.stash[plugin.SUBJECT] = subject
            self._failure = None
            # Naming a next item keeps module and session fixtures alive between tests.
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=item.parent)
            failure: BaseException | None = self._failure
            if isinstance(failure, AssertionError | Stopped | pytest.fail.Exception):
                return failure
            if failure:
                cause = "".join(traceback.format_exception(failure, limit=-3))
                raise GraderFault(f"{item.name} broke:\n{cause}")
        return None

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self.raised = GraderFault(f"the suite cannot be collected:\n{report.longrepr}")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        """Keep the exception itself. pytest's own report would format a traceback."""
        if call.excinfo and not self._failure:
            self._failure = call.excinfo.value
        outcome: Any = "failed" if call.excinfo else "passed"
        when: Any = call.when
        return pytest.TestReport(item.nodeid, ("", 0, ""), {}, outcome, None, when)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        os.chdir(self.folder)
        try:
            for item in session.items:
                self._file(item, *plugin.task_of(item).args, **plugin.task_of(item).kwargs)
            if not self.raised:
                self.returned = self._work(self)
        except pytest.UsageError as error:
            self.raised = GraderFault(str(error))
        except BaseException as error:  # pytest would swallow it
            self.raised = error
        return True

    def _file(self, item: pytest.Item, task: str, criterion: str = "", weight: float = 1) -> None:
        name = criterion or item.name.partition("[")[0].removeprefix("test_").replace("_", " ")
        checks = self._checks.setdefault(task, {})
        checks.setdefault(name, Check(name, weight)).items.append(item)


def with_suite(path: Path, work: Callable[[Suite], T]) -> T:
    """Call `work` inside a pytest session that no configuration or conftest.py can alter."""
    suite = Suite(work)
    for variable in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        os.environ.pop(variable, None)
    os.chdir(path.parent)  # pytest would take square brackets in a path for a test's parameters
    try:
        status = pytest.main(
            [
                path.name,
                *(
                    "-c",
                    str(NO_CONFIGURATION),
                    f"--rootdir={path.parent}",
                    f"--confcutdir={path.parent}",
                ),
                *("--noconftest", "--disable-plugin-autoload"),
                *("--assert=plain", "--import-mode=importlib"),
                *(f"-pno:{name}" for name in UNUSED_PLUGINS),
            ],
            plugins=[plugin, suite],
        )
    finally:
        os.chdir(suite.folder)
        sys.modules.pop(path.stem, None)  # the public and the hidden suite have the same name
    if suite.raised:
        raise suite.raised
    if status == pytest.ExitCode.INTERRUPTED:
        raise KeyboardInterrupt
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
        raise GraderFault(f"pytest could not run {path.name} ({status!r})")
    return suite.returned
