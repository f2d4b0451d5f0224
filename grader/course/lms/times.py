"""Read when each student handed in, from Moodle's worksheet or a CSV of id and time."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from pathlib import Path

from grader.course.lms.sheet import EMAIL, FULL_NAME, IDENTIFIER, Sheet
from grader.errors import UserError
from grader.scoring.times import read_time

ID = (*IDENTIFIER, "id", "student", "student id")
TIME = ("last modified (submission)", "time", "timestamp", "submitted at")


@dataclass
class Times:
    moments: dict[str, datetime] = field(default_factory=dict)  # UTC, by participant or folded id
    # Only a worksheet has these, by participant.
    names: dict[str, str] = field(default_factory=dict)
    emails: dict[str, str] = field(default_factory=dict)

    def find(self, student: str, key: str, students: Collection[str]) -> datetime | None:
        if self.names:
            return self.moments.get(key)
        bare = student.lstrip("0") if student.isdigit() else student  # as a spreadsheet saves it
        ids = (student, key, "" if bare in students else bare)
        return next(filter(None, (self.moments.get(id_.casefold()) for id_ in ids)), None)


def read_times(path: Path, zone: tzinfo | None) -> Times:
    sheet = Sheet(path, "a Moodle worksheet, or a CSV with the columns id and time", [ID, TIME])
    times, is_worksheet = Times(), sheet.column(IDENTIFIER) is not None
    for row in sheet.rows:
        key = sheet.participant(row) if is_worksheet else sheet.id(row, ID).casefold()
        if key and is_worksheet:
            times.names[key], times.emails[key] = sheet.text(row, FULL_NAME), sheet.text(row, EMAIL)
        if not key or (text := sheet.text(row, TIME)) in ("", "-"):
            continue
        try:
            moment = read_time(text, zone)
        except ValueError as problem:
            raise UserError(f"{path}, line {row.line}: {text!r} {problem}.") from None
        if times.moments.setdefault(key, moment) != moment:
            raise UserError(f"{path}, line {row.line}: {key} has two times. Keep one.")
    return times
