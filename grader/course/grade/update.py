"""Bring the gradebook up to date: its points, its automatic scores and its late penalties.

Nothing else writes a unit's grades. Manual marks and comments are never changed, but a mark is
flagged while the work or the maximum is not the one that it was given for.
"""

import contextlib
import json
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from nbgrader import api
from sqlalchemy import delete, insert, select, update
from sqlalchemy.orm import selectinload

from grader.course.core import format1
from grader.course.core.course import Course
from grader.course.core.gradebook import RECORD, RECORDS, GradeRow, UnitGradebook
from grader.course.core.grades import GradeTable
from grader.course.core.lateness import DATES, Dates, Lateness
from grader.course.core.lesson import Notebook
from grader.course.core.record import Record
from grader.course.grade.marking_page import write_marking_page
from grader.course.pages.feedback import remove_page
from grader.errors import UserError
from grader.notebooks import grading
from grader.scoring import settings
from grader.tasks import Unit

NO_RESPONSE = "No response."  # nbgrader's own wording
Submitted, Sheet = api.SubmittedAssignment, api.SubmittedNotebook


@contextlib.contextmanager
def updating(
    course: Course, unit: Unit, lesson: Notebook, told: list[str], afresh: bool = False
) -> Iterator[GradeTable]:
    """The points are set first, and the penalties last. `afresh` accepts a lost gradebook."""
    has_work = bool(course.released(unit.assignment)) and any(
        course.students_in(step, unit) for step in ("submitted", "autograded")
    )
    with course.gradebook(create=afresh or not has_work) as gradebook:
        book = UnitGradebook(course, gradebook, unit)
        if (
            (afresh or not has_work)
            and _add_unit(book, lesson)
            and course.released(unit.assignment)
        ):
            told.append(f"The gradebook had lost {unit.assignment}. Any manual marks are gone.")
        table = GradeTable(book, lesson)
        RECORDS.create(book.db.connection(), checkfirst=True)
        _store(book, table.converted)
        if _set_cells(table):
            book.db.commit()
            table = GradeTable(book, lesson)
            for student, row in table.stored.items():
                if row.record and row.record.auto_scores.keys() == row.marks.keys():
                    write_marking_page(table, student, row.record)
        book.db.commit()
        yield table
        told += _set_lateness(table)


def _add_unit(book: UnitGradebook, lesson: Notebook) -> bool:
    assignment = book.gradebook.update_or_create_assignment(book.unit.assignment)
    if any(notebook.name == book.unit.name for notebook in assignment.notebooks):
        return False
    kernelspec = json.dumps(lesson["metadata"].get("kernelspec", {}))
    book.db.add(api.Notebook(name=book.unit.name, assignment=assignment, kernelspec=kernelspec))
    return True


def _set_cells(table: GradeTable) -> bool:
    """Returns whether any points changed. nbgrader would refuse once there are submissions."""
    db, notebook, changed = table.book.db, table.book.notebook, False
    cells = {grading(c)["grade_id"]: c for c in table.lesson["cells"] if grading(c).get("grade_id")}
    for kind, flag, rows in (
        (api.GradeCell, "grade", notebook.grade_cells),
        (api.SolutionCell, "solution", notebook.solution_cells),
        (api.SourceCell, "grade_id", notebook.source_cells),
    ):
        wanted = {name: cell for name, cell in cells.items() if grading(cell).get(flag)}
        known = {row.name: row for row in rows}
        for name in known.keys() - wanted.keys():
            _drop(table, known[name])
            changed = True
        for name, cell in wanted.items():
            row, points = known.get(name), float(grading(cell).get("points", 0))
            if row is None:
                row = kind(name=name, notebook=notebook)
                row.cell_type, row.max_score = cell["cell_type"], points
                db.add(row)
                changed = True
            elif kind is api.GradeCell and row.max_score != points:
                _set_points(table, row, points)
                changed = True
    return changed


