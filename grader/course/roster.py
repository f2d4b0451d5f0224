"""Where each student's work came from, so that grades and feedback find their way back."""

import json
from dataclasses import dataclass, field

from grader.course.course import Course
from grader.marking.files import write_whole
from grader.tasks import Unit

CANVAS, MOODLE, FOLDER = "Canvas", "Moodle", "folder"


@dataclass
class Origin:
    """One student in one unit."""

    # By source: a Canvas user id, a Moodle participant id or the name of a folder.
    keys: dict[str, str] = field(default_factory=dict)
    name: str = ""  # as the LMS spells it
    feedback_path: str = ""
    by_name: bool = False  # only the name ties this participant to the student
    has_namesake: bool = False
    attempts: dict[str, list[str]] = field(default_factory=dict)  # digests by source, oldest first
    problem: str = ""  # why the last upload was not stored


Roster = dict[str, Origin]  # by student


def load(course: Course, unit: Unit) -> Roster:
    file = course.state / f"{unit.name}-roster.json"
    stored = json.loads(file.read_bytes()) if file.exists() else {}
    return {student: Origin(**origin) for student, origin in stored.items()}


def save(course: Course, unit: Unit, roster: Roster) -> None:
    stored = {student: vars(origin) for student, origin in sorted(roster.items())}
    write_whole(course.state / f"{unit.name}-roster.json", json.dumps(stored, indent=1))


def feedback_paths(course: Course, unit: Unit) -> dict[str, str]:
    """For each student from an LMS, the name that it wants for their page inside a zip."""
    origins = load(course, unit).items()
    return {student: origin.feedback_path for student, origin in origins if origin.feedback_path}
