"""An instructor's week on the synthetic class, using the same functions as the commands."""

import shutil
from pathlib import Path

from grader.course.collect import collect
from grader.course.core.chooser import TIMESTAMP
from grader.course.core.course import CONFIG, Course
from grader.course.demo import sample_class
from grader.course.export import export
from grader.course.feedback import feedback
from grader.course.grade import Request, grade_units
from grader.course.release import NEW_CONFIG, release
from grader.course.report import report
from grader.errors import UserError
from grader.runner import confine
from grader.scoring import settings
from grader.scoring.files import write_whole
from grader.tasks import Unit

MARKER = "SYNTHETIC.txt"
NOTICE = "A gplab demo. The class is synthetic. `gplab demo` replaces this whole folder.\n"
SETTINGS = """\
units = ["basics"]
timezone = "UTC"

[deadline]
basics = 2027-03-01 17:00:00

[late]
percent_per_day = 10

[limits]
cpu_seconds = 4
"""
A_DAY_LATE = "2027-03-02 09:00:00.000000 UTC"
# Whatever nbgrader is configured to use elsewhere, made-up students stay in their own gradebook.
OWN_GRADEBOOK = 'c.CourseDirectory.db_url = f"sqlite:///{c.CourseDirectory.root}/gradebook.db"\n'
SAMPLE_MARK, SAMPLE_COMMENT = 4.0, "A synthetic comment."


def demo(root: Path) -> None:
    def step(title: str, lines: list[str] | None = None) -> None:
        print(f"\n== {title}", *lines or [], sep="\n", flush=True)

    _start_afresh(root)
    download = root / "download.zip"
    print(f"A week with {len(sample_class.STUDENTS)} synthetic students, named for what they did.")
    step(f"gplab release {root}", release(root))
    course = Course.open(root)
    unit = course.unit("basics")
    sample_class.write_download(unit, course.folder("release", ".", unit) / unit.notebook, download)
    step(f"gplab collect {root} {download}", collect(course, unit, download))
    write_whole(course.folder("submitted", sample_class.LATE, unit) / TIMESTAMP, A_DAY_LATE)
    step(f"gplab grade {root}")
    # The code is our own, so the demo can do without confinement.
    grade_units(course, [unit], request := Request(confined=not confine.unavailable()))
    marked = _mark_written_answers(course, unit)
    step("The formgrader", [f"Gave {marked} written answers a made-up mark, as a marker would."])
    step(f"gplab feedback {root}")
    feedback(course, [unit], request)
    step(f"gplab report {root}", report(course, [unit], root / "report.html"))
    step(f"gplab export {root}", export(course, [unit], root / "grades.csv", None, None))


def _start_afresh(root: Path) -> None:
    if (root / MARKER).exists():
        submitted = {path.name for path in root.glob("submitted/*")}
        if submitted - sample_class.STUDENTS.keys():
            raise UserError(f"{root} holds work that is not the demo's. Name another folder.")
        shutil.rmtree(root)
    elif root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise UserError(f"{root} is not empty, and is not a demo. Name another folder.")
    write_whole(root / MARKER, NOTICE)
    write_whole(root / settings.FILENAME, SETTINGS)
    write_whole(root / CONFIG, NEW_CONFIG.format(course_id="gplab-demo") + OWN_GRADEBOOK)


def _mark_written_answers(course: Course, unit: Unit) -> int:
    marked = 0
    with course.gradebook() as gradebook:
        for sheet in gradebook.notebook_submissions(unit.name, unit.assignment):
            waiting = {grade.name: grade for grade in sheet.grades if grade.needs_manual_grade}
            for grade in waiting.values():
                grade.manual_score, grade.needs_manual_grade = SAMPLE_MARK, False
            for comment in (comment for comment in sheet.comments if comment.name in waiting):
                comment.manual_comment = SAMPLE_COMMENT
            marked += len(waiting)
        gradebook.db.commit()
    return marked
