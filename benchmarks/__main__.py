"""`python -m benchmarks [ROW...]` prints a Markdown table. Rows share the courses they build."""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from benchmarks import stock
from benchmarks.cohort import ENDLESS_LOOP, cohort
from benchmarks.timing import ENVIRONMENT, seconds, seconds_and_megabytes, typical
from grader.runner.limits import Limits
from grader.scoring.bank import SHIPPED
from grader.scoring.pool import cores
from grader.scoring.stubs import reference_text, stub_text
from grader.tasks import Unit

BASICS = SHIPPED.unit("basics")
CLASS, LARGE_CLASS, SMALL_CLASS = 200, 2000, 10
SCRATCH = Path(tempfile.mkdtemp(prefix="gplab-bench-"))
Rows = Iterator[tuple[str, str]]


def submit(course: Path, unit: Unit, files: Iterable[str]) -> Path:
    for number, text in enumerate(files):
        folder = course / "submitted" / f"s{number:04}" / unit.assignment
        folder.mkdir(parents=True)
        (folder / unit.filename).write_text(text, encoding="utf-8")
        shutil.copy(course / "release" / unit.assignment / unit.notebook, folder)
        (folder / "timestamp.txt").write_text("2027-01-01 12:00:00.000000 UTC")
    return course


def our_course(files: Iterable[str], unit: Unit = BASICS) -> Path:
    course = Path(tempfile.mkdtemp(dir=SCRATCH))
    seconds(course, "gplab", "release", ".", "--unit", unit.name)
    return submit(course, unit, files)


def stock_course(files: Iterable[str]) -> Path:
    course = Path(tempfile.mkdtemp(dir=SCRATCH))
    stock.write_source(course, stub_text(BASICS))
    seconds(course, "nbgrader", "generate_assignment", "gp-basics")
    return submit(course, BASICS, files)


@cache
def stock_graded() -> tuple[Path, float]:
    course = stock_course(cohort(BASICS, CLASS))
    return course, seconds(course, "nbgrader", "autograde", "gp-basics")


@cache
def graded(size: int) -> tuple[Path, float, float]:
    course = our_course(cohort(BASICS, size))
    return course, *seconds_and_megabytes(course, "gplab", "grade", ".")


def against(ours: float, theirs: float) -> str:
    return f"{ours:.2f} s against {theirs:.2f} s: {theirs / ours:.1f}x"


def grade() -> Rows:
    baseline = stock_graded()[1]
    yield f"`gplab grade`, {CLASS} students, against stock", against(graded(CLASS)[1], baseline)
    course = our_course(cohort(BASICS, CLASS))
    ours = seconds(course, "nbgrader", "autograde", "gp-basics")
    yield "`nbgrader autograde gp-basics` on our course, against stock", against(ours, baseline)


def large() -> Rows:
    course, taken, megabytes = graded(LARGE_CLASS)
    growth = f"{taken / graded(CLASS)[1]:.1f}x the time of {CLASS}"
    yield f"`gplab grade`, {LARGE_CLASS} students", f"{taken:.1f} s, {growth}; {megabytes:.0f} MB"
    (course / "submitted/s0007/gp-basics/exercise.py").write_text(reference_text(BASICS))
    again, start_up = (
        seconds(course, "gplab", "grade", "."),
        typical(our_course([]), "gplab", "grade", "."),
    )
    yield "the same after one file changed", f"{again:.2f} s, of which start-up {start_up:.2f} s"


def hangs() -> Rows:
    loop = ENDLESS_LOOP.format(task="gp_predict_mean")
    files = [text + loop * (i % 10 == 0) for i, text in enumerate(cohort(BASICS, CLASS))]
    extra = seconds(our_course(files), "gplab", "grade", ".") - graded(CLASS)[1]
    each = f"{extra * cores() / (CLASS // 10):.1f} s of one worker per hang"
    yield "one student in ten hangs", f"{each}; the limit is {Limits().cpu_seconds:g} s"


