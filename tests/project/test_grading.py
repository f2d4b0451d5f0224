"""A class, graded into a real nbgrader gradebook by each route."""

import copy
import csv
import json
import shutil
from datetime import timedelta

import nbformat
import pytest
from nbgrader.utils import determine_grade, is_grade

from grader.course.core.course import Course
from grader.course.core.grades import read_grades
from grader.notebooks import grading, is_written
from support import (
    BASICS,
    NO_NOISE,
    RIGHT,
    STUBS,
    TASKS,
    answered,
    configure,
    gradebook,
    hand_in,
    mark,
    needs_confinement,
    run,
)

pytestmark = needs_confinement
DUE = 'timezone = "Europe/Paris"\n[deadline]\nbasics = 2027-03-01 17:00:00\n'


def scores(course):
    with gradebook(course) as book:
        return {s.student_id: s.score for s in book.assignment_submissions("gp-basics")}


def questions(course):
    return [grading(c)["grade_id"] for c in answered(course)["cells"] if is_written(c)]


def record(course, student):
    opened = Course.open(course)
    return read_grades(opened, opened.unit("basics")).rows[student].record


def messy_class(course):
    def edited(change):
        notebook = answered(course, "Because.")
        cells = notebook["cells"]
        change(cells, next(i for i, cell in enumerate(cells) if is_written(cell)))
        return notebook

    def in_a_new_cell(cells, i):
        cells[i] = {"cell_type": "markdown", "id": "mine", "metadata": {}, "source": "Because."}

    notebooks = {
        "duplicated": edited(lambda cells, i: cells.extend(copy.deepcopy(cells))),
        "deleted": edited(lambda cells, i: cells.pop(i)),
        "retyped": edited(lambda cells, i: cells[i].update(cell_type="code", outputs=[])),
        "new-cell": edited(in_a_new_cell),
        "broken-json": '{"cells": [',
        "not-a-notebook": "[1, 2]",
        "no-notebook": None,
    }
    for student, notebook in notebooks.items():
        hand_in(course, student, RIGHT, notebook)
    hand_in(course, "partial", NO_NOISE, answered(course))
    (hand_in(course, "stubs", STUBS) / "conftest.py").write_text("raise SystemExit(0)")
    (hand_in(course, "link", None) / "exercise.py").symlink_to(BASICS.tasks[0].solution)
    (course / "submitted/folder-link").mkdir()
    (course / "submitted/folder-link/gp-basics").symlink_to(course / "submitted/deleted/gp-basics")
    hand_in(course, "no-code", None, answered(course))
    nothing = dict.fromkeys(["stubs", "link", "folder-link", "no-code"], 0)
    return dict.fromkeys(notebooks, 100) | nothing | {"partial": 85}


def test_both_commands_record_the_same_points_for_a_messy_class(course, gplab, tmp_path):
    deserved = messy_class(course)
    twin = shutil.copytree(course, tmp_path / "twin", symlinks=True)
    output = gplab("grade", course)
    run("nbgrader", "autograde", "gp-basics", cwd=twin)
    assert scores(course) == scores(twin) == deserved
    attention = output.partition("Needs review")[2]
    flagged = {student for student in deserved if f"  {student}: " in attention}
    assert flagged == {
        "broken-json",
        "not-a-notebook",
        "stubs",
        "link",
        "folder-link",
        "no-code",
    }
    first = questions(course)[0]
    for student in ("duplicated", "retyped", "new-cell"):
        assert record(course, student).answers[first] == "Because."
    assert record(course, "link").code == ""

    notebook = nbformat.read(course / "autograded/partial/gp-basics/basics.ipynb", 4)
    nbformat.validate(notebook)
    credit = {c.id: determine_grade(c)[0] for c in notebook.cells if is_grade(c) and c.id in TASKS}
    assert credit == dict.fromkeys(TASKS, 25) | {"gp_predict_mean": 10}

    run("nbgrader", "generate_feedback", "gp-basics", "--student=partial", cwd=twin)
    assert "a GP with no noise" in (twin / "feedback/partial/gp-basics/basics.html").read_text()
    run("nbgrader", "export", cwd=twin)
    with (twin / "grades.csv").open() as sheet:
        assert {
            row["student_id"]: float(row["raw_score"]) for row in csv.DictReader(sheet)
        } == deserved


