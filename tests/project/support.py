"""Building blocks for the project's tests. None reads exercise.py, which a learner may edit."""

import csv
import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from grader.notebooks import is_written
from grader.runner import confine
from grader.scoring.answers import reference_of
from grader.scoring.bank import SHIPPED
from grader.scoring.catalogue import sample_answers
from grader.scoring.grading import GradingSettings
from grader.scoring.stubs import reference_text, stub_text
from grader.tasks import Rules

ROOT = Path(__file__).resolve().parents[2]
BASICS = SHIPPED.unit("basics")
TASKS = [task.name for task in BASICS.tasks]
RIGHT, STUBS = reference_text(BASICS), stub_text(BASICS)
ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
}

needs_confinement = pytest.mark.skipif(
    bool(confine.unavailable()) and not os.environ.get("CI"), reason="needs Landlock and seccomp"
)


UNITS = SHIPPED.units()


def answers_to(task):
    return sample_answers(SHIPPED.task(task))


def basics_under(**rules):
    return GradingSettings(replace(BASICS, rules=Rules(**rules)))


def references(unit):
    """A unit's reference functions, as attributes."""
    tasks = UNITS[unit].tasks
    return SimpleNamespace(**{task.name: reference_of(task) for task in tasks})


def copy_pack(folder):
    for part in ("grader", "solutions", "questions", "notebooks", "tests/hidden", "tests/public"):
        shutil.copytree(ROOT / part, folder / part, ignore=shutil.ignore_patterns("__pycache__"))
    return folder


def with_mistake(task, mistake):
    """A whole file that is right but for one mistake of the catalogue."""
    return f"{RIGHT}\n\n{next(case.code for case in answers_to(task) if case.id == mistake)}"


NO_NOISE = with_mistake("gp_predict_mean", "noise-left-out")


def run(module, *args, status=0, **options):
    """Run `python -m module` as a user would, and return the finished process."""
    options = {"env": ENVIRONMENT, "timeout": 240} | options
    command = [sys.executable, "-m", module, *map(str, args)]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def answered(course, *answers):
    """The released notebook, with its written questions answered in order."""
    notebook = json.loads((course / "release/gp-basics/basics.ipynb").read_bytes())
    for cell, text in zip(filter(is_written, notebook["cells"]), answers, strict=False):
        cell["source"] = text
    return notebook


def hand_in(course, student, code=RIGHT, notebook=None, timestamp=None):
    folder = course / "submitted" / student / "gp-basics"
    folder.mkdir(parents=True, exist_ok=True)
    if isinstance(notebook, dict):
        notebook = json.dumps(notebook)
    files = {"exercise.py": code, "basics.ipynb": notebook, "timestamp.txt": timestamp}
    for name, content in files.items():
        if content is not None:
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def configure(course, text):
    (course / "gplab.toml").write_text(text, encoding="utf-8")


def gradebook(course):
    from nbgrader.api import Gradebook

    return Gradebook(f"sqlite:///{course / 'gradebook.db'}", "course")


def mark(course, student, cell, score, comment=None, **others):
    """As the formgrader does when a marker types or confirms a mark."""
    with gradebook(course) as book:
        grade = book.find_grade(cell, "basics", "gp-basics", student)
        for name, value in {"manual_score": score, "needs_manual_grade": False, **others}.items():
            setattr(grade, name, value)
        if comment:
            book.find_comment(cell, "basics", "gp-basics", student).manual_comment = comment
        book.db.commit()


def read_csv(file, key="student"):
    with file.open(encoding="utf-8-sig", newline="") as stream:
        return {row[key]: row for row in csv.DictReader(stream)}


def exported(course):
    """gplab's own table, by student."""
    from grader.cli import main

    output = course.with_name("export.csv")
    assert main(["export", str(course), "-o", str(output)]) == 0
    return read_csv(output)


def grades(course):
    """Each student's final score, or else their state."""
    rows = exported(course).items()
    return {student: float(row["score"]) if row["score"] else row["state"] for student, row in rows}


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != "lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def unwrapped(text):
    return " ".join(text.split())


def use_exchange(course, folder):
    places = {"root": "exchange", "cache": "cache", "assignment_dir": "home"}
    with (course / "nbgrader_config.py").open("a") as config:
        for setting, name in places.items():
            (folder / name).mkdir()
            config.write(f"c.Exchange.{setting} = {str(folder / name)!r}\n")


def exchange(course, step, **options):
    from nbgrader.auth import Authenticator
    from nbgrader.exchange import ExchangeFactory

    from grader.course.core.course import Course

    opened = Course.open(course)
    opened.directory.assignment_id, config = "gp-basics", opened.config
    make = getattr(ExchangeFactory(config=config), step)
    authenticator = Authenticator(config=config)
    make(coursedir=opened.directory, authenticator=authenticator, config=config, **options).start()
