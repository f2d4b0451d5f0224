"""A mark belongs to the work and the maximum that it was given for, and none is ever lost."""

import shutil

import pytest

from support import (
    NO_NOISE,
    RIGHT,
    STUBS,
    answered,
    configure,
    gradebook,
    grades,
    hand_in,
    mark,
    needs_confinement,
    snapshot,
    unwrapped,
)

pytestmark = needs_confinement
WAITS = {"ada": "awaiting marks"}


@pytest.fixture
def marked(course, gplab):
    hand_in(course, "ada", RIGHT, answered(course, "Because."))
    gplab("grade", course)
    mark(course, "ada", "narrow-band", 5)
    assert grades(course) == {"ada": 105}
    return course


@pytest.mark.parametrize("command", ["grade", "release"])
def test_another_maximum_puts_a_mark_in_doubt(command, marked, gplab):
    configure(marked, "written_points = 10")
    assert grades(marked) == {"ada": "not graded"}
    gplab(command, marked)
    assert grades(marked) == WAITS
    assert '"points": 10' in (marked / "autograded/ada/gp-basics/basics.ipynb").read_text()
    configure(marked, "written_points = 5")
    gplab(command, marked)
    assert grades(marked) == {"ada": 105}
    configure(marked, "written_points = 10")
    gplab(command, marked)
    mark(marked, "ada", "narrow-band", 10)
    gplab("grade", marked)
    assert grades(marked) == {"ada": 110}


def test_a_mark_outlives_changes_to_other_work(marked, gplab):
    hand_in(marked, "ada", NO_NOISE.replace("0 * np", "1 * np"))
    gplab("grade", marked)
    assert 5 < grades(marked)["ada"] < 105


@pytest.mark.parametrize("change", [{"score": 20}, {"score": None, "extra_credit": 3}])
def test_an_override_does_not_pass_to_other_code_with_the_same_score(change, course, gplab):
    hand_in(course, "ada", STUBS + "def gp_predict_mean(*args): return 1")
    gplab("grade", course)
    mark(course, "ada", "gp_predict_mean", **change)
    hand_in(course, "ada", STUBS + "def gp_predict_mean(*args): return 2")
    assert "mark for gp_predict_mean was given for an earlier" in unwrapped(gplab("grade", course))
    assert grades(course) == WAITS


@pytest.mark.parametrize(("answer", "grade"), [("Because.", {"ada": 105}), ("Other.", WAITS)])
def test_deleting_the_autograded_folder_changes_nothing_about_that(answer, grade, marked, gplab):
    shutil.rmtree(marked / "autograded")
    hand_in(marked, "ada", RIGHT, answered(marked, answer))
    gplab("grade", marked)
    assert grades(marked) == grade
    assert (marked / "autograded/ada/gp-basics/basics.ipynb").exists()


def test_a_regrade_keeps_a_markers_own_files(marked, gplab):
    gplab("feedback", marked)
    own = [marked / step / "ada/gp-basics/annotated.pdf" for step in ("feedback", "autograded")]
    for file in own:
        file.write_text("mine")
    hand_in(marked, "ada", NO_NOISE)
    gplab("grade", marked)
    assert list(own[0].parent.iterdir()) == [own[0]] and own[1].exists()


def test_reading_changes_nothing_and_no_score_exceeds_its_maximum(marked, gplab, tmp_path):
    configure(marked, "points.basics = 50\ndeadline.basics = 2027-03-01 17:00:00Z")
    before = snapshot(marked)
    gplab("report", marked, "-o", tmp_path / "report.html")
    assert grades(marked) == {"ada": "not graded"}
    assert snapshot(marked) == before
    gplab("release", marked)
    with gradebook(marked) as book:
        submission = book.find_submission("gp-basics", "ada")
        assert (submission.score, submission.max_score) == (55, 60)


@pytest.mark.parametrize("remade", [False, True], ids=["missing", "remade by nbgrader"])
def test_a_lost_gradebook_stops_every_command(remade, marked, gplab):
    (marked / "gradebook.db").unlink()
    if remade:
        (marked / "gradebook.db").touch()
    for command in ("export", "report", "feedback", "release", "grade"):
        assert "marks and comments are gone" in gplab(command, marked, status=2)
    assert (marked / "gradebook.db").exists() == remade
    assert "manual marks are gone" in gplab("grade", marked, "--force")
    assert grades(marked) == WAITS


def test_a_second_version_of_the_code_holds_the_grade_until_one_is_moved(marked, gplab):
    folder = hand_in(marked, "ada", NO_NOISE)
    (folder / "final.py").write_text(RIGHT)
    assert "could be the answer: exercise.py, final.py" in unwrapped(gplab("grade", marked))
    assert grades(marked) == {"ada": "not graded"}
    (folder / "final.py").replace(folder / "exercise.py")
    gplab("grade", marked)
    assert grades(marked) == {"ada": 105}
