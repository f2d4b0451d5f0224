"""The class report. test_formgrader.py opens it in a browser."""

import html
import re
import shutil

import pytest

from grader.cli import main
from grader.course.core.course import Course
from grader.course.core.grades import read_grades
from grader.course.report import overview
from support import (
    NO_NOISE,
    RIGHT,
    STUBS,
    UNITS,
    answered,
    configure,
    gradebook,
    hand_in,
    needs_confinement,
    with_mistake,
)

pytestmark = needs_confinement
LATE_POLICY = "deadline.basics = 2027-03-01 17:00:00Z\nlate.percent_per_day = 25\n"


@pytest.fixture(scope="module")
def week(released, tmp_path_factory):
    """A student in each state. Read it only."""
    root = shutil.copytree(released, tmp_path_factory.mktemp("report") / "course")
    configure(root, LATE_POLICY)
    hand_in(root, "late", RIGHT, timestamp="2027-03-01 19:00:00 UTC")
    hand_in(root, "waiting", RIGHT, answered(root, "An answer."))
    hand_in(root, "no-half", with_mistake("rbf_kernel_manual", "half-missing"))
    hand_in(root, "no-noise-1", NO_NOISE)
    hand_in(root, "no-noise-2", NO_NOISE)
    hand_in(root, "stubs", STUBS)
    assert main(["grade", str(root)]) == 0
    hand_in(root, "ungraded", RIGHT)
    with gradebook(root) as book:
        book.add_student("absent")
    return root


@pytest.fixture(scope="module")
def figures(week):
    course = Course.open(week)
    return overview.Overview(read_grades(course, course.unit("basics")))


def words(file):
    body = file.read_text(encoding="utf-8").partition("</style>")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", body)).split())


def test_each_concern_lists_its_students(figures):
    listed = {title: [s.student for s, _ in rows] for title, rows in figures.concerns.items()}
    assert listed == {
        overview.REVIEW: ["stubs"],
        overview.NOT_GRADED: ["ungraded"],
        overview.LOW: ["stubs"],
        overview.LATE: ["late"],
        overview.WAITING: ["waiting"],
        overview.MISSING: ["absent"],
    }


def test_distribution_counts_only_the_graded_and_after_penalties(figures):
    bins = figures.histogram()
    assert sum(each.students for each in bins) == 6
    assert bins[0] == overview.Bin(1, 0)  # the stubs; missing work is not a zero
    assert bins[9] == overview.Bin(1, 1)  # the late student's 100 became 75


def test_page_gives_rates_mistakes_and_reasons(week, gplab, tmp_path):
    output = gplab("report", week, "-o", tmp_path / "class.html")
    assert "noise-left-out in gp_predict_mean: 2 students" in output
    text = words(tmp_path / "class.html")
    assert "6 of 8 scored" in text and "2 of 6 passed every task" in text
    assert "gp_predict_mean 50% (3 of 6)" in text and "sample_gp_prior 83% (5 of 6)" in text
    assert "2 who no-noise-1 , no-noise-2 noise-left-out in gp_predict_mean Your numbers" in text
    assert text.index("noise-left-out in") < text.index("half-missing in")
    assert "late By 2 hours; 25 points off." in text and "ungraded Run gplab grade." in text
    assert "narrow-band 5 1 0" in text
    source = (tmp_path / "class.html").read_text(encoding="utf-8")
    assert "default-src 'none'" in source
    assert not re.search(r"<script|<link|<img|\bsrc=|href=\"[^#]|url\(", source)


def test_no_students_then_one_in_a_unit_worth_nothing(course, gplab):
    assert "no students yet" in gplab("report", course)
    assert "Nothing has been graded yet" in words(course / "report.html")
    configure(course, "written_questions = false\npoints.basics = 0\n")
    hand_in(course, "only", RIGHT)
    gplab("grade", course)
    gplab("report", course)
    text = words(course / "report.html")
    assert "1 of 1 scored" in text and "Nobody needs attention" in text
    assert "Written answers" not in text


def test_several_units_show_who_is_behind_in_more_than_one(week, gplab, tmp_path):
    course, second = shutil.copytree(week, tmp_path / "course"), list(UNITS.values())[1]
    gplab("release", course, "--unit", second.name)
    gplab("report", course)
    assert "Behind in more than one" not in words(course / "report.html")  # nobody has begun it
    (course / "submitted/stubs" / second.assignment).mkdir()
    gplab("grade", course, "--unit", second.name)
    gplab("report", course)
    behind = words(course / "report.html").partition("Behind in more than one unit")[2]
    assert behind.startswith(f" 2 stubs basics: under half of the code's points; {second.name}:")
    assert f"absent basics: not submitted; {second.name}: not submitted" in behind


@pytest.mark.parametrize("name", ["gradebook.db", "."])
def test_report_replaces_only_a_web_page(course, gplab, name):
    before = (course / "gradebook.db").read_bytes()
    assert "is not a web page" in gplab("report", course, "-o", course / name, status=2)
    assert (course / "gradebook.db").read_bytes() == before
