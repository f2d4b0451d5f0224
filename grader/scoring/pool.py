"""Score many files on all cores."""

import contextlib
import os
import pickle
import queue
import subprocess
import threading
from collections.abc import Callable, Generator, Sequence
from typing import Any

from grader.checks.result import Result
from grader.errors import GraderFault
from grader.runner.launch import start_python
from grader.scoring.grading import GradingSettings

Scored = tuple[int, Result | GraderFault]
MAX_FAILED_STARTS = 3  # in a row, after which a worker is not tried again


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Worker:
    def __init__(self, grading: GradingSettings) -> None:
        self.grading = grading
        self.process: subprocess.Popen[bytes] | None = None
        self.failed_starts: list[GraderFault] = []

    def score(self, data: bytes) -> Result | GraderFault:
        """A fault that one file causes costs only that file: the next gets a new process."""
        while self.process is None:
            if len(self.failed_starts) >= MAX_FAILED_STARTS:
                return self.failed_starts[-1]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            self.process = start_python("grader.scoring.worker", **pipes)
            fault = self._ask(self.grading)
            self.failed_starts = [*self.failed_starts, fault] if fault else []
        return self._ask(data)

    def _ask(self, request: GradingSettings | bytes) -> Any:
        process = self.process
        assert process and process.stdin and process.stdout
        with contextlib.suppress(OSError, ValueError):  # if it has died, its reply may say why
            pickle.dump(request, process.stdin)
            process.stdin.flush()
        try:
            reply = pickle.load(process.stdout)
        except (EOFError, ValueError, pickle.UnpicklingError):
            reply = "a grading process stopped unexpectedly"
        if not isinstance(reply, str):
            return reply
        self.close()
        return GraderFault(reply)

    def close(self) -> None:
        process, self.process = self.process, None
        if process:
            process.kill()  # its fork server sees that, and clears up after the child
            process.wait()
            for pipe in filter(None, (process.stdin, process.stdout)):
                with contextlib.suppress(OSError):
                    pipe.close()


def score_all(
    grading: GradingSettings, files: Sequence[bytes], workers: int | None = None
) -> Generator[Scored, None, None]:
    """Yield each file's position and result, in the order in which they finish."""
    grading.require_all()
    # Forks are cheaper until the fork server has had to load the large libraries.
    jobs = iter(sorted(enumerate(files), key=lambda job: _needs_large_library(job[1])))
    done: queue.Queue[Scored] = queue.Queue()
    lock, cancelled = threading.Lock(), threading.Event()

    def next_job() -> tuple[int, bytes] | None:
        with lock:
            return None if cancelled.is_set() else next(jobs, None)

    crew = [_Worker(grading) for _ in range(min(workers or cores(), len(files)))]
    for worker in crew:
        threading.Thread(target=_drive, args=(worker, next_job, done), daemon=True).start()
    try:
        for _ in files:
            yield done.get()
    finally:
        cancelled.set()
        for worker in crew:
            worker.failed_starts = [GraderFault("cancelled")] * MAX_FAILED_STARTS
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
    grading: GradingSettings, files: Sequence[bytes], workers: int | None = None
) -> list[Result]:
    """All results at once. Raises on a fault of the grader."""
    results = {}
    for position, result in score_all(grading, files, workers):
        if isinstance(result, GraderFault):
            raise result
        results[position] = result
    return [results[position] for position in range(len(files))]
