"""Read when each student handed in, from Moodle's worksheet or a CSV of id and time."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from pathlib import Path

from dateutil import parser

from grader.course.collect.senders import Sender
from grader.course.export.sheet import EMAIL, FULL_NAME, IDENTIFIER, Sheet
from grader.course.roster import MOODLE
from grader.errors import UserError

ID = (*IDENTIFIER, "id", "student", "student id")
TIME = ("last modified (submission)", "time", "timestamp", "submitted at")


@dataclass
class Times:
    moments: dict[str, datetime] = field(default_factory=dict)  # UTC, by participant or folded id
    # Only a worksheet has these, by participant.
    names: dict[str, str] = field(default_factory=dict)
    emails: dict[str, str] = field(default_factory=dict)

    def find(self, student: str, sender: Sender, students: Collection[str]) -> datetime | None:
        if self.names:
            return self.moments.get(sender.key) if sender.source == MOODLE else None
        bare = student.lstrip("0") if student.isdigit() else student  # as a spreadsheet saves it
        ids = (student, sender.key, "" if bare in students else bare)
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
            moment = _moment(text, zone)
        except ValueError as problem:
            raise UserError(f"{path}, line {row.line}: {text!r} {problem}.") from None
        if times.moments.setdefault(key, moment) != moment:
            raise UserError(f"{path}, line {row.line}: {key} has two times. Keep one.")
    return times


def _moment(text: str, zone: tzinfo | None) -> datetime:
    def named_zone(name: str | None, offset: int | None) -> tzinfo | None:
        if name and offset is None:
            raise ValueError  # CST and the like mean several things
        return None if offset is None else timezone(timedelta(seconds=offset))

    text = re.sub(r"(?:UTC|GMT)(?=[+-])", "", text)  # dateutil reads UTC+1 as -01:00
    year_first = bool(re.match(r"\d{4}", text))
    try:
        # Whatever is missing or could be read two ways makes these two differ.
        moment, other = (
            parser.parse(text, default=default, dayfirst=day_first, tzinfos=named_zone)
            for default, day_first in (
                (datetime(2000, 1, 1, 0, 0), False),
                (datetime(2004, 3, 2, 1, 1), not year_first),
            )
        )
        if moment != other or str(moment.year) not in text:
            raise ValueError
    except (ValueError, OverflowError):
        raise ValueError(
            "is not one clear date and time. Write it as 2027-03-01 17:00, or with an offset, "
            "as 2027-03-01 17:00 +01:00"
        ) from None
    if moment.tzinfo is None:
        if zone is None:
            raise ValueError(
                'has no time zone. Add timezone = "Europe/Paris" or the like to gplab.toml'
            )
        moment = moment.replace(tzinfo=zone)
        if moment.utcoffset() != moment.replace(fold=1).utcoffset():
            raise ValueError("falls in a change of the clocks. Add its offset, such as +01:00")
    return moment.astimezone(UTC)
