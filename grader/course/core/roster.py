"""Where each student's work came from, so that grades and feedback find their way back."""

from dataclasses import dataclass, field

from grader.course.core.course import Course
from grader.tasks import Unit


@dataclass
class Origin:
    """One student in one unit."""

    # By source: a Canvas user id, a Moodle participant id or the name of a folder.
    keys: dict[str, str] = field(default_factory=dict)
    name: str = ""  # as the LMS spells it
    feedback_path: str = ""  # the name that the LMS wants for their page inside a zip
    by_name: bool = False  # only the name ties this participant to the student
    has_namesake: bool = False
    attempts: dict[str, list[str]] = field(default_factory=dict)  # digests by source, oldest first
    problem: str = ""  # why the last upload was not stored


Roster = dict[str, Origin]  # by student


def load(course: Course, unit: Unit) -> Roster:
    return course.recall(unit, "roster", Roster)


def save(course: Course, unit: Unit, roster: Roster) -> None:
    course.remember(unit, "roster", dict(sorted(roster.items())))