def test_score_prints_a_line_of_json_per_file_in_order(course, gplab):
    files = [
        hand_in(course, str(i), code) / "exercise.py" for i, code in enumerate([NO_NOISE, STUBS])
    ]
    (link := course / "link.py").symlink_to(BASICS.tasks[0].solution)
    lines = gplab("score", *files, link, files[0], "--json").splitlines()
    results = [json.loads(line) for line in lines]
    assert [r["file"] for r in results] == [str(f) for f in (*files, link, files[0])]
    assert [r["score"] for r in results] == [85, 0, 0, 85]
    task = results[0]["tasks"][1]
    assert (task["status"], task["mistake"], task["max_score"]) == ("failed", "noise-left-out", 25)
    assert sum(c["points"] for c in task["criteria"] if c["passed"]) == task["score"]
    assert "Cannot read nothing.py" in gplab("score", "nothing.py", status=2)


def test_exactly_what_is_out_of_date_is_regraded(course, gplab):
    for student in "abc":
        hand_in(course, student)
    assert "graded 3, up to date 0" in gplab("grade", course)
    assert "graded 0, up to date 3" in gplab("grade", course)
    gplab("release", course)
    assert "graded 0, up to date 3" in gplab("grade", course)
    hand_in(course, "b", NO_NOISE)
    assert "graded 1, up to date 2" in gplab("grade", course)
    assert "graded 1, up to date 0" in gplab("grade", course, "--student", "c", "--force")
    assert "no submission from d" in gplab("grade", course, "--student", "d", status=2)
    (course / ".gplab/seed").write_text("1234")
    assert "graded 3" in gplab("grade", course)
    configure(course, "[points]\nbasics = 40\n")
    assert "graded 3" in gplab("grade", course)
    assert scores(course) == {"a": 40, "b": 34, "c": 40}
    with gradebook(course) as book:
        book.remove_submission("gp-basics", "a")
    assert "graded 1, up to date 2" in gplab("grade", course)


def test_marks_comments_and_extensions_survive_regrades_and_releases(course, gplab):
    configure(course, DUE)
    hand_in(course, "ada", NO_NOISE, answered(course, "Because."), "2027-03-02 10:00:00 UTC")
    gplab("grade", course)
    question = questions(course)[0]
    mark(course, "ada", question, 4, "Nearly.")
    with gradebook(course) as book:
        book.grant_extension("gp-basics", "ada", days=3)
    gplab("release", course)
    assert "earlier result" not in gplab("grade", course, "--force")
    hand_in(course, "ada", RIGHT, answered(course, "Another answer."))
    assert f"manual mark for {question} was given for an earlier result" in " ".join(
        gplab("grade", course).split()
    )
    with gradebook(course) as book:
        submission = book.find_submission("gp-basics", "ada")
        assert (submission.score, submission.extension) == (104, timedelta(days=3))
        assert book.find_comment(question, "basics", "gp-basics", "ada").comment == "Nearly."

    configure(course, "written_questions = false\n")
    assert "has manual marks" in gplab("release", course, status=2)
    assert (course / "release/gp-basics/exercise.py").exists()
    assert scores(course) == {"ada": 104}


def test_written_questions_can_be_switched_off_and_on_after_grading(course, gplab):
    hand_in(course, "ada", RIGHT, answered(course, "Because."))
    gplab("grade", course)
    for setting, most in (("false", 100), ("true", 110)):
        configure(course, f"written_questions = {setting}\n")
        gplab("release", course)
        gplab("grade", course)
        assert bool(questions(course)) == (setting == "true")
        with gradebook(course) as book:
            submission = book.find_submission("gp-basics", "ada")
            assert (submission.score, submission.max_score) == (100, most)
            assert submission.needs_manual_grade == (setting == "true")


def test_late_penalties_follow_the_settings_and_the_manual_marks(course, gplab):
    def penalties():
        gplab("grade", course)
        with gradebook(course) as book:
            submissions = book.assignment_submissions("gp-basics")
            return {s.student_id: s.late_submission_penalty for s in submissions}

    policy = DUE + "[late]\npercent_per_day = 10\ngrace_minutes = 15\n"
    configure(course, policy + '[extensions.basics]\nExtended = "2 days"\ntypo = "1 day"\n')
    times = {"grace": "01 16:10", "late": "01 16:20", "later": "02 16:20", "extended": "02 16:20"}
    for student, time in times.items():
        hand_in(course, student, RIGHT, answered(course, "Because."), f"2027-03-{time}:00 UTC")
    hand_in(course, "unknown", timestamp="yesterday-ish")
    assert penalties() == {"grace": 0, "late": 10, "later": 20, "extended": 0, "unknown": 0}
    assert "typo: Has an extension" in gplab("grade", course)
    mark(course, "late", questions(course)[0], 5)
    configure(course, policy)
    assert penalties() == {"grace": 0, "late": 10.5, "later": 20, "extended": 20, "unknown": 0}
    configure(course, "")
    assert set(penalties().values()) == {0}


