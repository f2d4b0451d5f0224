"""Kills, locks, full disks, rival runs and faults of the grader: the instructor loses nothing."""

import errno
import os
import signal
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from grader.runner.limits import Limits
from grader.scoring.pool import score_in_order
from support import (
    BASICS,
    ENVIRONMENT,
    RIGHT,
    basics_under,
    configure,
    copy_pack,
    gradebook,
    hand_in,
    needs_confinement,
    read_csv,
    run,
)

pytestmark = needs_confinement
HANGS = RIGHT + "def gp_predict_mean(*args):\n    open('hanging', 'w')\n    while True: pass\n"


def start_grading(course, **environment):
    command = [sys.executable, "-m", "grader", "grade", course]
    return subprocess.Popen(
        command,
        env=ENVIRONMENT | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def totals(course):
    with gradebook(course) as book:
        return sorted(s.score for s in book.assignment_submissions("gp-basics"))


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_leaves_nothing_behind_and_the_next_finishes(blow, course, gplab, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    configure(course, "[limits]\ncpu_seconds = 300\nwall_seconds = 300\n")
    for number in range(6):
        hand_in(course, f"s{number}")
    hand_in(course, "s9", HANGS)
    with start_grading(course, TMPDIR=str(scratch)) as grading:
        wait_for(lambda: any(scratch.glob("*/hanging")))
        family = psutil.Process(grading.pid).children(recursive=True)
        grading.send_signal(blow)
    assert len(family) >= 3
    wait_for(lambda: all(map(is_gone, family)))
    assert list(scratch.iterdir()) == []
    assert set(totals(course)) <= {100}
    hand_in(course, "s9")
    gplab("grade", course)
    assert totals(course) == [100] * 7


def test_a_student_killed_from_outside_is_a_fault_of_the_grader(course, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    configure(course, "[limits]\ncpu_seconds = 300\nwall_seconds = 300\n")
    hand_in(course, "unlucky", HANGS)
    with start_grading(course, TMPDIR=str(scratch)) as grading:
        wait_for(lambda: any(scratch.glob("*/hanging")))
        family = psutil.Process(grading.pid).children(recursive=True)
        next(process for process in family if not process.children()).kill()
        output = grading.communicate()[0]
    assert grading.returncode == 3
    assert "No score was recorded for: unlucky" in output
    assert totals(course) == []


def test_two_runs_at_once_grade_everyone_once(course):
    for number in range(8):
        hand_in(course, f"s{number}")
    runs = [start_grading(course) for _ in range(2)]
    outputs = "".join(process.communicate()[0] for process in runs)
    assert [process.returncode for process in runs] == [0, 0]
    assert "graded 8, up to date 0" in outputs
    assert "graded 0, up to date 8" in outputs
    assert totals(course) == [100] * 8


def test_a_locked_gradebook_is_reported_and_nothing_is_half_written(course, gplab):
    hand_in(course, "ada")
    with (course / "nbgrader_config.py").open("a") as config:
        config.write('c.CourseDirectory.db_url = "sqlite:///gradebook.db?timeout=0.1"\n')
    other = sqlite3.connect(course / "gradebook.db")
    other.execute("BEGIN IMMEDIATE")
    assert "database is locked" in gplab("grade", course, status=2)
    other.close()
    assert not (course / "autograded").exists()
    gplab("grade", course)
    assert totals(course) == [100]


def test_a_full_disk_is_reported_and_the_next_run_finishes(course, gplab, monkeypatch):
    hand_in(course, "ada")
    write = Path.write_bytes

    def fill_up(path, data):
        if path.name != ".basics.ipynb.partial":
            return write(path, data)
        write(path, data[:10])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fill_up)
        assert "No space left" in gplab("grade", course, status=2)
    assert not list(course.rglob("*.partial"))
    assert "graded 1" in gplab("grade", course)
    assert totals(course) == [100]


@pytest.mark.parametrize(
    "flaw", ["import nothing", '@criterion("new")\ndef test_new(student): 1 / 0']
)
def test_a_broken_suite_records_no_zero(flaw, course, tmp_path):
    pack = copy_pack(tmp_path / "pack")
    with (pack / "tests/hidden/test_gp_predict_mean.py").open("a") as suite:
        suite.write(f"\n{flaw}\n")
    hand_in(course, "ada")
    assert "A fault of the grader" in run("grader", "grade", course, cwd=pack, status=3).stderr
    assert totals(course) == []


def test_a_slow_right_answer_keeps_its_marks_on_a_busy_machine():
    """It works for 0.6 s on a core that it shares with three others, against a 1.5 s limit."""
    slow = RIGHT + (
        "import time\nfast, waited = gp_predict_mean, []\n"
        "def gp_predict_mean(*args):\n"
        "    start = time.process_time()\n"
        "    while not waited and time.process_time() < start + 0.6: pass\n"
        "    waited.append(True)\n"
        "    return fast(*args)\n"
    )
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    spin = [sys.executable, "-c", "while True: pass"]
    rivals = [subprocess.Popen(spin, start_new_session=True) for _ in range(3)]
    try:
        grading = basics_under(limits=Limits(cpu_seconds=1.2, wall_seconds=1.5))
        (result,) = score_in_order(grading, [slow.encode()])
    finally:
        os.sched_setaffinity(0, cores)
        for rival in rivals:
            rival.kill()
            rival.wait()
    assert result.score == 100


def test_faults_in_a_row_cost_only_the_files_that_caused_them(course, tmp_path):
    suite = (BASICS.tasks[0].hidden_tests).read_text() + (
        '@criterion("trap")\n'
        "def test_trap(student):\n"
        '    1 / ("unlucky" not in student.code.program.text)\n'
    )
    pack = copy_pack(tmp_path / "pack")
    (pack / "tests/hidden/test_rbf_kernel_manual.py").write_text(suite)
    for number in range(5):
        hand_in(course, f"s{number}", RIGHT + "unlucky = 1\n" * (number < 4))
    said = run("grader", "grade", course, "--workers=1", cwd=pack, status=3).stderr
    assert "No score was recorded for: s0, s1, s2, s3\n" in said
    assert totals(course) == [100]


@pytest.mark.parametrize("topic", ["roster", "files", "handout", "issued"])
@pytest.mark.parametrize("damage", [b"", b"[1]", b'{"a": [\xff'])
def test_a_damaged_file_of_ours_is_named(topic, damage, course, gplab):
    (file := course / f".gplab/basics-{topic}.json").write_bytes(damage)
    assert f"{file} is damaged" in gplab("release", course, status=2)
    file.unlink()
    gplab("release", course)
    assert (course / "release/gp-basics/exercise.py").exists()


def test_names_in_any_script_under_an_ascii_locale(course, tmp_path):
    ascii_only = ENVIRONMENT | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    (download := tmp_path / "download").mkdir()
    (download / "李明.py").write_text(RIGHT)
    for command in (("collect", course, download), ("feedback", course), ("export", course)):
        run("grader", *command, env=ascii_only)
    assert read_csv(course / "grades.csv")["李明"]["score"] == "100"
    said = run("nbgrader", "autograde", "gp-basics", cwd=course, env=ascii_only, status=1).stderr
    assert "PYTHONUTF8=1" in said and "Traceback" not in said
