"""A handout holds what may go out and nothing else, and a release loses nothing."""

import json
import shutil
import textwrap

import pytest

from support import BASICS, RIGHT, STUBS, configure, run, snapshot, unwrapped

MODEL_ANSWERS = "\n\n".join(question.guide for question in BASICS.questions)
OWN_WAY = "def gp_predict_mean(X, y, Z, k, s=1e-4):\n    return k(Z, X) @ inv(k(X, X) + s) @ y\n"


def test_a_release_loses_no_edit(course, gplab):
    (course / "release/gp-basics/exercise.py").write_text("my work")
    source = course / "source/gp-basics/basics.ipynb"
    (course / "release/gp-basics/syllabus.txt").write_text("my work")
    readme = course / "source/gp-basics/README.md"
    readme.write_text("Welcome!\n" + readme.read_text())
    configure(course, "[points]\nbasics = 40\n")
    lesson = json.loads(source.read_bytes())
    lesson["cells"][0]["source"] = "# Our own title"
    source.write_text(json.dumps(lesson))
    for _ in range(2):
        gplab("release", course)
        assert "Our own title" in (course / "release/gp-basics/basics.ipynb").read_text()
    assert [path.read_text() for path in course.glob("saved/*/*/*")] == ["my work"] * 2
    readme = (course / "release/gp-basics/README.md").read_text()
    assert readme.startswith("Welcome!")
    assert "| `gp_predict_mean` | 10 |" in readme


def put(course, name, content):
    file = course / "source/gp-basics" / name
    file.parent.mkdir(exist_ok=True)
    file.write_bytes(content if isinstance(content, bytes) else content.encode())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("exercise.py", RIGHT),
        ("exercise.py", RIGHT.replace("SOLUTION", "")),
        ("exercise.py", STUBS + OWN_WAY + "    raise NotImplementedError\n"),
        ("my_solution.py", OWN_WAY),
        ("README.md", f"Try this:\n\n```python\n{OWN_WAY}```\n"),
        ("answers.md", MODEL_ANSWERS),
        ("notes.md", MODEL_ANSWERS.replace("\n", "\r\n")),
        ("notes.txt", textwrap.fill(MODEL_ANSWERS[200:600], 30).upper().encode("utf-16")),
        ("checks.txt", (BASICS.tasks[0].hidden_tests).read_text()),
    ],
    ids=range(9),
)
def test_answers_left_in_source_are_refused(name, content, course, gplab):
    before = snapshot(course / "release")
    put(course, name, content)
    assert f"{name} holds answers" in gplab("release", course, status=2)
    assert snapshot(course / "release") == before


def test_a_solution_typed_into_the_lesson_is_refused_unless_nbgrader_clears_it(course, gplab):
    lesson = json.loads((course / "source/gp-basics/basics.ipynb").read_bytes())
    cells = {cell["id"]: cell for cell in lesson["cells"]}
    cells["narrow-band"]["source"] = MODEL_ANSWERS
    put(course, "basics.ipynb", json.dumps(lesson))
    gplab("release", course)
    assert "Out of 5" not in (course / "release/gp-basics/basics.ipynb").read_text()
    cells["try-noise"]["source"] = OWN_WAY
    put(course, "basics.ipynb", json.dumps(lesson))
    assert "basics.ipynb holds answers" in gplab("release", course, status=2)


def test_only_data_text_and_listed_files_go_out(course, gplab):
    before = set(snapshot(course / "release/gp-basics"))
    for name in (".exercise.py.swp", ".old/exercise.py"):
        put(course, name, RIGHT)
    for name in ("data.csv", "reading.md", "syllabus.pdf", "mine.py", "exercise.py~", "grades.csv"):
        put(course, name, "1")
    said = unwrapped(gplab("release", course))
    assert set(snapshot(course / "release/gp-basics")) - before == {"data.csv", "reading.md"}
    assert "Not handed out: exercise.py~, grades.csv, mine.py, syllabus.pdf" in said
    configure(course, 'extra_files.basics = ["*.pdf"]')
    (course / "source/gp-basics/data.csv").unlink()
    gplab("release", course)
    assert set(snapshot(course / "release/gp-basics")) - before == {"syllabus.pdf", "reading.md"}


def test_whatever_else_is_in_the_handout_is_moved_out_and_kept(course, gplab):
    before = snapshot(course / "release")
    (course / "release/gp-basics/.exercise.py.swp").write_text(RIGHT)
    put(course, "run.py", "# mine")
    gplab("release", course)
    assert snapshot(course / "release") == before
    assert sorted(snapshot(course / "saved").values()) == sorted([b"# mine", RIGHT.encode()])


def test_square_brackets_in_the_path(gplab, tmp_path):
    course = tmp_path / "GP [2027]" / "course[1]"
    gplab("release", course)
    (course / "release/gp-basics/exercise.py").write_text(RIGHT)
    assert "4 of 4" in run("grader", "test", cwd=course / "release/gp-basics").stdout
    shutil.copytree(course / "release/gp-basics", course / "submitted/ada/gp-basics")
    run("nbgrader", "generate_feedback", "gp-basics", cwd=course)
    assert "Total" in (course / "feedback/ada/gp-basics/basics.html").read_text()
