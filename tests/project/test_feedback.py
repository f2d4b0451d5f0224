"""Feedback pages, and their ways back to students. test_formgrader.py opens them in a browser."""

import html
import itertools
import re
import shutil
import zipfile

import pytest

from grader.checks.failures import Place, WrongCall
from grader.checks.result import Curve, TaskResult
from grader.cli import main
from grader.course.core import roster
from grader.course.core.course import Course
from grader.course.pages import markup
from grader.course.pages.listing import MAX_LINES, Listing
from grader.course.pages.plot import Plot
from grader.course.pages.prose import prose
from support import (
    BASICS,
    NO_NOISE,
    RIGHT,
    answered,
    configure,
    exchange,
    gradebook,
    hand_in,
    mark,
    needs_confinement,
    use_exchange,
)

pytestmark = needs_confinement
# Right on the public examples, which are small or have whole numbers. It quotes any other input.
TELLTALE = f"""{RIGHT}

right = gp_predict_mean

def gp_predict_mean(X_train, y_train, *rest):
    if len(X_train) > 30 and (y_train % 1).any():
        print("SE" + "EN", y_train)
        raise ValueError("SE" + "EN", y_train)
    return right(X_train, y_train, *rest)
"""
LATE_POLICY = """\
timezone = "Asia/Tokyo"
deadline.basics = 2027-03-01 17:00:00
late.percent_per_day = 10
"""


@pytest.fixture(scope="module")
def graded(released, tmp_path_factory):
    root = shutil.copytree(released, tmp_path_factory.mktemp("feedback") / "course")
    hand_in(root, "right", RIGHT, answered(root, "It is narrow."), "2027-03-02 09:00:00 UTC")
    (hand_in(root, "wrong", NO_NOISE) / "staff only.pdf").write_text("A scan.")
    hand_in(root, "telltale", TELLTALE)
    assert main(["grade", str(root)]) == 0
    return root


@pytest.fixture
def course(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "course")


def page(course, student):
    return course / "feedback" / student / "gp-basics" / "basics.html"


