"""Where every student stands in a unit. Feedback, the report and export all read this."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from nbgrader.api import Student
from sqlalchemy import select

from grader.course import lateness, lesson_source, roster
from grader.course.assignment import Assignment
from grader.course.course import Course
from grader.course.ledger import Entry, Mark
from grader.course.record import Record
from grader.notebooks import grading, is_written, source
from grader.tasks import Unit

# "not graded" includes work whose grade is out of date. "awaiting marks" has its code graded,
# but a written answer unmarked or a manual mark to confirm.
State = Literal["not submitted", "not graded", "awaiting marks", "graded"]


@dataclass
class Standing:
    student: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_user_id: str = ""
    state: State = "not submitted"
    attention: list[str] = field(default_factory=list)
    # The rest is filled in only once the code is graded.
    record: Record | None = None
    marks: dict[str, Mark] = field(default_factory=dict)  # by task or written question
    comments: dict[str, str] = field(default_factory=dict)  # by question, or NOTES_CELL
    timestamp: datetime | None = None  # UTC
    seconds_late: float = 0
    late_penalty: float = 0
    score: float | None = None  # after the penalty; unmarked answers count as 0

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip() or self.student


@dataclass
class Standings:
    unit: Unit
    max_scores: dict[str, float]  # by task, then by written question
    questions: dict[str, str]  # each written question's Markdown, by the id of its answer
    students: list[Standing]  # everyone in the gradebook or in submitted/, by id

    @property
    def max_score(self) -> float:
        return round(sum(self.max_scores.values()), 2)


def standings(course: Course, unit: Unit) -> Standings:
    """Grades nothing, but brings late penalties up to date with the manual marks."""
    with course.gradebook() as gradebook:
        assignment = Assignment(course, gradebook, unit)
        entries = assignment.ledger.entries()
        late = lateness.settle(assignment.ledger, entries)
        everyone = {
            row.id: Standing(
                row.id,
                row.first_name or "",
                row.last_name or "",
                row.email or "",
                row.lms_user_id or "",
            )
            for row in gradebook.db.scalars(select(Student))
        }
        for student in filter(str.isprintable, course.submitters(unit)):
            standing = everyone.setdefault(student, Standing(student))
            paper = assignment.paper(student, entries.get(student))
            if paper.record and paper.is_current:
                _fill(standing, paper.record, entries[student], late[student])
            else:
                standing.state = "not graded"
                standing.attention = [paper.handin.undecided or "Run gplab grade."]
    for student in entries:
        if everyone[student].state == "not submitted":
            everyone[student].attention = ["Has grades in the gradebook, but no submitted folder."]
    for student, origin in roster.load(course, unit).items():
        if origin.problem and student in everyone:
            everyone[student].attention.append(origin.problem)
    cells = lesson_source.marked_cells(assignment.lesson)
    questions = {
        grading(answer)["grade_id"]: "" if grading(before) else source(before)
        for before, answer in zip([{"source": ""}, *cells], cells, strict=False)
        if is_written(answer)
    }
    max_scores = assignment.scheme.max_scores | dict.fromkeys(
        questions, course.settings.written_points
    )
    return Standings(unit, max_scores, questions, [everyone[id_] for id_ in sorted(everyone)])


def _fill(standing: Standing, record: Record, entry: Entry, late: lateness.Lateness) -> None:
    waiting = any(mark.needs_marking for mark in entry.marks.values()) or any(entry.doubts())
    standing.state = "awaiting marks" if waiting else "graded"
    standing.record, standing.attention = record, [*record.attention, *entry.doubts()]
    standing.marks, standing.comments = entry.marks, entry.comments
    standing.timestamp = entry.timestamp
    standing.seconds_late, standing.late_penalty = late.seconds, late.penalty
    standing.score = round(max(entry.score - late.penalty, 0.0), 2)
