"""Times are read in one way, and a penalty that cannot be known makes the grade wait."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from grader.scoring import settings
from grader.scoring.times import Extension, read_time
from support import configure, gradebook, grades, hand_in, needs_confinement, unwrapped

pytestmark = needs_confinement
PARIS = ZoneInfo("Europe/Paris")
DUE = 'timezone = "Europe/Paris"  # ours\n[deadline]\nbasics = 2027-03-01 17:00:00\n'
POLICY = DUE + "[late]\npercent_per_day = 10\n"


def due_date(course, moment=False):
    with gradebook(course) as book:
        if moment is not False:
            book.update_or_create_assignment("gp-basics", duedate=moment)
        return book.find_assignment("gp-basics").duedate


def test_timestamps_are_read_rightly_or_the_grade_waits(course, gplab):
    wanted = {
        "2027-03-01 16:59:00 +01:00": 100,
        "2027-03-01 16:59:00 +0100": 100,
        "2027-03-01 11:01:00 -0500": 90,
        "2027-03-01 16:59:00": 100,
        "\ufeff2027-03-01 17:01:00 CET\r\n": 90,
        "2027-03-01 16:00:00.000001 UTC": 90,
        "2027-03-01 11:30:00 EDT": "awaiting marks",
        "05/03/2027 12:00": "awaiting marks",
        "2027-03-01": "awaiting marks",
    }
    configure(course, POLICY)
    for number, text in enumerate(wanted):
        hand_in(course, f"s{number}", timestamp=text)
    assert "'05/03/2027 12:00' is not one clear" in unwrapped(gplab("grade", course))
    assert list(grades(course).values()) == list(wanted.values())
    configure(course, DUE)
    assert set(grades(course).values()) == {100}
    configure(course, POLICY.replace("Europe/Paris", "UTC"))
    assert [grades(course)[student] for student in ("s2", "s3")] == [100, "not graded"]


def test_the_name_of_the_courses_zone_settles_a_repeated_hour():
    assert read_time("2027-10-31 02:30 CEST", PARIS) == datetime(2027, 10, 31, 0, 30)
    assert read_time("2027-10-31 02:30 CET", PARIS) == datetime(2027, 10, 31, 1, 30)


@pytest.mark.parametrize(
    ("length", "deadline", "hours"),
    [("1 week", (10, 28), 169), ("7 days", (3, 25), 167), ("168 hours", (10, 28), 168)],
)
def test_days_follow_the_calendar_and_hours_the_clock(length, deadline, hours):
    assert Extension.read(length).after(datetime(2027, *deadline, 15), PARIS) == timedelta(
        hours=hours
    )


def test_an_extension_across_the_autumn_change_ends_at_the_same_time_of_day(course, gplab):
    extensions = '[extensions.basics]\nada = "1 week"\nbo = "1 week"\n'
    configure(course, POLICY.replace("03-01", "10-28") + extensions)
    hand_in(course, "ada", timestamp="2027-11-04 16:59")
    hand_in(course, "bo", timestamp="2027-11-04 17:01")
    gplab("grade", course)
    assert grades(course) == {"ada": 100, "bo": 90}


def test_a_late_flag_without_a_time_waits_only_if_lateness_costs(course, gplab, tmp_path):
    (download := tmp_path / "download").mkdir()
    (download / "ada_LATE_1_5_exercise.py").write_text("")
    gplab("collect", course, download)
    gplab("grade", course)
    assert grades(course) == {"1": 0}
    configure(course, POLICY)
    assert grades(course) == {"1": "awaiting marks"}
    (times := tmp_path / "times.csv").write_text("id,time\n1,2027-03-02 12:00\n")
    gplab("collect", course, download, "--times", times)
    gplab("grade", course)
    assert grades(course) == {"1": 0}


def test_the_deadline_follows_whichever_place_was_edited_last(course, gplab):
    configure(course, POLICY)
    gplab("release", course)
    assert due_date(course) == datetime(2027, 3, 1, 16)
    hand_in(course, "ada", timestamp="2027-03-02 12:00")
    gplab("grade", course)
    assert grades(course) == {"ada": 90}
    later = due_date(course, "2027-03-03 16:00:00 UTC")
    assert grades(course) == {"ada": 100}
    assert "was changed in nbgrader" in gplab("grade", course)
    assert due_date(course) == later == settings.load(course).deadline["basics"]
    assert "# ours" in (course / "gplab.toml").read_text()
    assert "nbgrader" not in gplab("grade", course)

    due_date(course, "2027-03-04 16:00:00 UTC")
    configure(course, POLICY)
    assert "replaces the due date in nbgrader" in unwrapped(gplab("grade", course))
    assert grades(course) == {"ada": 90}
    due_date(course, None)
    gplab("grade", course)
    assert (grades(course), settings.load(course).deadline) == ({"ada": 100}, {})
