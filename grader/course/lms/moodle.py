"""Moodle: its "Download all submissions" and its grading worksheet.

Participant ids differ in each assignment, so students are followed by email address or by name.
"""

import re
from collections import Counter
from collections.abc import Collection
from pathlib import PurePosixPath

from nbgrader import api
from sqlalchemy import select

from grader.course.core import naming, roster
from grader.course.core.grades import GradeTable
from grader.course.core.roster import Origin
from grader.course.lms.download import Claim, Download, Upload
from grader.course.lms.gradesheet import GradeSheet
from grader.course.lms.sheet import FULL_NAME, IDENTIFIER, Row
from grader.errors import UserError
from grader.tasks import Unit

FILE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
ANONYMOUS = "participant"  # everyone's name while marking is anonymous
GRADE = ("grade",)


def _spelling(name: str) -> str:
    return " ".join(naming.words(name))


def _twins(names: dict[str, str]) -> list[str]:
    counts = Counter(map(_spelling, filter(None, names.values())))
    return [key for key, name in names.items() if counts[_spelling(name)] > 1]


class MoodleDownload(Download):
    source = "Moodle"

    @staticmethod
    def recognises(paths: Collection[PurePosixPath]) -> bool:
        return any(FILE.fullmatch(path.parts[0]) for path in paths)

    def claim(self, path: PurePosixPath) -> Claim:
        if not (found := FILE.fullmatch(path.parts[0])):
            return None
        # Moodle splits this at its underscores, and takes the second part as the participant.
        prefix = f"{naming.safe(found['name'].replace('_', ' '))}_{found['id']}"
        feedback = f"{prefix}_assignsubmission_file_{self.unit.assignment}-feedback.html"
        own = PurePosixPath(found["file"] or "", *path.parts[1:])
        return Upload(found["id"], found["name"].strip(), feedback), own

    def is_student(self, upload: Upload) -> bool:
        return True

    def survey(self, uploads: list[Upload]) -> None:
        self.shared: set[str] = set()  # names that several people are known to have
        for row in self.rows.values():
            self.index["email", (row.email or row.id).casefold()].add(row.id)
            name = _spelling(f"{row.first_name or ''} {row.last_name or ''}")
            self.index["name", name].add(row.id)
        for name, origins in self.rosters.items():
            ours = {student: o for student, o in origins.items() if self.source in o.keys}
            names = {origin.keys[self.source]: origin.name for origin in ours.values()}
            for student, origin in ours.items():
                self.index["name", _spelling(origin.name)].add(student)
            twins = [origin.name for origin in ours.values() if origin.has_namesake]
            if name == self.unit.name:
                names |= {upload.key: upload.name for upload in uploads}
                # The worksheet also lists those who sent nothing.
                twins += (names.get(key, "") for key in _twins(self.times.names))
            self.shared.update(map(_spelling, [*twins, *(names[key] for key in _twins(names))]))
        for name, origins in self.rosters.items():
            for student, origin in list(origins.items()):
                if origin.by_name and _spelling(origin.name) in self.shared:
                    self._unlink(self.units[name], student, origin)

    def candidates(self, upload: Upload) -> set[str]:
        email, name = self._email(upload.key), _spelling(upload.name)
        if self.index["email", email] or name in ("", ANONYMOUS, *self.shared):
            return self.index["email", email]
        named = self.index["name", name] & self.rows.keys()
        return {student for student in named if not (email and self.rows[student].email)}

    def wanted_id(self, upload: Upload) -> str:
        base = naming.safe("-".join(naming.words(upload.name)) or ANONYMOUS)
        is_shared = base.casefold() in self.taken or _spelling(upload.name) in {
            ANONYMOUS,
            *self.shared,
        }
        return f"{base}-{upload.key}" if is_shared else base

    def describe(self, student: str, upload: Upload, is_new: bool, is_matched: bool) -> None:
        origin, row = self.roster[student], self.rows[student]
        origin.has_namesake = _spelling(upload.name) in self.shared
        # A worksheet would show any namesake.
        origin.by_name = (origin.by_name or is_matched) and not self.times.names.get(upload.key)
        row.email = row.email or self.times.emails.get(upload.key) or None
        if is_new and _spelling(upload.name) in self.shared - {ANONYMOUS}:
            self.notices.append(f"{student} shares a name, and has an id of their own.")

    def _email(self, participant: str) -> str:
        return self.times.emails.get(participant, "").casefold()

    def _unlink(self, unit: Unit, old: str, origin: Origin) -> None:
        """A link made on a name alone falls when a second person of that name turns up."""
        upload, origin.by_name = Upload(origin.keys[self.source], origin.name), False
        if old in self.index["email", self._email(upload.key)]:
            return
        new, origins = self.new_id(upload), self.rosters[unit.name]
        origins[new], origin.has_namesake = origins.pop(old), True
        self.add_student(new, upload)
        query = select(api.SubmittedAssignment).filter_by(student_id=old).join(api.Assignment)
        for submission in self.db.scalars(query.where(api.Assignment.name == unit.assignment)):
            submission.student = self.rows[new]
        for step in ("submitted", "autograded", "feedback"):
            before, after = (self.course.folder(step, student, unit) for student in (old, new))
            if before.exists():
                after.parent.mkdir(parents=True, exist_ok=True)
                before.rename(after)
        self.notices.append(
            f"{new} was {old} in unit {unit.name}, but two people have that name. The work and "
            "its marks have moved. Move any extension in gplab.toml too."
        )


class Worksheet(GradeSheet):
    source = "Moodle"
    description = "a Moodle worksheet (Identifier, Grade, ...)"
    layout = (IDENTIFIER, GRADE)

    def key(self, row: Row) -> str:
        return self.sheet.participant(row)

    def maxima(self, column: int) -> list[tuple[Row, str]]:
        return [(row, self.sheet.text(row, ("maximum grade",))) for row in self.keys]

    def why_left(self, row: Row, grade: str) -> str | None:
        is_locked = self.sheet.text(row, ("grade can be changed",)).lower() == "no"
        return "locked in Moodle" if is_locked else None

    def is_another(self, row: Row, origin: Origin) -> bool:
        """A group's download has the group's id where a participant's would be."""
        ours, theirs = (
            set(re.findall(r"[a-z]{2,}", name.lower().replace("'", ""))) - {ANONYMOUS}
            for name in (origin.name, self.sheet.text(row, FULL_NAME))
        )
        return self.source in origin.keys and bool(ours and theirs) and not ours & theirs

    def columns(self, tables: list[GradeTable], chosen: str | None) -> dict[GradeTable, int | None]:
        """A worksheet is for one assignment, and its participant ids tell which."""

        def fits(table: GradeTable) -> bool:
            origins = roster.load(table.course, table.unit).values()
            return any(self.by_key[origin.keys.get(self.source, "")] for origin in origins)

        if chosen and chosen.lower() not in GRADE:
            raise UserError("--column is for Canvas. In a Moodle worksheet, Grade is filled in.")
        if self.sheet.column(("scale",)) is not None:
            raise UserError(f"{self.sheet.path} grades on a scale. Set Moodle to grade in points.")
        if len(fitting := list(filter(fits, tables)) or tables) > 1:
            raise UserError("A Moodle worksheet is for one unit. Say which one with --unit.")
        return dict.fromkeys(fitting, self.sheet.column(GRADE))
