"""Talk to one child, and stop it when it passes a limit."""

import contextlib
import os
import pickle
import re
import signal
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from grader.errors import GraderFault
from grader.runner import libraries, wire
from grader.runner.launch import Launcher
from grader.runner.limits import MB, Budget, Limits
from grader.runner.wire import FILENAME, Outcome

TICK_SECONDS = 0.05
START_SECONDS = 300  # for the grader's own imports, which can be slow on a first run
MAX_SCRATCH_ENTRIES = 1000
MAX_THREADS = 100


@dataclass
class Stopped(Exception):
    """The child is gone: it passed a limit, or ended by itself."""

    reason: str  # completes "your function ..."
    line: int
    by_limit: bool


class Connection:
    def __init__(self, launcher: Launcher, limits: Limits, modules: Sequence[str]) -> None:
        self.limits = limits
        self.process = launcher.launch(modules)
        self.budget: Budget | None = None  # of the request under way
        self.overrun: str | None = None
        self.exit_status: int | None = None
        self.last_words = ""
        self.closing = threading.Event()
        self.watchdog = threading.Thread(target=self._watch, daemon=True)
        self.watchdog.start()
        try:
            extra = libraries.modules_of(limits.libraries)
            self.request(Budget(START_SECONDS, START_SECONDS), "prepare", limits, modules, extra)
        except (Stopped, GraderFault):
            raise GraderFault(f"a child process did not start: {self.last_words}") from None

    def request(self, budget: Budget, method: str, *args: Any) -> Outcome:
        """Blocks on the pipes. The watchdog ends the wait by killing the child."""
        self.budget = budget
        try:
            wire.send(self.process.requests, pickle.dumps((method, args)))
            return wire.decode(wire.receive(self.process.replies, self.limits.result_mb * MB))
        except wire.TooLarge:
            self.overrun = f"returned more than the limit of {self.limits.result_mb:g} MB"
            raise self._post_mortem() from None
        except wire.BadReply:
            self.close()
            raise Stopped("interfered with the grader's connection", 0, by_limit=False) from None
        except (EOFError, OSError):
            self.last_words = self.process.last_words.read(MB).decode(errors="replace")
            # Let it finish dying, so that the exit status is its own and not our kill's.
            while not self.overrun and _usage(self.process.pid).state not in ("Z", ""):
                time.sleep(0.001)
            raise self._post_mortem() from None
        finally:
            self.budget = None

    def _post_mortem(self) -> Stopped:
        self.close()
        found = re.search(rf'File "{FILENAME}", line (\d{{1,7}})', self.last_words)
        line = int(found[1]) if found else 0
        if self.overrun:
            return Stopped(self.overrun, line, by_limit=True)
        if self.process.confined and self.exit_status == -signal.SIGKILL:
            # Confined code cannot send signals, and the watchdog did not: memory ran out, say.
            raise GraderFault("something outside the grader killed the student's process")
        crashed = "Fatal Python error" in self.last_words
        return Stopped("crashed Python" if crashed else "ended Python", line, by_limit=False)

    def close(self) -> None:
        if self.closing.is_set():
            return
        self.closing.set()
        self.watchdog.join()
        try:
            self.exit_status = self.process.reap()
        finally:
            for pipe in (self.process.requests, self.process.replies, self.process.last_words):
                with contextlib.suppress(OSError):
                    pipe.close()

    def _watch(self) -> None:
        last_cpu, last_time = _usage(self.process.pid).cpu_seconds, time.monotonic()
        while not self.overrun:
            if self.closing.wait(TICK_SECONDS):
                return
            (cpu, state, threads), now = _usage(self.process.pid), time.monotonic()
            if budget := self.budget:
                used = max(cpu - last_cpu, 0)
                budget.cpu += used
                # Queueing for a core is the machine's doing; so is a gap in our own ticks.
                budget.wall += used if state == "R" else min(now - last_time, 2 * TICK_SECONDS)
                self.overrun = self.overrun or budget.overrun()
            if threads > MAX_THREADS:
                self.overrun = f"started more than {MAX_THREADS} threads"
            if _overfull(self.process.scratch, self.limits.file_mb * MB):
                self.overrun = f"wrote more files than the limit of {self.limits.file_mb:g} MB"
            last_cpu, last_time = cpu, now
        self.process.signal(False)  # it names the line that it was on, then dies
        self.closing.wait(10 * TICK_SECONDS)
        self.process.signal(True)


class _Usage(NamedTuple):
    cpu_seconds: float = 0
    state: str = ""  # the scheduler's: R wants a core, Z has ended
    threads: int = 1


def _usage(pid: int) -> _Usage:
    """Without /proc nothing is known, so only wall time counts."""
    try:
        with open(f"/proc/{pid}/stat", "rb") as stat:
            fields = stat.read().rpartition(b")")[2].split()
    except OSError:
        return _Usage()
    ticks = int(fields[11]) + int(fields[12])
    return _Usage(ticks / os.sysconf("SC_CLK_TCK"), fields[0].decode(), int(fields[17]))


def _overfull(scratch: str, limit: float) -> bool:
    pending, entries, size = [scratch], 0, 0
    while pending and entries <= MAX_SCRATCH_ENTRIES:
        try:
            for entry in os.scandir(pending.pop()):
                entries += 1
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
                else:
                    size += entry.stat(follow_symlinks=False).st_size
        except (FileNotFoundError, NotADirectoryError):
            continue  # removed or replaced meanwhile
        except OSError:
            return True  # made so that it cannot be measured
    return entries > MAX_SCRATCH_ENTRIES or size > limit
