"""A course's own homework, tasks and questions. test_install.py takes one through a whole week."""

import json

import pytest

from grader.scoring.bank import SHIPPED, Bank
from support import UNITS, configure, needs_confinement, read_csv, run, snapshot

pytestmark = needs_confinement
HOMEWORK = '[homework.hw1]\ntasks = ["gp_posterior", "spread"]\nquestions = ["why"]\n'
SPREAD = '''\
import numpy as np

SECRET_FACTOR = 2


def _centred(y):
    return y - np.mean(y)


def spread(y):
    """Return twice the largest and twice the smallest deviation from the mean."""
    return SECRET_FACTOR * _centred(y).max(), SECRET_FACTOR * _centred(y).min()
'''
FILES = {
    "solutions/spread.py": SPREAD,
    "tests/hidden/test_spread.py": "def test_it(student, rng):\n    student.matches(rng.random(5))",
    "questions/why.md": "## Why centre?\nPoints: 8\n\nSay why.\n\n## Marking guide\nZero mean.\n",
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.fixture
def own(tmp_path):
    """The least that a task needs: a solution, with no markers, and one hidden test."""
    write(tmp_path / "course", FILES | {"gplab.toml": HOMEWORK})
    return tmp_path / "course"


def cells(course, step="release", name="hw1"):
    notebook = json.loads((course / step / f"gp-{name}/{name}.ipynb").read_bytes())
    return {cell["id"]: cell for cell in notebook["cells"]}


def text(cell):
    return "".join(cell["source"])


def test_the_smallest_task_works_from_release_to_export(own, gplab):
    assert "ok     spread" in gplab("verify", "spread", "--course", own)
    gplab("release", own)
    handout = own / "release/gp-hw1"
    everything = b"".join(snapshot(handout).values())
    assert not any(word in everything for word in (b"SECRET_FACTOR", b"_centred", b"Zero mean"))
    assert "no hints" in run("grader", "hint", "spread", cwd=handout).stdout
    assert run("grader", "test", cwd=handout, status=1).stdout.count("not started") == 2
    (handout / "exercise.py").write_text(SPREAD)
    assert "only grading will test it" in run("grader", "test", "spread", cwd=handout).stdout

    work = {"ada": SPREAD, "bo": SPREAD.replace("= 2", "= 1")}
    write(own, {f"submitted/{name}/gp-hw1/exercise.py": code for name, code in work.items()})
    gplab("feedback", own)
    gplab("export", own)
    rows = read_csv(own / "grades.csv")
    assert [(row["score"], row["max_score"]) for row in rows.values()] == [
        ("28.57", "108"),
        ("5.71", "108"),
    ]
    page = (own / "autograded/ada/gp-hw1/hw1.ipynb").read_text()
    assert "Say why." in page and "Zero mean." in page
    assert "Zero mean." not in (own / "feedback/ada/gp-hw1/hw1.html").read_text()
    assert "28.57 of 100" in gplab(
        "score", own / "submitted/ada/gp-hw1/exercise.py", "--course", own
    )

    write(own, {"solutions/spread.py": SPREAD.replace("= 2", "= 1")})
    assert "graded 2" in gplab("grade", own)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("tests/hidden/test_spread.py", None, "is missing"),
        ("tests/hidden/test_spread.py", "", "has no function named test_"),
        ("tests/hidden/test_spread.py", "import nothing", "line 1: ModuleNotFoundError"),
        ("tests/hidden/test_spread.py", "def test_a(student): pass", "checks nothing"),
        ("tests/hidden/test_spread.py", "def test_a(student): student.matches(lambda: 1)", "sent"),
        ("solutions/spread.py", SPREAD.replace("def spread", "def other"), "does not define"),
        ("solutions/spread.py", SPREAD.replace("(y):", "(y)"), "line 6: SyntaxError"),
        ("solutions/spread.py", SPREAD.replace('"""', "#"), "no docstring"),
        ("solutions/spread.py", SPREAD + "    ### BEGIN SOLUTION\n", "markers in pairs"),
        ("solutions/spread.py", SPREAD + "def examples(): return 1 / 0", "line 13: ZeroDivision"),
        ("solutions/spread.py", SPREAD + "from grader.paths import PACK", "an upgrade may change"),
        ("solutions/spread.toml", "hint = []", "Did you mean hints?"),
        ("solutions/spread.toml", '[[wrong]]\nid = "a"', "needs either code"),
        ("solutions/spread.toml", '[[wrong]]\nid = "a"\nchange = "?"\nto = ""', "occurs 0 times"),
        ("questions/why.md", "Why?\n\nAnswer: because.", "has no line '## Marking guide'"),
        ("questions/why.md", "Points: many\nWhy?\n## Marking guide", "must give a number"),
    ],
    ids=range(16),
)
def test_an_error_names_the_file_and_what_is_missing(name, content, words, own, capsys):
    from grader.cli import main

    (own / name).unlink() if content is None else write(own, {name: content})
    assert main(["verify", "spread", "--course", str(own)]) in (1, 2)
    said = "".join(capsys.readouterr())
    assert str(own / name) in said and words in said


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeffWhy?\r\n\r\n**Points:** 2,5\r\n\r\n### marking guide:\r\nBecause.\r\n",
        "points = 2.5\nWhy?\n\nMarking Guide\nBecause.",
    ],
)
def test_a_question_as_people_type_it(saved, own):
    (own / "questions/why.md").write_bytes(saved.encode())
    question = Bank(own).question("why")
    assert (question.prompt, question.points, question.guide) == ("Why?", 2.5, "Because.")


