"""A process that runs the hidden suite on one file after another."""

import os
import pickle
import queue
import sys
import threading
import traceback
from contextlib import closing

from grader.errors import GraderFault
from grader.marking.scheme import Scheme
from grader.runner.launch import ConfinedLauncher, Launcher, PlainLauncher


def _read_jobs(jobs: "queue.Queue[bytes]") -> None:
    """Also ends this process, even in mid-job, as soon as the grader goes."""
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _serve(scheme: Scheme, launcher: Launcher, jobs: "queue.Queue[bytes]") -> None:
    # Imported only now, so that the launcher's own imports run alongside these.
    from grader.checks.examine import Examiner
    from grader.checks.suite import Suite, with_suite
    from grader.marking.answers import Answers

    def work(suite: Suite) -> None:
        answers = Answers(scheme.unit)
        examiner = Examiner(
            scheme.unit, suite, answers, launcher, scheme.limits, scheme.seed, answers.oracle,
            scheme.points, scheme.technique_points,
        )  # fmt: skip
        _reply(None)  # ready
        while True:
            _reply(examiner.examine(jobs.get()))

    with_suite(scheme.suite, work)


def _reply(message: object) -> None:
    assert sys.__stdout__
    pickle.dump(message, sys.__stdout__.buffer)
    sys.__stdout__.flush()


def main() -> None:
    sys.stdout = sys.stderr  # a print() in a test must not end up among the replies
    scheme: Scheme = pickle.load(sys.stdin.buffer)
    jobs: queue.Queue[bytes] = queue.Queue()
    threading.Thread(target=_read_jobs, args=(jobs,), daemon=True).start()
    try:
        with closing(ConfinedLauncher() if scheme.confined else PlainLauncher()) as launcher:
            _serve(scheme, launcher, jobs)
    except Exception as error:
        expected = isinstance(error, GraderFault)
        _reply(str(error) if expected else "".join(traceback.format_exception(error, limit=-4)))
    os._exit(1)
