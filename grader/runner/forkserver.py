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
import tempfile
import traceback
from typing import NoReturn

from grader.runner import child, libraries
from grader.runner.confine import Confinement

MESSAGE_BYTES = 4096


def _become_child(pipes: list[int], scratch: str, confinement: Confinement) -> NoReturn:
    exit_now = os._exit
    try:
        for target, descriptor in enumerate(pipes):
            os.dup2(descriptor, target)
        os.closerange(3, os.sysconf("SC_OPEN_MAX"))
        os.chdir(scratch)
        os.environ.clear()
        os.environ.update(HOME=scratch, TMPDIR=scratch, MPLBACKEND="Agg", OPENBLAS_NUM_THREADS="1")
        tempfile.tempdir = scratch
        child.serve(lambda: confinement.apply(scratch))
    except BaseException:
        traceback.print_exc()
    finally:
        exit_now(1)


def _run_child(grader: socket.socket, pipes: list[int], confinement: Confinement) -> None:
    scratch = tempfile.TemporaryDirectory(prefix="gplab-", ignore_cleanup_errors=True)
    pid = os.fork()
    if pid == 0:
        _become_child(pipes, scratch.name, confinement)
    try:
        for descriptor in pipes:
            os.close(descriptor)
        grader.send(json.dumps([pid, scratch.name]).encode())
        grader.recv(MESSAGE_BYTES)  # the grader is done with the child, or is itself gone
    finally:
        os.kill(pid, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        with contextlib.suppress(RecursionError):  # folders nested beyond what Python can walk
            scratch.cleanup()
    grader.send(json.dumps(status).encode())


def main() -> None:
    grader = socket.socket(fileno=0)
    confinement = Confinement()
    with contextlib.suppress(ConnectionError):
        while True:
            request, pipes, _, _ = socket.recv_fds(grader, MESSAGE_BYTES, 3)
            if not request:
                return
            libraries.preload(json.loads(request))
            gc.freeze()  # or each child's collector would touch, and so copy, every page
            _run_child(grader, pipes, confinement)
