"""An upgrade changes no recorded grade, and a course of format 1 opens whole."""

import shutil
import tarfile
from pathlib import Path

import pytest

from grader.scoring.grading import GradingSettings
from support import (
    NO_NOISE,
    RIGHT,
    answered,
    exported,
    gradebook,
    grades,
    hand_in,
    mark,
    needs_confinement,
    read_csv,
    run,
    snapshot,
    unwrapped,
)

pytestmark = needs_confinement


@pytest.fixture
def old(tmp_path):
    """stored/make_format1.py says what is in it. grades.csv beside it is what it exported."""
    with tarfile.open(Path(__file__).with_name("stored") / "format1.tar.xz") as packed:
        packed.extractall(tmp_path, filter="data")
    return tmp_path / "course"


def as_it_was(old):
    return read_csv(old.with_name("grades.csv"))


def test_reading_it_changes_nothing(old, gplab, tmp_path):
    before = snapshot(old)
    assert exported(old) == as_it_was(old)
    assert "8 graded" in gplab("report", old, "-o", tmp_path / "report.html")
    run("nbgrader", "export", "--to", tmp_path / "theirs.csv", cwd=old)
    assert read_csv(tmp_path / "theirs.csv", "student_id")["102"]["score"] == "33.3"
    assert snapshot(old) == before


def test_every_command_leaves_its_grades_as_they_were(old, gplab):
    said = unwrapped(gplab("grade", old))
    assert (
        "graded 0, up to date 9" in said and "9 of the grades came from an earlier version" in said
    )
    gplab("release", old)
    gplab("feedback", old)
    assert exported(old) == as_it_was(old)
    page = (old / "feedback/101/gp-basics/basics.html").read_text()
    assert "48.5 <small>of 50" in page and "Add the noise." in page and "It assumes." in page
    assert "Where does noise_var enter?" in (old / "feedback/102/gp-basics/basics.html").read_text()
    assert (old / "release/gp-basics/README.md").read_text().startswith("Welcome!")
    assert (old / "release/gp-basics/data.csv").exists()
    again = gplab("collect", old, old.with_name("download"), "--times", old.with_name("times.csv"))
    assert "9 unchanged" in again
    assert exported(old) == as_it_was(old)


def test_force_regrades_lists_what_moved_and_keeps_the_marks(old, gplab):
    before = grades(old)
    gplab("release", old)  # the students keep the lesson that they were given
    said = unwrapped(gplab("grade", old, "--force"))
    assert "108: from 40 to 30" in said and "109: from 36 to 40" in said
    assert "earlier version" not in said and "101: from" not in said
    after = grades(old)
    assert [after[student] for student in ("103", "105", "106")] == ["awaiting marks"] * 3
    assert [after[student] for student in ("101", "107")] == [48.5, 40]
    assert before["101"] == 48.5
    with gradebook(old) as book:
        assert book.find_grade("narrow-band", "basics", "gp-basics", "102").score == 4
        # Its automatic score has moved, so the marker is asked to confirm it.
        assert book.find_grade("gp_predict_mean", "basics", "gp-basics", "103").score == 8


@pytest.mark.parametrize(
    ("name", "old_text", "new_text"),
    [
        ("exercise.py", "import numpy", "import  numpy"),
        ("basics.ipynb", "It assumes.", "It presumes."),
        ("timestamp.txt", "10-28", "10-30"),
    ],
)
def test_work_that_changed_before_the_upgrade_is_not_taken_as_graded(old, name, old_text, new_text):
    file = old / "submitted/101/gp-basics" / name
    file.write_text(file.read_text().replace(old_text, new_text))
    assert grades(old)["101"] == "not graded"


def test_marks_whose_records_were_lost_need_confirming(old, gplab):
    shutil.rmtree(old / "autograded")
    gplab("grade", old)
    assert grades(old)["101"] == "awaiting marks"


def test_a_later_version_keeps_the_grades_of_this_one(course, gplab, monkeypatch):
    hand_in(course, "ada", NO_NOISE, answered(course, "Because."))
    gplab("grade", course)
    mark(course, "ada", "narrow-band", 4)
    before = grades(course)
    monkeypatch.setattr(GradingSettings, "version", "later")
    hand_in(course, "bo", RIGHT)
    said = unwrapped(gplab("feedback", course))
    assert "graded 1, up to date 1" in said and "1 of the grades came from an earlier" in said
    assert grades(course) == before | {"bo": 100}
    assert "moved" not in gplab("grade", course, "--force")
    assert grades(course) == before | {"bo": 100}
