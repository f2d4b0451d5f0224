"""Grade a unit into the gradebook. `gplab grade` and nbgrader's autograde both come here."""

import contextlib
import fnmatch
import time
from collections.abc import Callable, Generator
from dataclasses import dataclass, replace

from grader.checks.result import Result
from grader.course.core.course import Course
from grader.course.core.gradebook import GradeRow
from grader.course.core.grades import GradeTable
from grader.course.core.lesson import course_lesson
from grader.course.grade import update
from grader.course.grade.marking_page import has_marking_page
from grader.course.grade.review import make_record
from grader.course.grade.summary import Summary, show_progress
from grader.errors import GraderFault, UserError
from grader.runner.limits import MAX_SOURCE_BYTES
from grader.scoring.pool import score_all
from grader.tasks import Unit
from grader.terminal import wrap

# Results are committed in batches: often enough that a kill loses little work.
BATCH_SIZE, BATCH_SECONDS = 200, 1.0


@dataclass(frozen=True)
class Request:
    students: str = "*"  # an id, or a pattern as in nbgrader
    force: bool = False
    afresh: bool = False  # go on even if the gradebook has been lost
    confined: bool = True
    workers: int | None = None
    create_students: bool = True

    def among(self, students: list[str]) -> list[str]:
        pattern = self.students
        return [pattern] if pattern in students else fnmatch.filter(students, pattern)


def grade_units(
    course: Course, units: list[Unit], request: Request, say: Callable[[str], None] = print
) -> list[GradeTable]:
    """Grade, and tell how it went. A fault of the grader is raised once the rest is done."""
    if request.students != "*":
        units = [unit for unit in units if request.among(course.students_in("submitted", unit))]
        if not units:
            raise UserError(f"There is no submission from {request.students}.")
    summaries = []
    for unit in units:
        summaries.append(summary := _grade(course, unit, request))
        for line in summary.lines():
            say(line)
    if faults := {s: fault for summary in summaries for s, fault in summary.faults.items()}:
        causes = "\n".join(dict.fromkeys(faults.values()))
        students = wrap(", ".join(sorted(faults)), "No score was recorded for: ", "  ")
        raise GraderFault(f"{causes}\n{students}")
    return [summary.table for summary in summaries]


def _grade(course: Course, unit: Unit, request: Request) -> Summary:
    told: list[str] = []
    with update.updating(course, unit, course_lesson(course, unit), told, request.afresh) as table:
        summary = Summary(table, request.among(sorted(table.submitters)), told)
        due = [s for s in summary.students if _is_due(table, s, request, summary)]
        batch, committed = [], time.monotonic()
        with contextlib.closing(_results(table, due, request)) as results:
            for done, (student, scored, result, version) in enumerate(results, 1):
                submission = table.submission(student)  # read again: a class may not fit in memory
                if isinstance(result, GraderFault):
                    summary.faults[student] = str(result)
                elif scored == table.scored(submission):
                    record = make_record(table, submission, result, version)
                    batch.append(GradeRow(student, record=record, timestamp=submission.timestamp))
                    summary.graded[student] = record
                    summary.without_notebook += not submission.files.notebooks
                if len(batch) >= BATCH_SIZE or time.monotonic() - committed > BATCH_SECONDS:
                    update.enter(table, batch)
                    batch, committed = [], time.monotonic()
                show_progress(unit, done, len(due))
        update.enter(table, batch)
    for student in due:
        new = summary.graded.get(student)
        table.rows[student] = table.row(student, new.fingerprint if new else "")
    return summary


def _is_due(table: GradeTable, student: str, request: Request, summary: Summary) -> bool:
    if not student.isprintable():
        summary.refused[ascii(student)] = "Rename the folder: its name is not text."
    elif student not in table.stored and not request.create_students:
        summary.refused[student] = "The student is not in the gradebook, and create_student is off."
    elif table.rows[student].record and not request.force:
        return not has_marking_page(table, student)
    elif not table.submission(student).undecided:
        return True
    elif student in table.stored:
        update.withdraw(table, table.stored[student])
        table.rows[student] = table.row(student)
    return False


def _results(
    table: GradeTable, students: list[str], request: Request
) -> Generator[tuple[str, str, Result | GraderFault, str], None, None]:
    """Each student, a digest of what was scored, the result, and the version that gave it."""
    grading, to_run, files = replace(table.grading, confined=request.confined), [], []
    for student in students:
        submission, earlier = table.submission(student), table.stored.get(student)
        scored, record = table.scored(submission), earlier.record if earlier else None
        if record and record.scored == scored and not request.force:
            yield student, scored, record.result, record.version
        elif submission.code is None:
            why = f"No {grading.unit.filename} could be read from what was handed in."
            result = Result.unmarked(grading.unit.name, grading.unit.max_scores, why)
            yield student, scored, result, grading.version
        else:
            to_run.append((student, scored))
            files.append(submission.code[: MAX_SOURCE_BYTES + 1])
    if files:
        with contextlib.closing(score_all(grading, files, request.workers)) as results:
            yield from ((*to_run[i], result, grading.version) for i, result in results)
