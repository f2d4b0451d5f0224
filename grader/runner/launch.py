"""Start children: confined ones for grading, plain ones for checking your own work.

This module is light on purpose: a child can be starting while NumPy and pytest load here.
"""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import IO, Any, Protocol

from grader.errors import GraderFault
from grader.paths import PACKAGE

# What Python and BLAS need to start. Nothing else of the environment reaches a child.
KEPT_VARIABLES = (
    "HOME", "USERPROFILE", "APPDATA", "PYTHONUSERBASE", "PYTHONPATH",
    "SYSTEMROOT", "PATH", "TMPDIR", "TEMP", "LD_LIBRARY_PATH",
    "MPLCONFIGDIR", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE",
)  # fmt: skip
FIXED_VARIABLES = {
    "OPENBLAS_NUM_THREADS": "1",  # a BLAS thread pool does not survive a fork
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",  # each arena would count 64 MB against the memory limit
    # Keep freed arrays for reuse: fresh pages from the kernel cost more than the arithmetic.
    "MALLOC_MMAP_THRESHOLD_": str(2**24),
    "MALLOC_TRIM_THRESHOLD_": str(2**25),
    "MPLBACKEND": "Agg",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
}


def start_python(module: str, *args: str, **options: Any) -> "subprocess.Popen[bytes]":
    """Run `module.main()` in a clean interpreter, out of reach of the terminal's Ctrl-C."""
    # It must get this very copy of the package, whichever others are installed.
    code = (
        f"import sys; sys.path.insert(0, {str(PACKAGE.parent)!r}); import grader; del sys.path[0]\n"
        # Imports make no garbage, so collecting during them only costs time.
        f"import gc; gc.set_threshold(50_000); from {module} import main; main()"
    )
    environment = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
    return subprocess.Popen(
        [sys.executable, "-P", "-c", code, *args],
        env=environment | FIXED_VARIABLES,
        start_new_session=True,
        **options,
    )


@dataclass
class Process:
    pid: int
    requests: IO[bytes]
    replies: IO[bytes]
    last_words: IO[bytes]
    scratch: str
    signal: Callable[[bool], None]  # ask it to stop or, given True, make it
    reap: Callable[[], int]  # kill it, clear up and return its exit status
    confined: bool = False


class Launcher(Protocol):
    def launch(self, modules: Sequence[str]) -> Process: ...

    def close(self) -> None: ...


class PlainLauncher:
    """A new, unconfined interpreter for each child. Works on every system."""

    def __init__(self) -> None:
        self.spare: Process | None = None

    def warm_up(self, modules: Sequence[str]) -> None:
        """Start the next child now, so that its imports are done when it is wanted."""
        self.spare = self.launch(modules)

    def launch(self, modules: Sequence[str]) -> Process:
        if self.spare:
            spare, self.spare = self.spare, None
            return spare
        scratch = tempfile.mkdtemp(prefix="gplab-")
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        child = start_python("grader.runner.child", *modules, cwd=scratch, **pipes)
        assert child.stdin and child.stdout and child.stderr

        def stop(force: bool) -> None:
            if sys.platform == "win32":
                child.kill()
            else:
                with contextlib.suppress(ProcessLookupError, PermissionError):
                    os.killpg(child.pid, signal.SIGKILL if force else signal.SIGTERM)

        def reap() -> int:
            stop(True)
            status = child.wait()
            shutil.rmtree(scratch, ignore_errors=True)
            return status

        return Process(child.pid, child.stdin, child.stdout, child.stderr, scratch, stop, reap)

    def close(self) -> None:
        if self.spare:
            self.spare.reap()


class ConfinedLauncher:
    """Children forked from a warm server and confined. Linux only."""

    def __init__(self, extra_modules: Sequence[str] = ()) -> None:
        self.channel, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with theirs:
            self.server = start_python(
                "grader.runner.forkserver",
                *extra_modules,
                stdin=theirs,
                stdout=subprocess.DEVNULL,
                cwd="/",
            )

    def _ask(self, request: Any, descriptors: Sequence[int] = ()) -> Any:
        try:
            socket.send_fds(self.channel, [json.dumps(request).encode()], descriptors)
            return json.loads(self.channel.recv(4096))
        except (OSError, ValueError):
            raise GraderFault("the fork server stopped") from None

    def launch(self, modules: Sequence[str]) -> Process:
        (its_in, requests), (replies, its_out), (last_words, its_err) = (
            os.pipe() for _ in range(3)
        )
        try:
            pid, scratch = self._ask(list(modules), [its_in, its_out, its_err])
        finally:
            for descriptor in (its_in, its_out, its_err):
                os.close(descriptor)

        def stop(force: bool) -> None:
            # The server reaps only when told to, so the pid cannot have passed to another process.
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL if force else signal.SIGTERM)

        pipes = open(requests, "wb"), open(replies, "rb"), open(last_words, "rb")  # noqa: SIM115
        return Process(pid, *pipes, scratch, stop, lambda: int(self._ask("reap")), confined=True)

    def close(self) -> None:
        self.channel.close()
        self.server.wait()
