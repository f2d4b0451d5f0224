"""A question gets an automatic 0 only if nothing that the student sent could be its answer."""

import json
import shutil
import zipfile

import pytest

from grader.cli import main
from support import RIGHT, STUBS, answered, exported, grades, hand_in, needs_confinement

pytestmark = needs_confinement
ANSWER = "The band ignores the measured values, so it says nothing about the fit."


def uploads(course):
    """By student: the files, and whether the marker's page can show the answer."""

    def lesson(change=lambda cells, ids: None):
        notebook = answered(course)
        change(notebook["cells"], [cell["id"] for cell in notebook["cells"]])
        return json.dumps(notebook)

    def appended(id_, text):
        def change(cells, ids):
            cell = cells[ids.index(id_)]
            cell["source"] = "".join(cell["source"]) + f"\n{text}"

        return lesson(change)

    def added(after, kind, text):
        cell = {"cell_type": kind, "metadata": {}, "source": text}
        return lesson(lambda cells, ids: cells.insert(ids.index(after) + 1, cell))

    def without_metadata(notebook):
        cells = json.loads(notebook)["cells"]
        return json.dumps({"cells": [{k: c[k] for k in ("cell_type", "source")} for c in cells]})

    def picture(cells, ids):
        cells[ids.index("narrow-band")]["attachments"] = {"a.png": {"image/png": "AAAA"}}

    filled = json.dumps(answered(course, ANSWER))
    shown = {
        "in-the-question": {"basics.ipynb": appended("narrow-band-question", ANSWER)},
        "no-ids": {"basics.ipynb": without_metadata(appended("which-variance-question", ANSWER))},
        "code-cell": {"basics.ipynb": added("narrow-band", "code", ANSWER)},
        "comment": {"basics.ipynb": added("closing", "code", f"# {ANSWER}")},
        "printed": {"basics.ipynb": appended("try-noise", f"print({ANSWER!r})")},
        "at-the-end": {"basics.ipynb": added("closing", "markdown", ANSWER)},
        "raw-cell": {"basics.ipynb": added("title", "raw", ANSWER)},
        "as-a-note": {"basics.ipynb": appended("notes", ANSWER)},
        "second-notebook": {"basics.ipynb": lesson(), "Untitled.ipynb": filled},
        "json": {"basics.ipynb.json": filled},
        "in-the-code": {"exercise.py": f"{RIGHT}\n# {ANSWER}\n"},
    }
    hidden = {
        "too-large": {"basics.ipynb": filled + " " * 2**20 * 50},
        "damaged": {"basics.ipynb": filled[:-9]},
        "pdf": {"basics.ipynb": lesson(), "scans/page 1.pdf": "%PDF"},
        "readme": {"README.md": ANSWER},
        "picture": {"basics.ipynb": lesson(picture)},
        "a-number": {"basics.ipynb": added("which-variance", "code", "0.01")},
    }
    blank = {
        "untouched": {"basics.ipynb": lesson()},
        "stripped": {"basics.ipynb": without_metadata(lesson())},
        "experiment": {"basics.ipynb": added("try-noise", "code", 'lesson.show("kernel", a=2)')},
        "no-notebook": {},
        "whole-handout": None,
    }
    return shown, hidden, blank


@pytest.fixture(scope="module", params=["copied", "collected"])
def week(request, released, tmp_path_factory):
    root = tmp_path_factory.mktemp(request.param)
    course = shutil.copytree(released, root / "course")
    inbox = course if request.param == "copied" else root / "download"
    kinds = uploads(course)
    for student, files in (pair for kind in kinds for pair in kind.items()):
        folder = inbox / "submitted" / student / "gp-basics"
        if files is None:
            shutil.copytree(course / "release/gp-basics", folder)
        for name, text in ({"exercise.py": RIGHT} | (files or {})).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
    if request.param == "collected":
        assert main(["collect", str(course), str(inbox)]) == 0
    assert main(["grade", str(course)]) == 0
    return course, *kinds


def test_a_possible_answer_waits_for_the_marker_and_a_blank_one_does_not(week):
    course, shown, hidden, blank = week
    assert grades(course) == dict.fromkeys(shown | hidden, "awaiting marks") | dict.fromkeys(
        blank, 100
    )


def test_the_marker_is_shown_the_text_or_told_where_to_look(week):
    course, shown, hidden, _ = week
    for student in shown:
        page = (course / "autograded" / student / "gp-basics/basics.ipynb").read_text()
        assert "band ignores the measured values" in page, student
    rows = exported(course)
    assert all("Look, and mark it" in rows[student]["notes"] for student in hidden)
    assert "over 50 MB" in rows["too-large"]["notes"] and "page 1.pdf" in rows["pdf"]["notes"]


def test_text_in_one_question_leaves_the_other_blank(week):
    row = exported(week[0])["in-the-question"]
    assert (row["narrow-band"], row["which-variance"]) == ("", "0")


def test_an_earlier_wording_of_the_lesson_is_not_the_students_own(course, gplab):
    hand_in(course, "ada", RIGHT, answered(course))
    source = course / "source/gp-basics/basics.ipynb"
    source.write_text(source.read_text().replace("A colleague fits", "A friend fits"))
    gplab("release", course)
    gplab("grade", course)
    assert grades(course) == {"ada": 100}


def test_code_that_was_sent_but_not_run_waits_too(course, gplab):
    notebook = answered(course)
    notebook["cells"].append({"cell_type": "code", "source": RIGHT})
    hand_in(course, "in-the-notebook", STUBS, notebook)
    hand_in(course, "too-large", RIGHT + "#" * 2**20)
    hand_in(course, "nothing-written", STUBS, answered(course))
    gplab("grade", course)
    waiting = dict.fromkeys(["in-the-notebook", "too-large"], "awaiting marks")
    assert grades(course) == waiting | {"nothing-written": 0}


def test_a_later_upload_with_no_code_is_not_overlooked(course, gplab, tmp_path):
    for name, text in (("ada_1_5_exercise.py", RIGHT), ("ada_1_6_answers.pdf", "%PDF")):
        with zipfile.ZipFile(tmp_path / "download.zip", "w") as download:
            download.writestr(name, text)
            download.writestr("bo_2_7_exercise.py", RIGHT)
        gplab("collect", course, tmp_path / "download.zip")
    gplab("grade", course)
    assert grades(course) == {"1": "awaiting marks", "2": 100}
