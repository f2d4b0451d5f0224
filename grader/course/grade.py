"""Grade a unit into the gradebook. `gplab grade` and nbgrader's autograde both come here."""

import contextlib
import fnmatch
import shutil
import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field, replace

from nbgrader.api import Student
from sqlalchemy import select

from grader.checks.result import Result
from grader.course import lateness, record
from grader.course.assignment import Assignment, Paper
from grader.course.course import Course
from grader.course.handin import SECRET, TIMESTAMP
from grader.course.ledger import Graded
from grader.course.pages import autograded
from grader.course.review import make_record
from grader.errors import GraderFault
from grader.marking.files import update, write_whole
from grader.marking.pool import score_all
from grader.marking.scheme import Scheme
from grader.tasks import Unit

# Results are committed in batches: often enough that a kill loses little work.
BATCH_SIZE, BATCH_SECONDS = 200, 1.0


@dataclass(frozen=True)
class Request:
    students: str = "*"  # an id, or a pattern as in nbgrader
    force: bool = False
    confined: bool = True
    workers: int | None = None
    create_students: bool = True


@dataclass
class Summary:
    graded: list[str] = field(default_factory=list)
    scores: dict[str, Result] = field(default_factory=dict)  # also of those up to date
    attention: dict[str, list[str]] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    without_notebook: int = 0  # of those just graded, where there are written questions

    def note(self, student: str, *reasons: str) -> None:
        if reasons:
            self.attention.setdefault(student, []).extend(reasons)


def grade(
    course: Course, unit: Unit, request: Request, progress: Callable[[int, int], None]
) -> Summary:
    summary = Summary()
    with course.gradebook() as gradebook:
        assignment = Assignment(course, gradebook, unit)
        due = list(_out_of_date(assignment, request, summary))
        scheme = replace(assignment.scheme, confined=request.confined)
        batch: list[tuple[Paper, record.Record]] = []
        committed = time.monotonic()
        with contextlib.closing(_results(scheme, due, request.workers)) as results:
            for done, (paper, result) in enumerate(results, 1):
                student = paper.handin.student
                if isinstance(result, GraderFault):
                    summary.faults[student] = str(result)
                else:
                    batch.append((paper, new := make_record(assignment, paper, result)))
                    summary.graded.append(student)
                    summary.scores[student] = result
                    summary.without_notebook += bool(new.answers) and not paper.handin.notebook
                    summary.note(student, *new.attention)
                if len(batch) >= BATCH_SIZE or time.monotonic() - committed > BATCH_SECONDS:
                    _commit(assignment, batch)
                    batch, committed = [], time.monotonic()
                progress(done, len(due))
        _commit(assignment, batch)
        entries = assignment.ledger.entries()
        lateness.settle(assignment.ledger, entries)
        for student in summary.scores:
            summary.note(student, *entries[student].doubts())
        if request.students == "*":
            known = set(gradebook.db.scalars(select(Student.id)))
            for student in course.settings.extensions_for(unit, known).keys() - known:
                summary.note(
                    student, "Has an extension in gplab.toml, but is not in the gradebook."
                )
    return summary


def matching(students: list[str], pattern: str) -> list[str]:
    return [pattern] if pattern in students else fnmatch.filter(students, pattern)


def _out_of_date(assignment: Assignment, request: Request, summary: Summary) -> Iterator[Paper]:
    chosen = matching(assignment.course.submitters(assignment.unit), request.students)
    entries = assignment.ledger.entries()
    enrolled = set(assignment.ledger.db.scalars(select(Student.id)))
    assignment.ledger.db.commit()  # hold no read lock while the files are read
    for student in chosen:
        paper = assignment.paper(student, entries.get(student))
        if not student.isprintable():
            summary.note(ascii(student), "Not graded. Rename the folder: its name is not text.")
        elif paper.handin.undecided:
            summary.note(student, f"Not graded. {paper.handin.undecided}")
        elif student not in enrolled and not request.create_students:
            summary.note(student, "Not graded: not in the gradebook, and create_student is off.")
        elif paper.record and paper.is_current and not request.force:
            summary.scores[student] = paper.record.result
            summary.note(student, *paper.record.attention)
        else:
            yield paper


def _results(
    scheme: Scheme, papers: list[Paper], workers: int | None
) -> Generator[tuple[Paper, Result | GraderFault], None, None]:
    runnable = [paper for paper in papers if paper.handin.code is not None]
    if runnable:
        files = [paper.handin.code or b"" for paper in runnable]
        with contextlib.closing(score_all(scheme, files, workers)) as scored:
            yield from ((runnable[position], result) for position, result in scored)
    for paper in papers:
        if paper.handin.code is None:
            yield paper, Result.unmarked(scheme.unit.name, scheme.max_scores, paper.handin.no_code)


def _commit(assignment: Assignment, batch: list[tuple[Paper, record.Record]]) -> None:
    """Records go last: until one is written, the next run grades that student again."""
    course, unit, ledger = assignment.course, assignment.unit, assignment.ledger
    if not batch:
        return
    ledger.enter([Graded(p.handin.student, p.handin.timestamp, new, p.record) for p, new in batch])
    for paper, new in batch:
        handin = paper.handin
        if new != paper.record:
            shutil.rmtree(course.folder("feedback", handin.student, unit), ignore_errors=True)
        folder = course.folder("autograded", handin.student, unit)
        files = {unit.filename: handin.code, TIMESTAMP: None, SECRET: None} | handin.exchange_files
        for name, data in files.items():
            update(folder / name, data)
        write_whole(folder / unit.notebook, autograded.notebook_text(unit, assignment.lesson, new))
    ledger.db.commit()
    for paper, new in batch:
        folder = course.folder("autograded", paper.handin.student, unit)
        write_whole(folder / record.FILENAME, new.to_json())
