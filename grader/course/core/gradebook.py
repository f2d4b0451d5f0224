"""Read one unit's part of nbgrader's gradebook. Only `grade/update.py` writes it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, Literal

from nbgrader import api
from pydantic import TypeAdapter, ValidationError
from sqlalchemy import Column, MetaData, String, Table, Text, inspect, select

from grader.course.core.course import Course, lost_gradebook
from grader.course.core.record import Record
from grader.tasks import Unit

# Our one table: JSON about a row of nbgrader's own, so that both change in one transaction.
RECORDS = Table(
    "gplab_record", MetaData(), Column("id", String(32), primary_key=True), Column("json", Text)
)
RECORD = TypeAdapter(Record)
# "not graded" includes work whose grade is out of date. "awaiting marks" has its code graded,
# but something is left for a person: an answer, a mark to confirm or the time of handing in.
State = Literal["not submitted", "not graded", "awaiting marks", "graded"]


@dataclass
class Mark:
    auto: float | None
    manual: float | None
    extra_credit: float | None
    max_score: float
    needs_marking: bool

    @property
    def score(self) -> float:
        """As nbgrader adds it up."""
        base = self.auto if self.manual is None else self.manual
        return 0.0 if base is None else base + (self.extra_credit or 0.0)


@dataclass
class GradeRow:
    """One student in one unit."""

    student: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_user_id: str = ""
    state: State = "not submitted"
    attention: list[str] = field(default_factory=list)
    id: str = ""  # of nbgrader's submitted notebook, if the student has one
    record: Record | None = None
    marks: dict[str, Mark] = field(default_factory=dict)  # by cell
    comments: dict[str, str] = field(default_factory=dict)  # the marker's, by cell
    timestamp: datetime | None = None
    extension: timedelta | None = None
    seconds_late: float = 0
    late_penalty: float = 0

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip() or self.student

    @property
    def raw_score(self) -> float:
        """Unmarked answers count as 0."""
        return round(sum(mark.score for mark in self.marks.values()), 2)

    @property
    def score(self) -> float:
        return round(max(self.raw_score - self.late_penalty, 0.0), 2)

    def doubts(self) -> Iterator[str]:
        """Manual marks that other work or a change of points has put in question."""
        for name, mark in self.marks.items():
            if mark.needs_marking and (mark.manual is not None or mark.extra_credit):
                yield (
                    f"The manual mark for {name} was given for an earlier result or another "
                    "maximum. Confirm it."
                )
            elif mark.manual is not None and mark.manual > mark.max_score:
                yield f"The manual mark for {name} is above its {mark.max_score:g} points."


class UnitGradebook:
    def __init__(self, course: Course, gradebook: api.Gradebook, unit: Unit) -> None:
        self.course, self.gradebook, self.db, self.unit = course, gradebook, gradebook.db, unit

    @cached_property
    def notebook(self) -> Any:
        try:
            return self.gradebook.find_notebook(self.unit.name, self.unit.assignment)
        except api.MissingEntry:
            raise lost_gradebook(f"The gradebook no longer has {self.unit.assignment}") from None

    def stored(self, ids: Any) -> dict[str, str]:
        """Our JSON for these ids. A gradebook of format 1 has none."""
        if not inspect(self.db.connection()).has_table(RECORDS.name):
            return {}
        return dict(self.db.execute(select(RECORDS).where(RECORDS.c.id.in_(ids))).all())

    def rows(self) -> dict[str, GradeRow]:
        """Every student of the course, with what is stored, whether or not it is up to date."""
        who, submitted, sheet = api.Student, api.SubmittedAssignment, api.SubmittedNotebook
        people = select(who.id, who.first_name, who.last_name, who.email, who.lms_user_id)
        rows = {
            id_: GradeRow(id_, first or "", last or "", email or "", lms_id or "")
            for id_, first, last, email, lms_id in self.db.execute(people)
        }
        ours = select(sheet.id).where(sheet.notebook_id == self.notebook.id)
        query = ours.add_columns(submitted.student_id, submitted.timestamp, submitted.extension)
        by_id, records = {}, self.stored(ours)
        for id_, student, timestamp, extension in self.db.execute(query.join(submitted)):
            row = by_id[id_] = rows[student]
            row.id, row.timestamp, row.extension = id_, timestamp, extension
            row.record = read_record(records.get(id_, ""))

        def by_cell(cells: list[Any], table: Any, *columns: Any) -> Iterator[Any]:
            known = {cell.id: cell for cell in cells}
            query = select(table.notebook_id, table.cell_id, *columns)
            for id_, cell, *values in self.db.execute(query.where(table.cell_id.in_(known))):
                if id_ in by_id:
                    yield by_id[id_], known[cell], *values

        grade, comment = api.Grade, api.Comment
        columns = grade.auto_score, grade.manual_score, grade.extra_credit, grade.needs_manual_grade
        for row, cell, *scores, pending in by_cell(self.notebook.grade_cells, grade, *columns):
            auto, manual, extra = scores
            row.marks[cell.name] = Mark(auto, manual, extra, cell.max_score, pending)
        for row, cell, text in by_cell(
            self.notebook.solution_cells, comment, comment.manual_comment
        ):
            if text:
                row.comments[cell.name] = text
        return rows


def read_record(text: str | bytes) -> Record | None:
    """None if it is unusable. The work is then graded again, and its marks need confirming."""
    try:
        return RECORD.validate_json(text)
    except ValidationError:
        return None
