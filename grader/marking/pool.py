"""Score many files on all cores."""

import contextlib
import os
import pickle
import queue
import subprocess
import threading
from collections.abc import Callable, Generator, Sequence

from grader.checks.result import Result
from grader.errors import GraderFault
from grader.marking.scheme import Scheme
from grader.runner.launch import start_python

Scored = tuple[int, Result | GraderFault]
MAX_FAULTS_IN_A_ROW = 3  # after which the fault is clearly not about any one file


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Worker:
    def __init__(self, scheme: Scheme) -> None:
        self.scheme = scheme
        self.process: subprocess.Popen[bytes] | None = None
        self.faults: list[GraderFault] = []

    def score(self, data: bytes) -> Result | GraderFault:
        if len(self.faults) >= MAX_FAULTS_IN_A_ROW:
            return self.faults[-1]
        message = pickle.dumps(data)
        if self.process is None:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            self.process = start_python("grader.marking.worker", **pipes)
            message = pickle.dumps(self.scheme) + message
        process = self.process
        assert process.stdin and process.stdout
        with contextlib.suppress(OSError, ValueError):  # if it has died, its reply may say why
            process.stdin.write(message)
            process.stdin.flush()
        try:
            reply = pickle.load(process.stdout)
        except (EOFError, ValueError, pickle.UnpicklingError):
            reply = "a grading process stopped unexpectedly"
        if isinstance(reply, Result):
            self.faults.clear()
            return reply
        self.close()
        self.faults.append(GraderFault(reply))
        return self.faults[-1]

    def close(self) -> None:
        process, self.process = self.process, None
        if process:
            process.kill()  # its fork server sees that, and clears up after the child
            process.wait()
            for pipe in filter(None, (process.stdin, process.stdout)):
                with contextlib.suppress(OSError):
                    pipe.close()


def score_all(
    scheme: Scheme, files: Sequence[bytes], workers: int | None = None
) -> Generator[Scored, None, None]:
    """Yield each file's position and result, in the order in which they finish."""
    scheme.require_confinement()
    # Forks are cheaper until the fork server has had to load the large libraries.
    jobs = iter(sorted(enumerate(files), key=lambda job: _needs_large_library(job[1])))
    done: queue.Queue[Scored] = queue.Queue()
    lock, cancelled = threading.Lock(), threading.Event()

    def next_job() -> tuple[int, bytes] | None:
        with lock:
            return None if cancelled.is_set() else next(jobs, None)

    crew = [_Worker(scheme) for _ in range(min(workers or cores(), len(files)))]
    for worker in crew:
        threading.Thread(target=_drive, args=(worker, next_job, done), daemon=True).start()
    try:
        for _ in files:
            yield done.get()
    finally:
        cancelled.set()
        for worker in crew:
            worker.close()


def _needs_large_library(data: bytes) -> bool:
    return b"matplotlib" in data or b"stats" in data


def _drive(
    worker: _Worker, next_job: Callable[[], tuple[int, bytes] | None], done: "queue.Queue[Scored]"
) -> None:
    while job := next_job():
        try:
            done.put((job[0], worker.score(job[1])))
        except OSError as error:
            done.put((job[0], GraderFault(f"a grading process could not start: {error}")))


def score_in_order(
    scheme: Scheme, files: Sequence[bytes], workers: int | None = None
) -> list[Result]:
    """All results at once. Raises on a fault of the grader."""
    results = {}
    for position, result in score_all(scheme, files, workers):
        if isinstance(result, GraderFault):
            raise result
        results[position] = result
    return [results[position] for position in range(len(files))]