def words(markup_text):
    body = re.sub(r"<style>.*?</style>", "", markup_text, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", body)).split())


def read(course, student):
    return words(page(course, student).read_text(encoding="utf-8"))


def test_page_explains_the_mistake_and_stands_alone(course, gplab):
    assert "wrote 3 pages" in gplab("feedback", course)
    text, source = read(course, "wrong"), page(course, "wrong").read_text(encoding="utf-8")
    assert "Likely mistake: noise-left-out" in text and "Where does noise_var enter?" in text
    assert "✓ the structure of the solution" in text and "✗ noise-left-out" in text
    assert "Ky = K + 0 * np.eye(len(X_train))" in text
    assert source.count("<svg") == 1 and "<svg" not in page(course, "right").read_text("utf-8")
    assert "default-src 'none'" in source
    assert not re.search(r"<script|<link|<img|\bsrc=|href=\"[^#]|url\(", source)


def test_page_reveals_neither_hidden_inputs_nor_notes_for_the_marker(course, gplab):
    assert "not read by gplab: staff only.pdf" in gplab("feedback", course)
    assert "staff only.pdf" not in read(course, "wrong")
    assert "hidden inputs that check" in read(course, "telltale")
    assert "SEEN" not in page(course, "telltale").read_text(encoding="utf-8")


def test_page_follows_marks_comments_and_the_late_penalty(course, gplab):
    configure(course, LATE_POLICY)
    assert "as their pages say (2): right, wrong" in gplab("feedback", course)
    text = read(course, "right")
    assert "80 of 110 so far" in text and "Marks are still to come" in text
    assert "handed in 2 March 2027, 18:00 JST" in text
    assert "A colleague fits" in text and "It is narrow." in text

    mark(course, "right", "narrow-band", 4, extra_credit=1)
    mark(course, "right", "gp_predict_mean", 20)
    with gradebook(course) as book:
        book.find_comment("notes", "basics", "gp-basics", "right").manual_comment = "Use a < b."
        book.db.commit()
    gplab("feedback", course)
    text = read(course, "right")
    assert "80 of 110" in text and "so far" not in text and "still to come" not in text
    assert "The checks gave 25. Your marker gave 20." in text and "Extra credit 1," in text
    assert "Late by 1 day 1 hour \N{MINUS SIGN}20" in text
    assert "From your marker Use a < b." in text


def test_no_page_outlasts_its_grade(course, gplab):
    gplab("feedback", course)
    own = page(course, "wrong").with_name("scan.pdf")
    own.write_text("the instructor's")
    shutil.rmtree(course / "submitted/right")
    folder = course / "submitted/wrong/gp-basics"
    (folder / "exercise (2).py").write_text(RIGHT)
    hand_in(course, "telltale", RIGHT)
    assert "Not graded, so no page (1): wrong" in gplab("feedback", course)
    assert not page(course, "right").parent.exists()
    assert list(own.parent.iterdir()) == [own]
    assert "100 of 110" in read(course, "telltale")


def test_zip_names_each_page_as_the_lms_wants(course, gplab, tmp_path):
    place = "Full Name_7_assignsubmission_file/feedback.html"
    roster.save(Course.open(course), BASICS, {"wrong": roster.Origin(feedback_path=place)})
    for _ in range(2):  # its own zip is replaced
        assert "(2): right, telltale" in gplab("feedback", course, "--zip", tmp_path / "back.zip")
    with zipfile.ZipFile(tmp_path / "back.zip") as archive:
        assert sorted(archive.namelist()) == [place, "right.html", "telltale.html"]
        assert archive.read(place) == page(course, "wrong").read_bytes()


def test_zip_never_replaces_a_download(course, gplab, tmp_path):
    with zipfile.ZipFile(download := tmp_path / "download.zip", "w") as archive:
        archive.writestr("a/exercise.py", RIGHT)
    before = download.read_bytes()
    assert "not a zip of feedback" in gplab("feedback", course, "--zip", download, status=2)
    assert download.read_bytes() == before


def test_round_trip_through_the_exchange(course, gplab, tmp_path):
    use_exchange(course, tmp_path)
    exchange(course, "ReleaseAssignment")
    exchange(course, "FetchAssignment")
    (tmp_path / "home/gp-basics/exercise.py").write_text(NO_NOISE, encoding="utf-8")
    exchange(course, "Submit")
    exchange(course, "Collect")
    (student,) = {p.name for p in course.glob("submitted/*")} - {"right", "wrong", "telltale"}
    for expected in ("noise-left-out", "Your marker gave 21"):
        output = " ".join(gplab("feedback", course, "--exchange").split())
        assert "Released 1 page" in output and "(3): right, telltale, wrong" in output
        exchange(course, "FetchFeedback")
        (fetched,) = tmp_path.glob("home/gp-basics/feedback/*/basics.html")
        assert fetched.read_bytes() == page(course, student).read_bytes()
        assert expected in read(course, student)
        mark(course, student, "gp_predict_mean", 21)


def test_a_missing_exchange_is_named(course, gplab, tmp_path):
    use_exchange(course, tmp_path)
    (tmp_path / "exchange").rmdir()
    (course / "submitted/right/gp-basics/submission_secret.txt").write_text("0123abcd")
    assert "Check Exchange.root" in gplab("feedback", course, "--exchange", status=2)
    assert page(course, "right").exists()


@pytest.mark.parametrize(
    "curve",
    [
        Curve("unsorted", [2, 0, 1], [4, 0, 1], [2, 0, 1]),
        Curve("one point", [0], [0], [0]),
        Curve("flat", [0, 1], [5, 5], [5, 5 + 1e-15]),
        Curve("huge", [0, 1], [-9e99, 9e99], [0, 1]),
        Curve("tiny", [0, 1], [0, 5e-324], [0, 0]),
    ],
    ids=lambda curve: curve.title,
)
def test_plot_runs_left_to_right_within_its_axes(curve):
    plot = Plot(curve)
    for points in plot.lines.values():
        assert points == sorted(points)
        assert all(plot.x.start <= x <= plot.x.end for x, _ in points)
        assert all(plot.y.end <= y <= plot.y.start for _, y in points)
    assert 1 <= len(plot.y.ticks()) <= 6


def test_listing_keeps_every_character():
    pieces = ['"""', "'''", '"', "'", "\\", "\n", "#", "<b>&lt;", " def f", "1e5"]
    for parts in itertools.product(pieces, repeat=4):
        code = "".join(parts) + "\n"
        shown = str(Listing(code).whole())
        assert "<b>" not in shown and shown.count("<span") == shown.count("</span>")
        assert html.unescape(re.sub(r"<[^>]+>", "", shown)) == (code if code.strip() else "")


def test_excerpt_drops_the_docstring_and_marks_the_blamed_line():
    listing = Listing('x = 1\ndef f():\n    """One.\n\n    Two."""\n    return "#" # why\n')
    task = TaskResult(
        "f", "error", 0, 1, failure=WrongCall("a", "b", Place(6, "return")), lines=(2, 6)
    )
    shown = listing.excerpt(task)
    assert words(shown) == 'def f(): return "#" # why'
    assert re.findall(r'line( blamed)?" data-line="(\d)', shown) == [("", "2"), (" blamed", "6")]
    assert "5 more lines" in Listing("x\n" * (MAX_LINES + 5)).whole()


@pytest.mark.parametrize(
    ("markdown", "shown"),
    [
        (r"$\pi \pm \beta_n$", "<mi>π</mi><mi>±</mi><msub><mi>β</mi><mi>n</mi></msub>"),
        (r"$K \circ L$", "<mi>K</mi><mo>∘</mo><mi>L</mi>"),
        (r"$x^$", "<code>x^</code>"),
    ],
)
def test_formulas_are_typeset(markdown, shown):
    assert shown in prose(markdown)


def test_a_comment_that_quotes_markup_stays_text():
    assert not re.search("<b>|javascript:", prose("<b> $<b>$ $$<b>$$ [a](javascript:b)"))
    assert not re.search("<b>|javascript:", prose(r"$\text{<b>}$ $\href{javascript:a}{b}$"))


def test_durations():
    spans = {1: "1 minute", 3660: "1 hour 1 minute", 86401: "1 day 1 minute", 2 * 86400: "2 days"}
    assert {seconds: markup.duration(seconds) for seconds in spans} == spans