def test_an_edited_notebook_keeps_its_edits_and_follows_the_homework(own, gplab):
    gplab("release", own)
    source = own / "source/gp-hw1/hw1.ipynb"
    source.write_text(source.read_text().replace("Return twice", "Please return twice"))
    configure(
        own,
        HOMEWORK.replace("gp_posterior", "standardize")
        .replace('"]\n', '", "anywhere"]\n')
        .replace('spread", "anywhere', "spread"),
    )
    write(own, {"questions/why.md": "Why, really?\n\n## Marking guide\n"})
    gplab("release", own)
    now = cells(own)
    assert "Please return twice" in text(now["spread-statement"])
    assert "def standardize(" in text(now["standardize-statement"]) and "gp_posterior" not in now
    assert "Why, really?" in text(now["why-question"])
    assert SHIPPED.question("anywhere").background in text(now["anywhere-question"])
    assert now["why"]["metadata"]["nbgrader"]["points"] == 5 and list(now)[-1] == "notes"


def test_a_question_added_to_a_lesson_keeps_its_points_and_its_prompt(course, gplab):
    source = course / "source/gp-basics/basics.ipynb"
    lesson = json.loads(source.read_bytes())
    marking = {"grade": True, "solution": True, "locked": False, "schema_version": 3}
    for id_, metadata in (
        ("ask", {}),
        ("own", {"nbgrader": marking | {"grade_id": "own", "points": 8}}),
    ):
        lesson["cells"].append(
            {"cell_type": "markdown", "id": id_, "metadata": metadata, "source": "How so?"}
        )
    source.write_text(json.dumps(lesson))
    gplab("release", course)
    write(course, {"submitted/ada/gp-basics/exercise.py": ""})
    gplab("grade", course)
    page = cells(course, "autograded/ada", "basics")
    assert (text(page["ask"]), page["own"]["metadata"]["nbgrader"]["points"]) == ("How so?", 8)


def test_a_handout_holds_nothing_about_other_homework(own, gplab):
    configure(own, HOMEWORK + '[homework.exam]\ntasks = ["stable_cholesky"]\n')
    gplab("release", own)
    gplab("release", own, "--unit", "kernels")
    for name, allowed in (("hw1", ["gp_posterior"]), ("kernels", UNITS["kernels"].task_names)):
        everything = b"".join(snapshot(own / f"release/gp-{name}").values()).decode(
            errors="replace"
        )
        others = [
            task for unit in UNITS.values() for task in unit.tasks if task.name not in allowed
        ]
        assert not [hint for task in others for hint in task.hints if hint in everything]
        assert name != "hw1" or not [t.name for t in others if t.name in everything]
        assert "gp-exam" not in everything


def test_new_overwrites_nothing_and_a_course_keeps_its_task_if_gplab_ships_the_name(own, gplab):
    for name, words in (("spread", "already"), ("standardize", "already"), ("a-b", "cannot be")):
        assert words in gplab("new", own, name, status=2)
    assert (own / "solutions/spread.py").read_text() == SPREAD
    write(own, {"solutions/standardize.py": SPREAD.replace("spread", "standardize")})
    assert Bank(own).task("standardize").root == own
    configure(own, HOMEWORK.replace("hw1", "basics"))
    assert "another name" in gplab("release", own, status=2)
