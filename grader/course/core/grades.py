"""Every student's grade in a unit. Grading, feedback, the report and export all read this.

Making the table changes nothing in the course.
"""

from dataclasses import replace
from functools import cached_property

from grader.course.core import format1, roster
from grader.course.core.course import Course
from grader.course.core.gradebook import GradeRow, UnitGradebook
from grader.course.core.lateness import Lateness
from grader.course.core.lesson import Notebook, course_lesson, handed_out, marked_cells
from grader.course.core.submission import Submission
from grader.notebooks import grading, is_written, source
from grader.scoring.files import digest
from grader.tasks import Unit


class GradeTable:
    def __init__(self, book: UnitGradebook, lesson: Notebook) -> None:
        course, unit = self.course, self.unit = book.course, book.unit
        self.book, self.lesson, self.grading = book, lesson, course.grading(unit)
        self.handed_out = handed_out(course, unit)
        cells = marked_cells(lesson)
        pairs = zip([{"source": ""}, *cells], cells, strict=False)
        written = [(before, grading(answer)) for before, answer in pairs if is_written(answer)]
        # Each question's Markdown, by the id of its answer cell.
        self.questions = {a["grade_id"]: "" if grading(q) else source(q) for q, a in written}
        self.max_scores = unit.max_scores | {a["grade_id"]: a["points"] for _, a in written}
        self.max_score = round(sum(self.max_scores.values()), 2)
        self.submitters = set(course.students_in("submitted", unit))
        self.stored = book.rows()
        self.lateness = Lateness(book, self.stored)
        self.converted: list[GradeRow] = []  # whose record was found in format 1
        for row in self.stored.values():
            if row.id and not row.record:
                self._convert(row)
        self._origins = roster.load(course, unit)

    @cached_property
    def rows(self) -> dict[str, GradeRow]:
        everyone = {*self.stored, *filter(str.isprintable, self.submitters)}
        return {student: self.row(student) for student in sorted(everyone)}

    def submission(self, student: str) -> Submission:
        folder = self.course.folder("submitted", student, self.unit)
        return Submission(self.course, self.unit, folder, self.handed_out)

    def fingerprint(self, submission: Submission) -> str:
        return digest((submission.digest, self.grading.fingerprint, list(self.questions)))

    def scored(self, submission: Submission) -> str:
        return digest((digest(submission.code), self.grading.fingerprint))

    def row(self, student: str, fingerprint: str = "") -> GradeRow:
        """Only a grade that is up to date comes with its record and marks."""
        stored = self.stored.get(student) or GradeRow(student)
        row = GradeRow(
            student, stored.first_name, stored.last_name, stored.email, stored.lms_user_id
        )
        if student not in self.submitters:
            row.attention = ["Has grades in the gradebook, but no submitted folder."] * bool(
                stored.id
            )
        elif self._is_current(stored, fingerprint):
            row = self._graded(stored)
        else:
            row.state = "not graded"
            row.attention = [self.submission(student).undecided or "Run gplab grade."]
        if student in self._origins and self._origins[student].problem:
            row.attention.append(self._origins[student].problem)
        return row

    def _is_current(self, stored: GradeRow, fingerprint: str) -> bool:
        record, marks = stored.record, stored.marks
        return bool(
            record
            and record.auto_scores == {name: mark.auto for name, mark in marks.items()}
            and self.max_scores.items() <= {(name, mark.max_score) for name, mark in marks.items()}
            and record.fingerprint
            == (fingerprint or self.fingerprint(self.submission(stored.student)))
        )

    def _graded(self, stored: GradeRow) -> GradeRow:
        assert stored.record
        row, doubts = replace(stored), list(stored.doubts())
        self.lateness.apply(row)
        row.attention = [*stored.record.attention, *doubts]
        waits = bool(doubts) or any(mark.needs_marking for mark in row.marks.values())
        if problem := stored.record.time_problem:
            waits |= self.lateness.has_policy
            row.attention.append(problem + " The grade waits for it." * self.lateness.has_policy)
        row.state = "awaiting marks" if waits else "graded"
        return row

    def _convert(self, row: GradeRow) -> None:
        submission = self.submission(row.student)
        record, is_scored, is_current = format1.load(
            row.student, submission, self.grading, self.lesson
        )
        if record:
            record.scored = self.scored(submission) * is_scored
            record.fingerprint = self.fingerprint(submission) * is_current
            row.record = record
            self.converted.append(row)


def read_grades(course: Course, unit: Unit) -> GradeTable:
    with course.gradebook() as gradebook:
        return GradeTable(UnitGradebook(course, gradebook, unit), course_lesson(course, unit))
