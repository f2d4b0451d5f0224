"""One unit's part of nbgrader's gradebook. Manual marks and comments are only ever read here."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from nbgrader import api
from sqlalchemy import select
from sqlalchemy.orm import selectinload

from grader.course.course import Course
from grader.course.lesson_source import Notebook
from grader.course.record import Record
from grader.errors import UserError
from grader.notebooks import NOTES_CELL, grading
from grader.tasks import Unit

NO_RESPONSE = "No response."  # nbgrader's own wording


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
class Entry:
    """One student's submission, as the gradebook has it."""

    timestamp: datetime | None
    marks: dict[str, Mark] = field(default_factory=dict)  # by cell: tasks and written answers
    comments: dict[str, str] = field(default_factory=dict)  # the marker's, by cell

    @property
    def score(self) -> float:
        return round(sum(mark.score for mark in self.marks.values()), 2)

    def doubts(self) -> Iterator[str]:
        """Manual marks that a regrade or a change of points has put in question."""
        for name, mark in self.marks.items():
            if mark.manual is not None and mark.needs_marking:
                yield f"The manual mark for {name} was given for an earlier result. Confirm it."
            if mark.manual is not None and mark.manual > mark.max_score:
                yield f"The manual mark for {name} is above its {mark.max_score:g} points."


@dataclass
class Graded:
    student: str
    timestamp: datetime | None
    record: Record
    previous: Record | None


def auto_scores(record: Record) -> dict[str, float | None]:
    """A written answer scores 0 if it is blank, and otherwise waits for a person."""
    written = {name: 0.0 if text == "" else None for name, text in record.answers.items()}
    return written | {NOTES_CELL: 0.0} | {task.name: task.score for task in record.result.tasks}


class Ledger:
    def __init__(self, course: Course, gradebook: api.Gradebook, unit: Unit) -> None:
        self.course, self.gradebook, self.unit = course, gradebook, unit
        self.db = gradebook.db

    @property
    def notebook(self) -> Any:
        return self.gradebook.find_notebook(self.unit.name, self.unit.assignment)

    def adopt(self, lesson: Notebook) -> None:
        """Make the gradebook's cells and points those of `lesson`, also after grading.

        nbgrader refuses to add or drop a cell once there are submissions.
        """
        try:
            notebook = self.notebook
        except api.MissingEntry:
            assignment = self.gradebook.update_or_create_assignment(self.unit.assignment)
            kernelspec = json.dumps(lesson["metadata"].get("kernelspec", {}))
            notebook = api.Notebook(
                name=self.unit.name, assignment=assignment, kernelspec=kernelspec
            )
            self.db.add(notebook)
        cells = {grading(c)["grade_id"]: c for c in lesson["cells"] if grading(c).get("grade_id")}
        for kind, flag, rows in (
            (api.GradeCell, "grade", notebook.grade_cells),
            (api.SolutionCell, "solution", notebook.solution_cells),
            (api.SourceCell, "grade_id", notebook.source_cells),
        ):
            wanted = {name: cell for name, cell in cells.items() if grading(cell).get(flag)}
            known = {row.name: row for row in rows}
            for name in known.keys() - wanted.keys():
                self._drop(known[name])
            for name, cell in wanted.items():
                row = known.get(name) or kind(name=name, notebook=notebook)
                if kind is not api.SolutionCell:
                    row.cell_type = cell["cell_type"]
                if kind is api.GradeCell:
                    row.max_score = float(grading(cell)["points"])
                if name not in known:
                    self.db.add(row)
        self.db.commit()

    def _drop(self, cell: Any) -> None:
        grades, comments = (
            getattr(cell, "grades", None) or [],
            getattr(cell, "comments", None) or [],
        )
        if any(g.manual_score is not None or g.extra_credit for g in grades) or any(
            comment.manual_comment for comment in comments
        ):
            raise UserError(
                f"{cell.name} of {self.unit.assignment} has manual marks or comments, which "
                "dropping it would lose. Keep it, or clear them in the formgrader first."
            )
        for row in (*grades, *comments, cell):
            self.db.delete(row)

    def entries(self) -> dict[str, Entry]:
        notebook = self.notebook
        submitted, sheet = api.SubmittedAssignment, api.SubmittedNotebook
        names = {cell.id: cell.name for cell in (*notebook.grade_cells, *notebook.solution_cells)}
        points = {cell.id: cell.max_score for cell in notebook.grade_cells}

        def rows(table: Any, *columns: Any) -> Any:
            query = select(submitted.student_id, submitted.timestamp, table.cell_id, *columns)
            query = query.join(sheet, sheet.assignment_id == submitted.id)
            query = query.join(table, table.notebook_id == sheet.id)
            return self.db.execute(
                query.where(sheet.notebook_id == notebook.id, table.cell_id.in_(names))
            )

        entries: dict[str, Entry] = {}
        grade = api.Grade
        columns = grade.auto_score, grade.manual_score, grade.extra_credit, grade.needs_manual_grade
        for student, timestamp, cell, auto, manual, extra, pending in rows(grade, *columns):
            entry = entries.setdefault(student, Entry(timestamp))
            entry.marks[names[cell]] = Mark(auto, manual, extra, points[cell], pending)
        for student, _, cell, text in rows(api.Comment, api.Comment.manual_comment):
            if text:
                entries[student].comments[names[cell]] = text
        return entries

    def enter(self, batch: Sequence[Graded]) -> None:
        """Write automatic scores, and take the write lock. The caller commits."""
        notebook, ids = self.notebook, [graded.student for graded in batch]
        students = set(self.db.scalars(select(api.Student.id).where(api.Student.id.in_(ids))))
        submitted, sheet = api.SubmittedAssignment, api.SubmittedNotebook
        query = select(submitted).where(
            submitted.assignment_id == notebook.assignment_id, submitted.student_id.in_(ids)
        )
        parts = (
            selectinload(submitted.notebooks).selectinload(p)
            for p in (sheet.grades, sheet.comments)
        )
        known = {row.student_id: row for row in self.db.scalars(query.options(*parts))}
        for graded in batch:
            if graded.student not in students:
                self.db.add(api.Student(id=graded.student))
            row = known.get(graded.student) or submitted(
                assignment_id=notebook.assignment_id, student_id=graded.student
            )
            self.db.add(row)
            row.timestamp = graded.timestamp
            if not row.notebooks:
                row.notebooks.append(sheet(notebook_id=notebook.id))
            _fill(row.notebooks[0], notebook, graded)
        self.db.flush()


def _fill(sheet: Any, notebook: Any, graded: Graded) -> None:
    scores, answers = auto_scores(graded.record), graded.record.answers
    earlier = graded.previous.answers if graded.previous else answers
    grades = {grade.cell_id: grade for grade in sheet.grades}
    for cell in notebook.grade_cells:
        if (grade := grades.get(cell.id)) is None:
            sheet.grades.append(grade := api.Grade(cell_id=cell.id))
        score = scores[cell.name]
        if grade.manual_score is None:
            grade.needs_manual_grade = score is None
        elif score != grade.auto_score or answers.get(cell.name) != earlier.get(cell.name):
            grade.needs_manual_grade = True  # the mark stands, but it was given for other work
        grade.auto_score = score
    comments = {comment.cell_id: comment for comment in sheet.comments}
    for cell in notebook.solution_cells:
        if (comment := comments.get(cell.id)) is None:
            sheet.comments.append(comment := api.Comment(cell_id=cell.id))
        comment.auto_comment = NO_RESPONSE if answers.get(cell.name) == "" else None