def _drop(table: GradeTable, cell: Any) -> None:
    grades, comments = (getattr(cell, name, None) or [] for name in ("grades", "comments"))
    if any(map(_is_marked, grades)) or any(comment.manual_comment for comment in comments):
        raise UserError(
            f"{cell.name} of {table.unit.assignment} has manual marks or comments, which "
            "dropping it would lose. Keep it, or clear them in the formgrader first."
        )
    for row in (*grades, *comments, cell):
        table.book.db.delete(row)


def _set_points(table: GradeTable, cell: Any, points: float) -> None:
    rows = {row.id: row for row in table.stored.values()}
    for grade in cell.grades:
        if grade.auto_score:  # until it is graded again, it keeps its share
            grade.auto_score = round(grade.auto_score * points / cell.max_score, 2)
        record = rows[grade.notebook_id].record
        _recheck(grade, record, record, cell.max_score, points)
    _store(table.book, [rows[grade.notebook_id] for grade in cell.grades if _is_marked(grade)])
    cell.max_score = points


def _is_marked(grade: Any) -> bool:
    return grade.manual_score is not None or bool(grade.extra_credit)


def _recheck(grade: Any, old: Record | None, new: Record | None, was: float, now: float) -> None:
    """Decide whether a grade waits for a person, as its record or its maximum changes."""
    if not _is_marked(grade):
        grade.needs_manual_grade = grade.auto_score is None
        return
    name, given_for = grade.cell.name, None
    if old:  # a mark that is not flagged was given, or confirmed, for what the marker saw
        given_for = old.marked_for.pop(name, None)
        given_for = given_for if grade.needs_manual_grade else (old.work(name), was)
    grade.needs_manual_grade = not new or given_for != (new.work(name), now)
    if new and given_for and grade.needs_manual_grade:
        new.marked_for[name] = given_for


def enter(table: GradeTable, batch: list[GradeRow]) -> None:
    """Record each row's new `record` and `timestamp`, all in one transaction."""
    db, notebook = table.book.db, table.book.notebook
    query = select(Submitted).where(
        Submitted.assignment_id == notebook.assignment_id,
        Submitted.student_id.in_([row.student for row in batch]),
    )
    parts = (
        selectinload(Submitted.notebooks).selectinload(p) for p in (Sheet.grades, Sheet.comments)
    )
    known = {each.student_id: each for each in db.scalars(query.options(*parts))}
    for row in batch:
        if row.student not in table.stored:
            db.add(api.Student(id=row.student))
        submitted = known.get(row.student) or Submitted(
            assignment_id=notebook.assignment_id, student_id=row.student
        )
        submitted.timestamp = row.timestamp
        if not submitted.notebooks:
            submitted.notebooks.append(Sheet(id=api.new_uuid(), notebook_id=notebook.id))
        db.add(submitted)
        row.id, earlier = submitted.notebooks[0].id, table.stored.get(row.student)
        assert row.record
        _fill(submitted.notebooks[0], notebook, earlier.record if earlier else None, row.record)
    _store(table.book, batch)
    for row in batch:  # before the commit, so that no mark is ever given on an earlier page
        assert row.record
        write_marking_page(table, row.student, row.record)
        remove_page(table.course, row.student, table.unit)
    db.commit()
    for row in batch:
        format1.clear(table.course.folder("autograded", row.student, table.unit), table.unit)


def _fill(sheet: Any, notebook: Any, old: Record | None, new: Record) -> None:
    grades, scores = {grade.cell_id: grade for grade in sheet.grades}, new.auto_scores
    for cell in notebook.grade_cells:
        if (grade := grades.get(cell.id)) is None:
            sheet.grades.append(grade := api.Grade(cell_id=cell.id))
        grade.auto_score = scores[cell.name]
        _recheck(grade, old, new, cell.max_score, cell.max_score)
    comments = {comment.cell_id: comment for comment in sheet.comments}
    for cell in notebook.solution_cells:
        if (comment := comments.get(cell.id)) is None:
            sheet.comments.append(comment := api.Comment(cell_id=cell.id))
        comment.auto_comment = NO_RESPONSE if new.answers.get(cell.name) == "" else None


