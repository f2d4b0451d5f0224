"""Collect a pytest suite once, then run its tests on any number of submissions."""

import os
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import pytest

from grader.checks import plugin
from grader.errors import GraderFault, UserError
from grader.paths import load_module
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

    def __init__(self, files: Mapping[str, Path], work: Callable[["Suite"], Any]) -> None:
        self._files, self._work = files, work
        self._checks: dict[str, dict[str, Check]] = {task: {} for task in files}
        self._failure: BaseException | None = None
        self.returned: Any = None
        self.raised: BaseException | None = None

    def checks(self, task: str) -> list[Check]:
        return list(self._checks[task].values())

    def run(self, check: Check, subject: plugin.Subject) -> BaseException | None:
        """Return what made the check fail, or None if all of its tests finished and passed."""
        for item in check.items:
            item.config.stash[plugin.SUBJECT] = subject
            self._failure = None
            # Naming a next item keeps session fixtures alive between tests.
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=item.session)
            failure: BaseException | None = self._failure
            if isinstance(failure, AssertionError | Stopped | pytest.fail.Exception):
                return failure
            if failure:
                cause = "".join(traceback.format_exception(failure, limit=-3))
                raise GraderFault(f"{item.name} in {item.path} broke:\n{cause}")
        return None

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> bool:
        """The files are not given as arguments, where square brackets would mean parameters."""
        for task, path in self._files.items():
            module = _TestFile.from_parent(session, path=path, nodeid=path.name)
            for item in session.genitems(module) if path.exists() else ():
                plain = item.name.partition("[")[0].removeprefix("test_").replace("_", " ")
                name, weight = getattr(getattr(item, "function", None), "criterion", (plain, 1))
                self._checks[task].setdefault(name, Check(name, weight)).items.append(item)
        return True

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            self.raised = GraderFault(f"the tests cannot be loaded: {report.longrepr}")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        """Keep the exception itself. pytest's own report would format a traceback."""
        if call.excinfo and not self._failure:
            self._failure = call.excinfo.value
            if call.when != "call":  # no student's code has a part in setting up or clearing up
                self._failure = GraderFault(f"in {call.when}: {self._failure!r}")
        outcome: Any = "failed" if call.excinfo else "passed"
        when: Any = call.when
        return pytest.TestReport(item.nodeid, ("", 0, ""), {}, outcome, None, when)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        try:
            if not self.raised:
                self.returned = self._work(self)
        except BaseException as error:  # pytest would swallow it
            self.raised = error
        return True


class _TestFile(pytest.Module):
    def _getobj(self) -> ModuleType:
        try:
            return load_module(self.path)
        except UserError as error:
            raise self.CollectError(str(error)) from None


def with_suite(files: Mapping[str, Path], work: Callable[[Suite], T]) -> T:
    """Call `work` inside a pytest session that no configuration or conftest.py can alter.

    `files` has each task's tests. A task need not have any.
    """
    suite = Suite(files, work)
    for variable in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
        os.environ.pop(variable, None)
    options = ["-c", str(NO_CONFIGURATION), "--noconftest", "--disable-plugin-autoload"]
    options += ["--assert=plain", *(f"-pno:{name}" for name in UNUSED_PLUGINS)]
    status = pytest.main(options, plugins=[plugin, suite])
    if suite.raised:
        raise suite.raised
    if status == pytest.ExitCode.INTERRUPTED:
        raise KeyboardInterrupt
    if status in (pytest.ExitCode.INTERNAL_ERROR, pytest.ExitCode.USAGE_ERROR):
        raise GraderFault(f"pytest could not run the tests ({status!r})")
    return suite.returned
