"""Each of nbgrader's commands gives what the gplab command gives, or refuses."""

import sys

import pytest

from support import (
    NO_NOISE,
    RIGHT,
    STUBS,
    answered,
    configure,
    exchange,
    gradebook,
    grades,
    hand_in,
    mark,
    needs_confinement,
    read_csv,
    run,
    snapshot,
    use_exchange,
)

pytestmark = needs_confinement
DUE = "deadline.basics = 2027-03-01 17:00:00Z\n"
LATE = "2027-03-01 18:00:00 UTC"
PLUGINS = """\
from nbgrader.plugins import BasePlugin, ExportPlugin

class SevenOff(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return 7

class Penalties(ExportPlugin):
    def export(self, gradebook):
        print(gradebook.find_submission("gp-basics", "ada").late_submission_penalty)
"""


def nbgrader(course, *args, status=0):
    done = run("nbgrader", *args, cwd=course, status=status)
    assert "Traceback" not in done.stderr
    return done.stdout + done.stderr


def add_config(course, line):
    with (course / "nbgrader_config.py").open("a") as config:
        config.write(line + "\n")


def test_generate_and_release_hand_out_no_solution(course, tmp_path):
    use_exchange(course, tmp_path)
    (course / "source/gp-basics/exercise.py").write_text(RIGHT)
    for command in ("generate_assignment", "release_assignment"):
        assert "holds answers" in nbgrader(course, command, "gp-basics", "--force", status=1)
    (course / "source/gp-basics/exercise.py").write_text(STUBS)
    (course / "release/gp-basics/exercise.py").write_text(RIGHT)
    nbgrader(course, "release_assignment", "gp-basics")
    assert (
        snapshot(tmp_path / "exchange/course/outbound/gp-basics")["exercise.py"] == STUBS.encode()
    )


def test_generate_keeps_the_points_of_the_settings(course, gplab):
    hand_in(course, "ada")
    configure(course, "points.basics = 50")
    gplab("grade", course)
    nbgrader(course, "generate_assignment", "*", "--force")
    with gradebook(course) as book:
        submission = book.find_submission("gp-basics", "ada")
        assert (submission.score, submission.max_score) == (50, 60)


def test_feedback_and_export_have_the_penalty_for_the_latest_marks(course, gplab):
    configure(course, DUE + "late.percent_per_day = 10")
    (hand_in(course, "ada", RIGHT, answered(course, "So.", "So."), LATE) / "a.pdf").write_text("%")
    hand_in(course, "waiting", RIGHT, answered(course, "So."))
    gplab("grade", course)
    for question in ("narrow-band", "which-variance"):
        mark(course, "ada", question, 5)
    with gradebook(course) as book:
        book.add_student("absent", last_name="=1+1, Jr")
    (course / "plugins.py").write_text(PLUGINS)
    before = (course / "gradebook.db").read_bytes()
    nbgrader(course, "export")
    rows = read_csv(course / "grades.csv", "student_id")
    assert {s: row["score"] for s, row in rows.items()} == {
        "ada": "99.0",
        "waiting": "",
        "absent": "",
    }
    assert rows["absent"]["last_name"] == "'=1+1, Jr"
    own = ("export", "--exporter=plugins.Penalties")
    assert "waiting in gp-basics is not final" in nbgrader(course, *own, status=1)
    assert nbgrader(course, *own, "--student=ada").startswith("11.0")
    assert (course / "gradebook.db").read_bytes() == before

    nbgrader(course, "generate_feedback", "gp-basics")
    theirs = snapshot(course / "feedback")
    gplab("feedback", course)
    assert theirs == snapshot(course / "feedback")
    assert set(theirs) == {f"{student}/gp-basics/basics.html" for student in ("ada", "waiting")}
    page = theirs["ada/gp-basics/basics.html"]
    assert b"99 <small>of 110" in page and b"a.pdf" not in page


@pytest.mark.parametrize(
    ("line", "score"),
    [
        ('c.LateSubmissionPlugin.penalty_method = "zero"', 0),
        ('c.AssignLatePenalties.plugin_class = "plugins.SevenOff"', 93),
    ],
)
def test_nbgraders_own_late_policies_hold_on_both_routes(line, score, course, gplab, monkeypatch):
    monkeypatch.delitem(sys.modules, "plugins", raising=False)
    (course / "plugins.py").write_text(PLUGINS)
    configure(course, DUE)
    add_config(course, line)
    hand_in(course, "ada", timestamp=LATE)
    for grade in (
        lambda: nbgrader(course, "autograde", "gp-basics"),
        lambda: gplab("grade", course),
    ):
        grade()
        with gradebook(course) as book:
            assert book.find_submission("gp-basics", "ada").late_submission_penalty == 100 - score
        assert grades(course) == {"ada": score}


def test_a_late_plugin_that_does_not_load_is_named(course, gplab):
    add_config(course, 'c.AssignLatePenalties.plugin_class = "nowhere.Plugin"')
    configure(course, DUE)
    hand_in(course, "ada", timestamp=LATE)
    assert "late plugin in nbgrader_config.py does not load" in gplab("grade", course, status=2)


def test_release_feedback_names_work_that_did_not_come_through_the_exchange(course, tmp_path):
    use_exchange(course, tmp_path)
    hand_in(course, "ada", RIGHT, answered(course))
    assert "Return another way" in nbgrader(course, "release_feedback", "gp-basics")


def test_the_exchange_collects_by_the_same_rules_and_deletes_nothing(course, gplab, tmp_path):
    def submit_and_collect(**files):
        for name, text in files.items():
            (tmp_path / f"home/gp-basics/{name}.py").write_text(text)
        exchange(course, "Submit")
        exchange(course, "Collect", update=True)
        (folder,) = course.glob("submitted/*/gp-basics")
        return (folder / "timestamp.txt").read_text()

    use_exchange(course, tmp_path)
    exchange(course, "ReleaseAssignment")
    exchange(course, "FetchAssignment")
    first = submit_and_collect(exercise=NO_NOISE)
    assert submit_and_collect() == first
    assert submit_and_collect(final=RIGHT) > first
    assert [p.read_text() for p in course.glob("saved/*/earlier/*/1/timestamp.txt")] == [first]
    gplab("grade", course)
    assert list(grades(course).values()) == ["not graded"]


def test_a_link_in_the_exchange_is_not_followed(course, gplab, tmp_path):
    use_exchange(course, tmp_path)
    exchange(course, "ReleaseAssignment")
    (sent := tmp_path / "exchange/course/inbound/ada+gp-basics+2027-03-01 12:00:00 UTC+x").mkdir()
    (tmp_path / "answers.py").write_text(RIGHT)
    (sent / "exercise.py").symlink_to(tmp_path / "answers.py")
    exchange(course, "Collect")
    assert "ada      0/100" in gplab("grade", course)


def test_another_series_of_nbgrader_is_refused(course):
    config = course / "nbgrader_config.py"
    config.write_text('import nbgrader\nnbgrader.__version__ = "0.10.0"\n' + config.read_text())
    assert "but this is 0.10.0" in nbgrader(course, "autograde", "gp-basics", status=1)