def withdraw(table: GradeTable, row: GradeRow) -> None:
    """Make a grade out of date. Its marks stay, tied to the work that they were given for."""
    if row.record:
        row.record.fingerprint = ""
        _store(table.book, [row])
        table.book.db.commit()


def _store(book: UnitGradebook, rows: Iterable[GradeRow]) -> None:
    _put(book, {row.id: RECORD.dump_json(row.record) for row in rows if row.record})


def _put(book: UnitGradebook, texts: dict[str, bytes]) -> None:
    if texts:
        book.db.execute(delete(RECORDS).where(RECORDS.c.id.in_(texts)))
        book.db.execute(insert(RECORDS), [{"id": k, "json": v.decode()} for k, v in texts.items()])


def _set_lateness(table: GradeTable) -> list[str]:
    book, table.stored = table.book, table.book.rows()
    lateness = table.lateness = Lateness(book, table.stored)
    told = _set_deadline(book, lateness)
    write_penalties(book, lateness, table.stored.values())
    has_setting = table.unit.name in book.course.settings.deadline
    dates = Dates((has_setting and lateness.deadline) or False, sorted(lateness.extensions))
    _put(book, {book.notebook.assignment_id: DATES.dump_json(dates)})
    # What nbgrader has removed, such as a student, takes its record along.
    kept = select(Sheet.id).union(select(api.Assignment.id))
    book.db.execute(delete(RECORDS).where(RECORDS.c.id.not_in(kept)))
    book.db.commit()
    return told


def write_penalties(book: UnitGradebook, lateness: Lateness, rows: Iterable[GradeRow]) -> None:
    """The caller commits, or does not."""
    book.notebook.assignment.duedate = lateness.deadline
    query = select(Sheet.id, Sheet.assignment_id, Sheet.late_submission_penalty)
    found = book.db.execute(query.where(Sheet.notebook_id == book.notebook.id))
    sheets = {id_: (submitted, penalty) for id_, submitted, penalty in found}
    for row in (row for row in rows if row.id):
        (submitted, penalty), extension = sheets[row.id], row.extension
        lateness.apply(row)
        if row.extension != extension:
            book.db.execute(
                update(Submitted).filter_by(id=submitted).values(extension=row.extension)
            )
        if row.late_penalty != (penalty or 0):
            values = {"late_submission_penalty": row.late_penalty or None}
            book.db.execute(update(Sheet).filter_by(id=row.id).values(values))


def _set_deadline(book: UnitGradebook, lateness: Lateness) -> list[str]:
    """Whichever of gplab.toml and nbgrader was edited last gives its deadline to the other."""
    course, unit, due = book.course, book.unit, book.notebook.assignment.duedate

    def words(moment: datetime | None) -> str:
        return f"{moment:%Y-%m-%d %H:%M} UTC" if moment else "none"

    if lateness.setting and lateness.deadline != lateness.setting:
        with settings.editing(course.root) as file:
            if due:
                local = due.replace(tzinfo=UTC).astimezone(course.settings.timezone or UTC)
                file["deadline"][unit.name] = local
            else:
                del file["deadline"][unit.name]
        del course.settings  # so that it is read again
        return [
            f"The due date of {unit.assignment} was changed in nbgrader from "
            f"{words(lateness.setting)} to {words(due)}. gplab.toml now has that deadline too."
        ]
    if due and due not in (lateness.deadline, lateness.last.deadline):
        return [
            f"The deadline of {unit.assignment} in gplab.toml ({words(lateness.deadline)}) "
            f"replaces the due date in nbgrader ({words(due)})."
        ]
    return []
