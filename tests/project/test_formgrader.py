"""nbgrader's formgrader on a gplab course: a real Jupyter server, driven by a real browser."""

import shutil
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from browsing import (
    PLANTED_ANSWER,
    PLANTED_ID,
    assert_inert,
    formgrader,
    hand_in_markup,
    needs_browser,
)
from grader.cli import main
from support import (
    TASKS,
    answered,
    gradebook,
    hand_in,
    needs_confinement,
    with_mistake,
)

pytestmark = [needs_browser, needs_confinement]
NO_NOISE = with_mistake("gp_predict_mean", "noise-left-out")


@pytest.fixture(scope="module")
def root(released, tmp_path_factory):
    root = shutil.copytree(released, tmp_path_factory.mktemp("formgrader") / "course")
    with (root / "nbgrader_config.py").open("a") as config:
        config.write(f"c.Exchange.root = {str(tmp_path_factory.mktemp('exchange'))!r}\n")
    hand_in(root, "by-command", NO_NOISE, answered(root, "An answer."))
    hand_in_markup(root)
    assert main(["grade", str(root)]) == 0
    hand_in(root, "by-button", NO_NOISE, answered(root, "An answer."))
    hand_in(root, "no-notebook", NO_NOISE)
    return root


@pytest.fixture(scope="module")
def visit(root):
    with formgrader(root) as open_page:
        yield open_page


def sheet(root, student):
    """The address of a student's page, and the automatic points by cell."""
    with gradebook(root) as book:
        found = book.find_submission_notebook("basics", "gp-basics", student)
        return f"submissions/{found.id}/", {grade.name: grade.auto_score for grade in found.grades}


def press(visit, button, student):
    page = visit("manage_submissions/gp-basics")
    page.locator("tr", has_text=student).locator(f".{button} a").click()
    dialogue = page.locator(".modal")
    dialogue.wait_for()
    assert dialogue.get_attribute("id") == "success-modal", dialogue.text_content()
    return page


@pytest.mark.parametrize("student", ["by-button", "no-notebook"])
def test_autograde_button_gives_the_points_of_gplab_grade(root, visit, student):
    press(visit, "autograde", student)
    (address, points), (_, wanted) = sheet(root, student), sheet(root, "by-command")
    assert 0 < points["gp_predict_mean"] < 25
    assert [points[task] for task in TASKS] == [wanted[task] for task in TASKS]
    expect(visit(address).locator("input#gp_predict_mean")).to_have_attribute(
        "placeholder", f"{points['gp_predict_mean']:g}"
    )


def test_highlighted_code_stands_beside_each_result(root, visit):
    page = visit(sheet(root, "by-command")[0])
    for task in TASKS:
        cell = page.locator(".code_cell", has=page.locator(f"input#{task}"))
        result, code = cell.locator(".criteria"), cell.locator("pre.code")
        assert code.inner_text().startswith(f"def {task}(")
        assert (
            result.bounding_box()["x"] + result.bounding_box()["width"] < code.bounding_box()["x"]
        )
        colours = {
            part.evaluate("part => getComputedStyle(part).color")
            for part in (code, code.locator(".keyword").first, code.locator(".function").first)
        }
        assert len(colours) == 3
    expect(page.get_by_text("Where does noise_var enter?")).to_be_visible()


def test_typed_mark_and_comments_reach_gradebook_and_feedback(root, visit, gplab):
    address, points = sheet(root, "by-command")
    question = next(name for name, score in points.items() if score is None)
    page = visit(address)
    typed = {question: "3.5", f"{question}-comment": "Say why.", "notes-comment": "Good work."}
    for box, text in typed.items():
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.locator(f"#{box}").fill(text)
            page.locator(f"#{box}").blur()
    with gradebook(root) as book:
        assert book.find_grade(question, "basics", "gp-basics", "by-command").manual_score == 3.5
    gplab("feedback", root)
    page = visit(root / "feedback/by-command/gp-basics/basics.html")
    total = sum(points[task] for task in TASKS) + 3.5
    expect(page.locator("#score")).to_have_text(f"{total:g} of 110")
    expect(page.locator("#question-1")).to_contain_text("Say why.")
    expect(page.get_by_text("Good work.")).to_be_visible()


def test_markup_stays_text_in_the_lists(visit):
    assert_inert(press(visit, "autograde", "onerror"), "id", "first", "last", "file")
    assert_inert(visit("gradebook/gp-basics/basics"), "first", "last")
    assert_inert(visit("manage_students"), "id", "first", "last")


@pytest.mark.parametrize("below", ["", "/gp-basics"])
def test_markup_stays_text_on_a_students_own_pages(visit, below):
    page = visit(f"manage_students/{quote(PLANTED_ID)}{below}")
    assert_inert(page)
    expect(page.locator("#main-table")).to_contain_text("/ 110")


def test_markup_stays_text_on_the_marking_page(root, visit):
    page = visit(sheet(root, PLANTED_ID)[0])
    assert_inert(page, "first", "last", "code", "printed", "exception", "answer", "note", "file")
    assert_inert(page, "elsewhere")
    assert page.locator("pre.answer:not(.other-text)").first.text_content() == PLANTED_ANSWER


def test_the_feedback_button_gives_a_page_that_is_inert_and_omits_notes_for_the_marker(root, visit):
    press(visit, "generate-feedback", "onerror")
    page = visit(root / "feedback" / PLANTED_ID / "gp-basics/basics.html")
    assert_inert(page, "code", "printed", "exception", "answer", "note")
    expect(page.locator(".criteria").first).to_be_visible()
    assert "For the marker" not in page.content()


def test_markup_stays_text_in_feedback_and_report(root, visit, gplab):
    gplab("feedback", root)
    gplab("report", root)
    page = visit(root / "feedback" / PLANTED_ID / "gp-basics/basics.html")
    assert_inert(page, "id", "first", "last", "code", "printed", "exception", "answer", "note")
    assert page.locator(".answer").first.text_content() == PLANTED_ANSWER
    assert_inert(visit(root / "report.html"), "id", "first", "last", "file")


def test_feedback_and_report_fit_a_phone(root, visit, gplab):
    gplab("feedback", root)
    gplab("report", root)
    for file in (root / "report.html", *root.glob("feedback/*/gp-basics/basics.html")):
        page = visit(file)
        size = page.viewport_size
        page.set_viewport_size({"width": 360, "height": 700})
        width = page.evaluate("document.documentElement.scrollWidth")
        page.set_viewport_size(size)
        assert width <= 360, file
