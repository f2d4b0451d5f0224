"""Run a command as a user would, and measure it."""

import contextlib
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import psutil

ENVIRONMENT = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
ENVIRONMENT["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
for inherited in ("MAKEFLAGS", "MAKELEVEL"):
    ENVIRONMENT.pop(inherited, None)


def seconds(folder: Path, *command: object, may_fail: bool = False) -> float:
    start = time.perf_counter()
    done = subprocess.run(
        list(map(str, command)), cwd=folder, env=ENVIRONMENT, capture_output=True, text=True
    )
    if done.returncode and not may_fail:
        raise SystemExit(f"{command} failed:\n{done.stdout}{done.stderr}")
    return time.perf_counter() - start


def typical(folder: Path, *command: object, may_fail: bool = False) -> float:
    """The median of five runs, after one that fills the caches."""
    return statistics.median([seconds(folder, *command, may_fail=may_fail) for _ in range(6)][1:])


def seconds_and_megabytes(folder: Path, *command: str) -> tuple[float, float]:
    """Also the peak memory of the whole process tree, with shared pages counted once."""
    start, peak = time.perf_counter(), 0
    quiet = subprocess.DEVNULL
    process = psutil.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=quiet, stderr=quiet)
    while True:
        total = 0
        with contextlib.suppress(psutil.Error):
            for member in (process, *process.children(recursive=True)):
                with contextlib.suppress(psutil.Error):
                    total += member.memory_full_info().pss
        peak = max(peak, total)
        with contextlib.suppress(psutil.TimeoutExpired):
            if process.wait(0.5):
                raise SystemExit(f"{command} failed")
            return time.perf_counter() - start, peak / 2**20
