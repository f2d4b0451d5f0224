"""A handout stands alone, and neither it nor any feedback holds a secret."""

import ast
import json
import shutil
import subprocess

import pytest

from grader.scoring.stubs import reference_text, stub_text
from support import (
    BASICS,
    ENVIRONMENT,
    RIGHT,
    STUBS,
    UNITS,
    answered,
    answers_to,
    configure,
    hand_in,
    needs_confinement,
    run,
    with_mistake,
)


def lines(text):
    """The lines that are long enough to be telling."""
    return {line.strip() for line in text.splitlines() if len(line.strip()) >= 36}


def secrets(course):
    found = {(course / ".gplab/seed").read_text().strip()}
    found.add(str(int(*found, 16)))
    for unit in UNITS.values():
        public = stub_text(unit) + "".join(task.public_tests.read_text() for task in unit.tasks)
        hidden = "".join(task.hidden_tests.read_text() for task in unit.tasks)
        code = [
            reference_text(unit),
            hidden,
            *(c.code for t in unit.task_names for c in answers_to(t)),
        ]
        found |= {
            line
            for text in code
            for line in lines(text)
            if line not in public and not line.startswith(("from ", "import ", "def ", "@"))
        }
        found |= {
            n.name
            for n in ast.parse(hidden).body
            if getattr(n, "name", "").startswith("test_") and n.name not in public
        }
        found |= lines("\n".join(question.guide for question in unit.questions))
    return found


def leaks(folder, hidden):
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert files
    texts = {path: path.read_text(errors="replace").replace('\\"', '"') for path in files}
    distinct = {text: path for path, text in texts.items()}
    return {
        (path.name, secret)
        for text, path in distinct.items()
        for secret in hidden
        if secret in text
    }


@needs_confinement
def test_no_secret_reaches_a_handout_or_any_feedback(course, gplab):
    configure(course, f"units = {json.dumps(list(UNITS))}\n")
    gplab("release", course)
    hand_in(course, "stubs", STUBS, answered(course, "Because."))
    almost = "def rbf_kernel_manual(A, B, l=1.0, v=1.0):\n    assert len(A) < 99, A\n"
    hand_in(
        course,
        "almost",
        STUBS + almost + "    return v*np.exp(-((A[:,None]-B)**2).sum(2)/2/l**2)\n",
    )
    hidden = secrets(course)
    gplab("feedback", course)
    assert leaks(course / "feedback", hidden) == set()
    run("nbgrader", "generate_feedback", "gp-basics", "--force", cwd=course)
    assert leaks(course / "feedback", hidden) == set()
    assert leaks(course / "release", hidden) == set()
    assert leaks(
        BASICS.tasks[0].solution.parent, hidden
    )  # so the search does find them where they are
    assert not [
        p
        for p in (course / "release").rglob("*")
        if p.name in ("scoring", "course", "hidden", "solutions")
    ]

    for unit in list(UNITS.values())[1:]:  # each handout's stored key passes the reference
        folder = course / "release" / unit.assignment
        (folder / unit.filename).write_text(reference_text(unit))
        assert f"{unit.name} ({unit.filename})" in run("grader", "test", cwd=folder).stdout


@pytest.fixture
def handout(released, tmp_path):
    return shutil.copytree(released / "release/gp-basics", tmp_path / "some where" / "gp-basics")


def test_copied_anywhere_it_sets_itself_up_outside_its_own_folder(handout, tmp_path):
    def make(*args):
        environment = ENVIRONMENT | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
        return subprocess.run(
            ["make", *args], cwd=handout, env=environment, capture_output=True, text=True
        )

    first = make("test")
    assert (first.returncode, first.stdout.count("not started")) == (2, 4), first.stderr
    (handout / "exercise.py").write_text(with_mistake("gp_predict_variance", "noise-added"))
    assert "variance of a new observation" in " ".join(make("test").stdout.split())
    assert make("test", "TASK=gp_predict_mean").returncode == 0
    installed = {path.name for path in tmp_path.glob("cache/gplab/*/lib/*/site-packages/*")}
    assert "numpy" in installed
    assert not installed & {"nbgrader", "jupyterlab", "grader"}
    assert sum(path.stat().st_size for path in handout.rglob("*")) < 5 * 2**20


def test_validate_agrees_with_make_test(handout, released):
    (handout / "basics.ipynb").write_text(json.dumps(answered(released, "Because.", "So.")))
    (handout / "exercise.py").write_text(with_mistake("gp_predict_mean", "noise-left-out"))
    verdict = run("nbgrader", "validate", "basics.ipynb", cwd=handout).stdout
    assert "FAILED ON 1 CELL" in verdict
    assert "a GP with no noise" in verdict
    (handout / "exercise.py").write_text(RIGHT)
    assert "Success" in run("nbgrader", "validate", "basics.ipynb", cwd=handout).stdout
