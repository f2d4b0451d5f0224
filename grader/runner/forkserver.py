"""A warm process that forks one confined child at a time.

It has imported the libraries and nothing else: no reference, no seed, no student's file. So
a child inherits nothing worth finding.
"""

import contextlib
import gc
import json
import os
import signal
import socket
import sys
import tempfile
import traceback
from typing import NoReturn

from grader.runner import child, libraries
from grader.runner.confine import Confinement

MESSAGE_BYTES = 4096


class Scratch:
    """A folder to work in, and the rules that open it. Kept for as long as it stays empty."""

    def __init__(self, confinement: Confinement) -> None:
        self.folder = tempfile.TemporaryDirectory(prefix="gplab-", ignore_cleanup_errors=True)
        self.path = self.folder.name
        self.ruleset = confinement.ruleset(self.path)

    def discard(self) -> None:
        os.close(self.ruleset)
        with contextlib.suppress(RecursionError):  # folders nested beyond what Python can walk
            self.folder.cleanup()


def _become_child(pipes: list[int], scratch: Scratch, confinement: Confinement) -> NoReturn:
    exit_now = os._exit
    try:
        for target, descriptor in enumerate([*pipes, scratch.ruleset]):
            os.dup2(descriptor, target)
        ruleset = len(pipes)
        os.closerange(ruleset + 1, os.sysconf("SC_OPEN_MAX"))
        os.chdir(scratch.path)
        os.environ.clear()
        os.environ.update(HOME=scratch.path, TMPDIR=scratch.path, MPLBACKEND="Agg")
        tempfile.tempdir = scratch.path
        child.serve(lambda: confinement.apply(ruleset))
    except BaseException:
        traceback.print_exc()
    finally:
        exit_now(1)


def _run_child(
    grader: socket.socket, pipes: list[int], scratch: Scratch, confinement: Confinement
) -> int:
    pid = os.fork()
    if pid == 0:
        _become_child(pipes, scratch, confinement)
    try:
        for descriptor in pipes:
            os.close(descriptor)
        grader.send(json.dumps([pid, scratch.path]).encode())
        grader.recv(MESSAGE_BYTES)  # the grader is done with the child, or is itself gone
    finally:
        os.kill(pid, signal.SIGKILL)
        status = os.waitpid(pid, 0)[1]
    return os.waitstatus_to_exitcode(status)


def main() -> None:
    grader = socket.socket(fileno=0)
    confinement = Confinement(sys.argv[1:])
    scratch = Scratch(confinement)
    try:
        with contextlib.suppress(ConnectionError):
            while (message := socket.recv_fds(grader, MESSAGE_BYTES, 3))[0]:
                libraries.preload(json.loads(message[0]))
                gc.freeze()  # or each child's collector would touch, and so copy, every page
                status = _run_child(grader, message[1], scratch, confinement)
                if os.listdir(scratch.path):
                    used, scratch = scratch, Scratch(confinement)
                    used.discard()
                grader.send(json.dumps(status).encode())
    finally:
        scratch.discard()
