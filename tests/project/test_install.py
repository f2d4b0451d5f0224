"""The built wheel, outside the checkout: it runs the demo, and keeps its answers from students."""

import csv
import os
import site
import subprocess
import sys
import venv
from pathlib import Path

from grader.course.demo.sample_class import STUDENTS
from support import RIGHT, ROOT, needs_confinement, run


@needs_confinement
def test_the_wheel_runs_the_demo(tmp_path):
    run("build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    venv.create(tmp_path / "env")
    run("pip", "--python", tmp_path / "env/bin/python", "install", "--no-deps", wheel)
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    # The dependencies are borrowed from this environment, which saves installing them again.
    (packages / "borrowed.pth").write_text(site.getsitepackages()[0])
    (tmp_path / "env/bin/alembic").symlink_to(Path(sys.executable).with_name("alembic"))

    def gplab(*args):
        command = [tmp_path / "env/bin/gplab", *args]
        done = subprocess.run(
            command,
            cwd=tmp_path,
            env={"PATH": os.defpath, "HOME": Path.home()},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    output = gplab("demo")
    course = tmp_path / "gplab-demo"
    assert "CPU time" in output
    assert len(list(course.glob("feedback/*/gp-basics/basics.html"))) == len(STUDENTS)
    assert (course / "report.html").exists()
    with (course / "grades.csv").open(encoding="utf-8-sig") as sheet:
        rows = {row["student"]: row for row in csv.DictReader(sheet)}
    full = {student for student, row in rows.items() if float(row["code_score"]) == 100}
    assert full == {student for student in STUDENTS if student.startswith("right")}
    assert float(rows["wrong-triangle"]["late_penalty"]) > 0

    answers = packages / "grader/pack/solutions/basics.py"
    assert answers.read_text() == RIGHT
    (tmp_path / "thief.py").write_text(f"exec(open({str(answers)!r}).read())")
    assert "PermissionError" in gplab("score", "thief.py")