def test() -> Rows:
    handout = our_course([]) / "release/gp-basics"
    theirs = stock_course([]) / "release/gp-basics"
    right = reference_text(BASICS)
    for label, text in (("passing", right), ("failing", right.replace("noise_var * np", "0 * np"))):
        for folder in (handout, theirs):
            (folder / "exercise.py").write_text(text)
        ours = typical(handout, "make", "test", may_fail=label == "failing")
        validate = typical(theirs, "nbgrader", "validate", "basics.ipynb")
        yield f"`make test`, {label}, against `nbgrader validate`", against(ours, validate)
    yield "save to result in `make watch`", f"{_watch_delay(handout, right):.2f} s"
    yield "`make hint`", f"{typical(handout, 'make', 'hint'):.2f} s"
    yield "`gplab --help`", f"{typical(handout, 'gplab', '--help'):.2f} s"


def _watch_delay(handout: Path, right: str) -> float:
    delays = []
    command = [sys.executable, "run.py", "watch"]  # what make runs; this way we can stop it
    with subprocess.Popen(command, cwd=handout, env=ENVIRONMENT, stdout=subprocess.PIPE) as watch:
        assert watch.stdout
        boards = (line for line in watch.stdout if line.startswith(b"Watching"))
        next(boards)
        for version in range(6):
            time.sleep(1.5)  # the student is typing
            start = time.perf_counter()
            (handout / "exercise.py").write_text(right.replace("(2 * l", f"({2 - version % 2} * l"))
            next(boards)
            delays.append(time.perf_counter() - start)
        watch.terminate()
    return statistics.median(delays)


def feedback() -> Rows:
    ours = seconds(graded(CLASS)[0], "gplab", "feedback", ".")
    theirs = seconds(stock_graded()[0], "nbgrader", "generate_feedback", "gp-basics")
    yield (
        f"`gplab feedback`, {CLASS} students, against stock `generate_feedback`",
        against(ours, theirs),
    )


def others() -> Rows:
    sizes = f"{SMALL_CLASS} and {LARGE_CLASS} students"
    courses = [graded(size)[0] for size in (SMALL_CLASS, LARGE_CLASS)]
    for command in ("release", "feedback", "report", "export"):
        times = [f"{seconds(course, 'gplab', command, '.'):.1f} s" for course in courses]
        yield f"`gplab {command}`, {sizes}", " and ".join(times)
    times = []
    for course in courses:
        archive = shutil.make_archive(str(course / "download"), "zip", course / "submitted")
        times.append(f"{seconds(our_course([]), 'gplab', 'collect', '.', archive):.1f} s")
    yield f"`gplab collect`, {sizes}", " and ".join(times)
    yield (
        "`gplab score`, one file",
        f"{typical(courses[0], 'gplab', 'score', 'submitted/s0001/gp-basics/exercise.py'):.2f} s",
    )


def advanced() -> Rows:
    for unit in list(SHIPPED.units().values())[1:]:
        courses = [our_course(cohort(unit, size), unit) for size in (SMALL_CLASS, CLASS)]
        small, large = (seconds(course, "gplab", "grade", ".") for course in courses)
        handout = courses[0] / "release" / unit.assignment
        (handout / unit.filename).write_text(reference_text(unit))
        label = f"unit `{unit.name}`: grading {SMALL_CLASS} and {CLASS} students; `make test`"
        yield label, f"{small:.1f} s and {large:.1f} s; {typical(handout, 'make', 'test'):.2f} s"


def main(names: list[str]) -> None:
    rows = {row.__name__: row for row in (grade, large, hangs, test, feedback, others, advanced)}
    try:
        if unknown := set(names) - rows.keys():
            raise SystemExit(f"No row called {unknown.pop()}. Choose from: {' '.join(rows)}")
        # Untimed, so that bytecode and fonts are cached on both sides.
        warm_up = list(cohort(BASICS, 4, seed=2))
        seconds(our_course([*warm_up, "import matplotlib.pyplot"]), "gplab", "grade", ".")
        seconds(stock_course(warm_up[:2]), "nbgrader", "autograde", "gp-basics")
        print(f"| on {cores()} cores | measured |\n| --- | --- |", flush=True)
        for name in names or rows:
            for what, measured in rows[name]():
                print(f"| {what} | {measured} |", flush=True)
    finally:
        shutil.rmtree(SCRATCH)


main(sys.argv[1:])
