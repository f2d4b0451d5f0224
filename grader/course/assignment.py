"""One unit in one course: what was handed in, and whose grades are up to date."""

import hashlib
import json
from dataclasses import dataclass

from nbgrader.api import Gradebook

from grader.course import lesson_source
from grader.course.course import Course
from grader.course.handin import Handin, read_handin
from grader.course.ledger import Entry, Ledger, auto_scores
from grader.course.record import Record
from grader.tasks import Unit


@dataclass
class Paper:
    handin: Handin
    fingerprint: str  # that an up-to-date record has
    record: Record | None
    is_current: bool


class Assignment:
    """Opening one carries the settings' points into the gradebook."""

    def __init__(self, course: Course, gradebook: Gradebook, unit: Unit) -> None:
        self.course, self.unit = course, unit
        self.scheme = course.scheme(unit)
        file = course.folder("source", ".", unit) / unit.notebook
        source = lesson_source.read_notebook(file.read_bytes(), file)
        self.lesson = lesson_source.fit(source, unit, course.settings)
        self.ledger = Ledger(course, gradebook, unit)
        self.ledger.adopt(self.lesson)
        marked = json.dumps(lesson_source.marked_cells(self.lesson), sort_keys=True)
        self._terms = hashlib.sha256((self.scheme.fingerprint + marked).encode()).hexdigest()

    def paper(self, student: str, entry: Entry | None) -> Paper:
        handin = read_handin(
            student, self.course.folder("submitted", student, self.unit), self.unit
        )
        fingerprint = hashlib.sha256((self._terms + handin.digest).encode()).hexdigest()
        folder = self.course.folder("autograded", student, self.unit)
        record = Record.load(folder)
        is_current = bool(
            record
            and entry
            and record.fingerprint == fingerprint
            and entry.timestamp == handin.timestamp
            and (folder / self.unit.notebook).exists()
            and self._agrees(record, entry)
        )
        return Paper(handin, fingerprint, record, is_current)

    @staticmethod
    def _agrees(record: Record, entry: Entry) -> bool:
        return auto_scores(record) == {name: mark.auto for name, mark in entry.marks.items()}
