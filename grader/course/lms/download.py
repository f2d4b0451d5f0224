"""Tell whose each file of a download is, and give each uploader one student id.

`Download` reads a folder or a file per student. Each LMS has a subclass.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from nbgrader import api
from sqlalchemy import select

from grader.course.core import naming, roster
from grader.course.core.archive import File
from grader.course.core.chooser import CODE, NOT_WORK, NOTEBOOK
from grader.course.core.gradebook import UnitGradebook
from grader.course.core.roster import Origin
from grader.course.lms.times import Times


@dataclass
class Upload:
    """What one person sent."""

    key: str  # their id in the LMS, or the name of their folder
    name: str = ""
    feedback_path: str = ""
    is_late: bool = False
    files: list[File] = field(default_factory=list)  # with paths as the student gave them


Claim = tuple[Upload, PurePosixPath] | None  # whose a file is, and its path in their upload


def may_be_work(path: PurePosixPath) -> bool:
    is_typed = CODE.search(path.name) or NOTEBOOK.search(path.name)
    return path.suffix.lower() == ".zip" or bool(is_typed and not NOT_WORK.search(str(path)))


class Download:
    source = "folder"

    def __init__(self, book: UnitGradebook, times: Times) -> None:
        self.course, self.db, self.unit, self.times = book.course, book.db, book.unit, times
        self.units = self.course.known_units
        self.rows = {row.id: row for row in self.db.scalars(select(api.Student))}
        self.rosters = {name: roster.load(self.course, unit) for name, unit in self.units.items()}
        self.roster = self.rosters[self.unit.name]
        submitters = self.course.students_in("submitted", self.unit)
        self.ids = {*self.rows, *submitters, *itertools.chain(*self.rosters.values())}
        self.taken = {student.casefold() for student in self.ids}
        self.index: dict[tuple[str, str], set[str]] = defaultdict(set)  # students, by a fact
        self.notices: list[str] = []
        names = {n for u in self.units.values() for n in (u.name, u.filename.removesuffix(".py"))}
        word = rf"(?:gp-)?(?:{'|'.join(sorted(names))})(?:[-_ ]?\d\d?)?"
        self._unit_words = re.compile(rf"^{word}(?:[-_ .]+|$)|[-_ .]+{word}$", re.IGNORECASE)

    @staticmethod
    def recognises(paths: Collection[PurePosixPath]) -> bool:
        return True

    def claim(self, path: PurePosixPath) -> Claim:
        owner = self._owner(path)
        return (Upload(owner), PurePosixPath(*path.parts[1:] or path.parts)) if owner else None

    def is_student(self, upload: Upload) -> bool:
        """Asked of an upload without work. A mere folder or file may be anything."""
        return upload.key in self.ids

    def survey(self, uploads: list[Upload]) -> None:
        """Fill the index that `candidates` looks in."""
        folders = {s: o.keys.get(self.source) for r in self.rosters.values() for s, o in r.items()}
        for student in self.ids:
            if folder := folders.get(student):
                self.index["folder", folder].add(student)
            if (folder or student).casefold() == student.casefold():
                self.index["id", student.casefold()].add(student)

    def candidates(self, upload: Upload) -> set[str]:
        """The known students who could be this uploader."""
        alike = self.index["id", upload.key.casefold()]
        return self.index["folder", upload.key] or {upload.key} & alike or alike

    def wanted_id(self, upload: Upload) -> str:
        return naming.safe(upload.key)

    def describe(self, student: str, upload: Upload, is_new: bool, is_matched: bool) -> None:
        """Store what the download says about the student."""
        if is_new and student != upload.key:
            self.notices.append(f"{student} is the id given to {upload.key}")

    def sort_out(self, paths: dict[File, PurePosixPath]) -> tuple[list[Upload], set[File]]:
        """The uploads, and the files that are in one of them."""
        uploads: dict[str, Upload] = {}
        claims = {file: claim for file, path in paths.items() if (claim := self.claim(path))}
        for file, (owner, path) in claims.items():
            upload = uploads.setdefault(owner.key, owner)
            upload.feedback_path = upload.feedback_path or owner.feedback_path
            upload.is_late |= owner.is_late
            upload.files.append(replace(file, path=path))
        return list(uploads.values()), set(claims)

    def enrol(self, uploads: list[Upload]) -> dict[str, Upload]:
        """By student id: the same in every unit, and never another person's."""
        self.survey(uploads)
        known = {origin.keys.get(self.source): student for student, origin in self.roster.items()}
        enrolled = {}
        # Whoever can have their own name as their id goes first.
        for upload in sorted(
            uploads, key=lambda u: (u.key not in self.ids, u.key != naming.safe(u.key))
        ):
            student, is_matched = known.get(upload.key), False
            if student is None and len(fits := self.candidates(upload)) == 1:
                student = next(iter(fits))
                is_matched = self.source not in self.roster.get(student, Origin()).keys
                student = student if is_matched else None
            is_new, student = student is None, student or self.new_id(upload)
            origin = self.roster.setdefault(student, Origin())
            origin.keys[self.source] = upload.key
            origin.name = upload.name or origin.name
            origin.feedback_path = upload.feedback_path or origin.feedback_path
            self.add_student(student, upload)
            self.describe(student, upload, is_new, is_matched)
            enrolled[student] = upload
        self.save()
        self.db.commit()
        return dict(sorted(enrolled.items()))

    def save(self) -> None:
        for name, origins in self.rosters.items():
            if origins:
                roster.save(self.course, self.units[name], origins)

    def new_id(self, upload: Upload) -> str:
        base = self.wanted_id(upload)
        options = itertools.chain([base], (f"{base}-{n}" for n in itertools.count(2)))
        student = next(option for option in options if option.casefold() not in self.taken)
        self.taken.add(student.casefold())
        return student

    def add_student(self, student: str, upload: Upload) -> None:
        """What the instructor has entered stays."""
        if student not in self.rows:
            self.rows[student] = api.Student(id=student)
            self.db.add(self.rows[student])
        row = self.rows[student]
        if upload.name and not row.first_name and not row.last_name:
            first, _, last = re.sub(r'[<>"]', "", upload.name)[:128].rpartition(" ")
            row.first_name, row.last_name = first or None, last

    def wrapper(self, paths: Collection[PurePosixPath]) -> str | None:
        """The one folder that holds all the work, unless it is a lone student's."""
        work = list(filter(may_be_work, paths)) or list(paths)
        tops = {path.parts[0] for path in work}
        if len(tops) != 1 or any(len(path.parts) == 1 for path in work):
            return None
        top = tops.pop()
        owners = {self._owner(path.relative_to(top)) for path in work}
        is_student = top in self.ids or ("" in owners and len(owners) <= 2)
        return None if is_student and self._owner(work[0]) else top

    def _owner(self, path: PurePosixPath) -> str:
        """The student that a top folder or file is named after. exercise (1).py names nobody."""
        name = path.parts[0]
        if name.startswith("."):
            return ""
        if len(path.parts) == 1:
            name = re.sub(r"( ?\(\d+\)| - copy| copy)*(\.py|\.ipynb)?\.\w+$", "", name, flags=re.I)
        elif not self._unit_words.fullmatch(name):
            # A handout's own folders, such as tests/, are not students.
            is_work = any(path.name == unit.filename for unit in self.units.values())
            return "" if NOT_WORK.match(f"{name}/") and not is_work else name
        return self._unit_words.sub("", name).strip()
