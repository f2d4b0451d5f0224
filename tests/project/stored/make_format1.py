"""Make format1.tar.xz: a synthetic course, collected, graded and marked by commit f0eb0c5.

    python make_format1.py CHECKOUT_OF_THAT_COMMIT

The archive is frozen. This script only says what is in it, and how it was made.
"""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from nbgrader.api import Gradebook

OLD, ARCHIVE = Path(sys.argv[1]).resolve(), Path(__file__).resolve().with_name("format1.tar.xz")
SETTINGS = """\
format = 1
units = ["basics"]
timezone = "Europe/Paris"

[deadline]
basics = 2027-10-28 17:00:00

[late]
percent_per_day = 10

[extensions.basics]
103 = "2 days"
109 = "1 week"

[points]
basics = 40
"""
TIMES = {
    101: "10-28 12:00",
    102: "10-29 09:00",
    103: "10-30 09:00",
    104: "10-27 09:00",
    109: "11-04 16:30",
}
MARKS = [
    ("101", "narrow-band", 5, "Exactly."),
    ("101", "which-variance", 3.5, "Add the noise."),
    ("102", "narrow-band", 4, None),
    ("103", "gp_predict_mean", 8, None),
]
RIGHT = (OLD / "solutions/basics.py").read_text()
NO_NOISE = RIGHT.replace("noise_var * np", "0 * np")


def gplab(*args):
    environment = os.environ | {"PYTHONPATH": str(OLD), "PYTHONDONTWRITEBYTECODE": "1"}
    subprocess.run([sys.executable, "-m", "grader", *args], env=environment, check=True)


def notebook(**typed):
    lesson = json.loads(Path("course/release/gp-basics/basics.ipynb").read_bytes())
    for cell in lesson["cells"]:
        if text := typed.get(cell["id"].replace("-", "_")):
            cell["source"] = "".join(cell["source"]).replace("YOUR ANSWER HERE", "") + text
    return json.dumps(lesson)


def write(folder, files):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)


os.chdir(scratch := tempfile.mkdtemp())
write("course", {"gplab.toml": SETTINGS})
gplab("release", "course")
readme = Path("course/source/gp-basics/README.md").read_text()
write("course/source/gp-basics", {"README.md": f"Welcome!\n{readme}", "data.csv": "x,y\n0,1\n"})
gplab("release", "course")
download = {
    "marked_101_1_exercise.py": RIGHT,
    "marked_101_2_basics.ipynb": notebook(narrow_band="It assumes.", which_variance="Latent."),
    "late_LATE_102_3_exercise.py": NO_NOISE,
    "late_LATE_102_4_basics.ipynb": notebook(narrow_band="Too smooth."),
    "extended_103_5_exercise.py": NO_NOISE,
    "waiting_104_6_exercise.py": RIGHT,
    "waiting_104_7_basics.ipynb": notebook(which_variance="Not marked yet."),
    "flagged_LATE_105_8_exercise.py": RIGHT,
    "misplaced_106_9_exercise.py": RIGHT,
    "misplaced_106_10_basics.ipynb": notebook(narrow_band_question="\n\nIn the wrong cell."),
    "chosen_107_11_exercise.py": NO_NOISE,
    "chosen_107_12_final.py": RIGHT,
    "borrows_108_13_exercise.py": RIGHT
    + "from grader.runner.kernels import *\n"
    + "def rbf_kernel_manual(A, B, s=1.0, v=1.0):\n    return Smooth(s, v)(A, B)\n",
    "autumn_109_14_exercise.py": RIGHT,
    "nocode_110_15_essay.pdf": "An essay.",
}
write("download", download)
write(".", {"times.csv": "id,time\n" + "".join(f"{k},2027-{t}\n" for k, t in TIMES.items())})
gplab("collect", "course", "download", "--times", "times.csv")
chosen = Path("course/submitted/107/gp-basics")
(chosen / "exercise - final.py").rename(chosen / "exercise.py")
gplab("grade", "course")
with Gradebook("sqlite:///course/gradebook.db", "course") as book:
    for student, cell, score, comment in MARKS:
        grade = book.find_grade(cell, "basics", "gp-basics", student)
        grade.manual_score, grade.needs_manual_grade = score, False
        if comment:
            book.find_comment(cell, "basics", "gp-basics", student).manual_comment = comment
    book.db.commit()
gplab("feedback", "course")
gplab("export", "course", "-o", "grades.csv")


def anonymous(member):
    member.uid = member.gid = member.mtime = 0
    member.uname = member.gname = ""
    return member


with tarfile.open(ARCHIVE, "w:xz") as packed:
    for name in ("course", "download", "times.csv", "grades.csv"):
        packed.add(name, filter=anonymous)
shutil.rmtree(scratch)
