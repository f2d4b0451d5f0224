"""A process that runs the hidden suite on one file after another."""

import os
import pickle
import queue
import sys
import threading
import traceback
from contextlib import closing

from grader.errors import GraderFault, UserError
from grader.runner.launch import ConfinedLauncher, Launcher, PlainLauncher
from grader.runner.libraries import modules_of
from grader.scoring.grading import GradingSettings


def launcher_for(grading: GradingSettings) -> Launcher:
    extra = modules_of(grading.unit.rules.limits.libraries)
    return ConfinedLauncher(extra) if grading.confined else PlainLauncher()


def _read_jobs(jobs: "queue.Queue[bytes]") -> None:
    """Also ends this process, even in mid-job, as soon as the grader goes."""
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


def _serve(grading: GradingSettings, launcher: Launcher, jobs: "queue.Queue[bytes]") -> None:
    # Imported only now, so that the launcher's own imports run alongside these.
    from grader.checks.grader import Grader
    from grader.checks.suite import Suite, with_suite
    from grader.scoring.answers import Answers

    def work(suite: Suite) -> None:
        answers = Answers(grading.unit)
        grader = Grader(grading.unit, suite, answers, launcher, grading.seed, answers)
        _reply(None)  # ready
        while True:
            _reply(grader.grade(jobs.get()))

    with_suite({task.name: task.hidden_tests for task in grading.unit.tasks}, work)


def _reply(message: object) -> None:
    assert sys.__stdout__
    pickle.dump(message, sys.__stdout__.buffer)
    sys.__stdout__.flush()


def main() -> None:
    sys.stdout = sys.stderr  # a print() in a test must not end up among the replies
    grading: GradingSettings = pickle.load(sys.stdin.buffer)
    jobs: queue.Queue[bytes] = queue.Queue()
    threading.Thread(target=_read_jobs, args=(jobs,), daemon=True).start()
    try:
        with closing(launcher_for(grading)) as launcher:
            _serve(grading, launcher, jobs)
    except Exception as error:
        expected = isinstance(error, GraderFault | UserError)
        _reply(str(error) if expected else "".join(traceback.format_exception(error, limit=-4)))
    os._exit(1)
