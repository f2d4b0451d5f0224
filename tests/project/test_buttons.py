"""Every button of the formgrader, pressed in a real browser for a late student with marks."""

from playwright.sync_api import expect

from browsing import formgrader, needs_browser
from support import (
    RIGHT,
    STUBS,
    answered,
    configure,
    exchange,
    exported,
    gradebook,
    hand_in,
    needs_confinement,
    read_csv,
    run,
    use_exchange,
)

pytestmark = [needs_browser, needs_confinement]
SETTINGS = """\
points.basics = 50
deadline.basics = 2020-03-01 17:00:00Z
late.percent_per_day = 10
"""


def test_the_page_and_both_exports_agree_after_every_button(course, gplab, tmp_path):
    def press(place, button, row, outcome="success-modal"):
        page = visit(place)
        with page.expect_response(lambda response: response.request.method == "POST") as reply:
            page.locator("tr", has_text=row).locator(f".{button} a").click()
        assert reply.value.json()["success"] == (outcome == "success-modal"), reply.value.json()
        return reply.value.json().get("log", "")

    def saving(page):
        return page.expect_response(lambda response: response.request.method in ("PUT", "POST"))

    def assert_agree(score):
        assert float(exported(course)[student]["score"]) == score
        run("nbgrader", "export", cwd=course)
        theirs = read_csv(course / "grades.csv", "student_id")[student]
        assert (float(theirs["score"]), float(theirs["max_score"])) == (score, 60)
        page = visit(course / "feedback" / student / "gp-basics/basics.html")
        expect(page.locator("#score")).to_have_text(f"{score:g} of 60")

    use_exchange(course, tmp_path)
    configure(course, SETTINGS)
    hand_in(course, "by-hand", timestamp="sometime")
    assignments, submissions = "manage_assignments", "manage_submissions/gp-basics"
    with formgrader(course) as visit:
        (course / "source/gp-basics/exercise.py").write_text(RIGHT)
        for button in ("assign", "release"):
            assert "holds answers" in press(assignments, button, "gp-basics", "error-modal")
        (course / "source/gp-basics/exercise.py").write_text(STUBS)
        for button in ("assign", "release", "release", "release"):  # the second takes it back
            press(assignments, button, "gp-basics")

        exchange(course, "FetchAssignment")
        work = hand_in(tmp_path / "laptop", "me", RIGHT, answered(course, "So.", "So."))
        for file in work.iterdir():
            file.replace(tmp_path / "home/gp-basics" / file.name)
        exchange(course, "Submit")
        press(assignments, "collect", "gp-basics")
        (folder,) = set(course.glob("submitted/*")) - {course / "submitted/by-hand"}
        student = folder.name
        (folder / "gp-basics/timestamp.txt").write_text("2020-03-02 12:00:00 +01:00")
        press(submissions, "autograde", student)

        with gradebook(course) as book:
            sheet = book.find_submission_notebook("basics", "gp-basics", student).id
        page = visit(f"submissions/{sheet}/")
        for cell, button in (("narrow-band", "full"), ("which-variance", "no")):
            with saving(page):
                page.locator(".nbgrader_cell", has=page.locator(f"input#{cell}")).locator(
                    f".{button}-credit"
                ).click()
        with saving(page):
            page.locator("#which-variance_extra_credit").fill("1")
            page.locator("#which-variance_extra_credit").blur()
        press(submissions, "generate-feedback", student)
        assert_agree(50.4)

        for place, row, buttons in (
            (submissions, student, ["autograde", "generate-feedback", "release-feedback"]),
            (assignments, "gp-basics", ["assign", "collect", "generate-feedback"]),
        ):
            for button in buttons:
                press(place, button, row)
        assert "by-hand" in press(assignments, "release-feedback", "gp-basics")
        assert_agree(50.4)
        exchange(course, "FetchFeedback")
        (fetched,) = tmp_path.glob("home/gp-basics/feedback/*/basics.html")
        assert "50.4 <small>of 60" in fetched.read_text()

        page = visit(assignments)
        page.locator("tr", has_text="gp-basics").locator(".edit a").click()
        page.locator(".modal-duedate").fill("2020-03-05T17:00")
        with saving(page):
            page.locator("button.save").click()
        assert "changed in nbgrader" in press(assignments, "generate-feedback", "gp-basics")
        assert_agree(56)

        configure(course, SETTINGS + "written_points = 6\n")
        press(submissions, "autograde", student)
        assert exported(course)[student]["state"] == "awaiting marks"
        page = visit(f"submissions/{sheet}/")
        for _ in range(2):
            with saving(page):
                page.locator(".mark-graded:visible").first.click()
            page.wait_for_function("!jQuery.active")
        assert exported(course)[student]["score"] == "50.4"
