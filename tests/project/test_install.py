"""The built wheel, outside the checkout: the demo, and the authoring guide to the letter."""

import json
import os
import re
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from grader import authoring
from grader.course.demo.sample_class import STUDENTS
from support import ROOT, answers_to, copy_pack, gradebook, needs_confinement, read_csv, run

pytestmark = needs_confinement
GUIDE = (ROOT / "docs/authoring.md").read_text()
OWN_TASK = "def polynomial_kernel(A, B, degree=2):\n    return (1 + A @ B.T) ** degree\n"


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    root = tmp_path_factory.mktemp("wheel")
    run("build", "--wheel", "--no-isolation", "--outdir", root, ROOT)
    venv.create(root / "env")
    run("pip", "--python", root / "env/bin/python", "install", "--no-deps", *root.glob("*.whl"))
    (packages,) = root.glob("env/lib/*/site-packages")
    # The dependencies are borrowed from this environment, which saves installing them again.
    (packages / "borrowed.pth").write_text(site.getsitepackages()[0])
    (root / "env/bin/alembic").symlink_to(Path(sys.executable).with_name("alembic"))
    return root / "env"


def shell(env, folder, line, status=0):
    settings = {"PATH": f"{env / 'bin'}{os.pathsep}{os.defpath}", "HOME": Path.home()}
    done = subprocess.run(
        ["sh", "-ec", line], cwd=folder, env=settings, capture_output=True, text=True
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def test_the_wheel_runs_the_demo(env, tmp_path):
    output = shell(env, tmp_path, "gplab demo")
    course = tmp_path / "gplab-demo"
    assert "CPU time" in output
    assert len(list(course.glob("feedback/*/gp-basics/basics.html"))) == len(STUDENTS)
    assert (course / "report.html").exists()
    rows = read_csv(course / "grades.csv")
    full = {student for student, row in rows.items() if float(row["code_score"]) == 100}
    assert full == {student for student in STUDENTS if student.startswith("right")}
    assert float(rows["wrong-triangle"]["late_penalty"]) > 0

    (answers,) = env.glob("lib/*/site-packages/grader/pack/solutions/rbf_kernel_manual.py")
    (tmp_path / "thief.py").write_text(f"exec(open({str(answers)!r}).read())")
    assert "PermissionError" in shell(env, tmp_path, "gplab score thief.py")


@pytest.fixture(scope="module")
def followed(env, tmp_path_factory):
    """The course that the guide leads to. Its task is verified as `gplab new` wrote it, too."""
    folder = tmp_path_factory.mktemp("guide")
    for file, language, text in re.findall(
        r"(?s)(?:Save as `(\S+)`:\s+)?```(\w+)\n(.*?)```", GUIDE
    ):
        if language == "sh":
            shell(env, folder, text + "gplab verify polynomial_kernel --course course")
        else:
            (folder / file).parent.mkdir(exist_ok=True)
            (folder / file).write_text(text)
    return folder / "course"


def test_a_homework_from_three_units_with_a_task_and_a_question_of_its_own(env, followed, tmp_path):
    shipped = ("rbf_kernel_manual", "matern_kernel", "log_marginal_likelihood")
    right = "\n".join([*(answers_to(task)[0].code for task in shipped), OWN_TASK])
    (download := tmp_path / "download").mkdir()
    for student, code, status in (("ada", right, 0), ("bo", right.replace("(1 + A", "(A"), 1)):
        handout = shutil.copytree(followed / "release/gp-hw1", tmp_path / student)
        (handout / "exercise.py").write_text(code)
        notebook = handout / "hw1.ipynb"
        notebook.write_text(notebook.read_text().replace("YOUR ANSWER HERE", "A parabola.", 2))
        board = shell(env, handout, "python -m grader test", status)
        assert ("The 1 is missing" in board) == bool(status)
        verdict = shell(env, handout, "python -m nbgrader validate hw1.ipynb")
        assert ("FAILED ON 1 CELL" if status else "Success") in verdict
        shell(env, handout, f"python -m grader submit; mv gp-hw1.zip {download / student}.zip")
    assert "two points on a line" in shell(env, handout, "python -m grader hint")

    shell(env, followed, f"gplab collect . {download}; python -m nbgrader autograde gp-hw1")
    with gradebook(followed) as book:
        for student in ("ada", "bo"):
            grade = book.find_grade("degree", "hw1", "gp-hw1", student)
            assert (grade.max_score, grade.needs_manual_grade) == (8, True)
            grade.manual_score, grade.needs_manual_grade = 7, False
            grade = book.find_grade("which-variance", "hw1", "gp-hw1", student)
            grade.manual_score, grade.needs_manual_grade = 0, False
        book.db.commit()
    said = shell(env, followed, "gplab feedback .; gplab report .; gplab export .")
    assert "one-left-out in polynomial_kernel: 1 student" in said
    ada, bo = read_csv(followed / "grades.csv").values()
    assert (ada["score"], ada["max_score"], ada["polynomial_kernel"]) == ("107", "113", "16.67")
    assert float(bo["score"]) < 100
    page = (followed / "feedback/bo/gp-hw1/hw1.html").read_text()
    assert (
        "The 1 is missing" in page and "extrapolate badly" in page and "every function" not in page
    )
    marking = json.loads((followed / "autograded/bo/gp-hw1/hw1.ipynb").read_bytes())
    assert "extrapolate badly" in str(marking) and "every function" in str(marking)


def test_the_guides_task_passes_the_projects_checks_in_a_clone(followed, tmp_path):
    clone = copy_pack(tmp_path / "clone")
    for folder in ("tests/project", "docs"):
        shutil.copytree(ROOT / folder, clone / folder)
    shutil.copy(ROOT / "pyproject.toml", clone)
    for folder in ("solutions", "tests"):
        shutil.copytree(followed / folder, clone / folder, dirs_exist_ok=True)
    run("ruff", "check", ".", cwd=clone)
    run("ruff", "format", "--check", ".", cwd=clone)
    run("mypy", "solutions/polynomial_kernel.py", cwd=clone)
    assert "2 passed" in run("pytest", "-q", "-k", "polynomial_kernel", cwd=clone).stdout


def test_what_a_task_may_import_is_documented_and_stays():
    table = GUIDE[GUIDE.index("| names | for |") : GUIDE.index("## Contribute")]
    named = {
        n for row in table.splitlines() if row for n in re.findall(r"`(\w+)", row.split("|")[1])
    }
    assert named == set(authoring.__all__) and all(hasattr(authoring, name) for name in named)
    assert len(named) >= 29  # a name may be added, and never taken away