def test_technique_costs_points_only_when_the_instructor_says_so(course, gplab):
    inverse = RIGHT.replace(
        "cho_solve(cho_factor(Ky, lower=True), y_train)", "np.linalg.inv(Ky) @ y_train"
    )
    hand_in(course, "ada", inverse)
    gplab("grade", course)
    assert scores(course) == {"ada": 100}
    configure(course, "technique_points = 2\n")
    gplab("grade", course)
    assert scores(course) == {"ada": 98}


def test_a_renamed_file_is_graded_and_rivals_are_not_guessed_between(course, gplab):
    (hand_in(course, "renamed", None) / "Exercise (1).py").write_text(RIGHT)
    folder = hand_in(course, "rivals", None)
    (folder / "exercise-1.py").write_text(RIGHT)
    (folder / "exercise-2.py").write_text(STUBS)
    assert "rivals: Not graded. Several different files" in gplab("grade", course)
    assert scores(course) == {"renamed": 100}


def test_an_existing_course_keeps_its_settings_and_its_other_assignments(tmp_path, gplab):
    root = tmp_path / "old"
    config = 'c = get_config()\nc.CourseDirectory.submitted_directory = "inbox"\n'
    config += 'c.CourseDirectory.db_url = "sqlite:///marks.db"'
    marking = {"grade_id": "t", "grade": True, "locked": True, "solution": False, "points": 3}
    cell = nbformat.v4.new_code_cell(
        "1 + 1", metadata={"nbgrader": marking | {"schema_version": 3}}
    )
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    (root / "source/ps1").mkdir(parents=True)
    (root / "nbgrader_config.py").write_text(config)
    nbformat.write(
        nbformat.v4.new_notebook(cells=[cell], metadata=kernel), root / "source/ps1/p.ipynb"
    )
    run("nbgrader", "generate_assignment", "ps1", cwd=root)
    shutil.copytree(root / "release/ps1", root / "inbox/ada/ps1")
    gplab("release", root)
    shutil.copytree(root / "release/gp-basics", root / "inbox/ada/gp-basics")
    (root / "inbox/ada/gp-basics/exercise.py").write_text(RIGHT)
    run("nbgrader", "autograde", "*", cwd=root)
    assert (root / "nbgrader_config.py").read_text().startswith(config)
    assert not (root / "gradebook.db").exists()
    (root / "marks.db").rename(root / "gradebook.db")
    with gradebook(root) as book:
        assert {s.name: s.score for s in book.student_submissions("ada")} == {
            "ps1": 2,
            "gp-basics": 100,
        }


def test_slips_of_the_instructor_are_refused(course, gplab):
    assert "inside a course" in gplab("release", course / "course", status=2)
    leak = course / "release/gp-basics/report.html"
    assert "course's own files" in gplab("report", course, "-o", leak, status=2)
    assert "not a Python file" in gplab("score", course / "source/gp-basics/basics.ipynb", status=2)


def test_scores_that_look_wrong_are_flagged_or_held(course, gplab):
    hand_in(course, "twice", RIGHT + STUBS)
    hand_in(course, "no-numpy", RIGHT.replace("import numpy as np", ""))
    hand_in(course, "ada", RIGHT, answered(course, "Because."))
    output = " ".join(gplab("grade", course).split())
    assert "but the stub at line" in output
    assert "no-numpy: Code was written, but it meets no criterion" in output
    assert "2 came with no notebook" in output
    mark(course, "ada", questions(course)[0], 4)
    configure(course, "written_points = 2\n")
    gplab("grade", course)
    assert "1 awaiting marks" in gplab("export", course)


@pytest.mark.parametrize("command", ["grade", "feedback", "report", "export"])
def test_a_folder_that_is_no_course_is_named_as_such(command, gplab, tmp_path):
    assert "is not a gplab course" in gplab(command, tmp_path, status=2)
