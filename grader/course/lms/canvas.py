"""Canvas: its "Download Submissions" and its gradebook export."""

import re
from collections.abc import Collection
from functools import cached_property
from pathlib import PurePosixPath

from grader.course.core import naming
from grader.course.core.gradebook import GradeRow
from grader.course.core.grades import GradeTable
from grader.course.lms.download import Claim, Download, Upload, may_be_work
from grader.course.lms.gradesheet import GradeSheet
from grader.course.lms.sheet import Row
from grader.errors import UserError
from grader.tasks import Unit

# With anonymous marking there is no name. A text or link entry has no attachment.
FILE = re.compile(
    r"(?:(?P<name>.*?)_)??(?P<late>LATE_)?(?P<id>\d+|anon_[a-z0-9]{5})_"
    r"(?:(?P<attachment>\d+)_|(?=(?:text|link)\.html$))(?P<file>.+)",
    re.IGNORECASE,
)
NOT_GRADES = re.compile(r"student|(last|first)name|(sis .*|integration )?id|root account|section")
ASSIGNMENT = re.compile(r"(.*?) ?\((\d+)\)")  # Canvas adds the assignment's id to its name


class CanvasDownload(Download):
    source = "Canvas"

    @staticmethod
    def recognises(paths: Collection[PurePosixPath]) -> bool:
        """The pattern is loose enough to fit ada_2027_03_exercise.py, so ask more of it."""
        found = list(filter(None, map(FILE.fullmatch, {path.parts[0] for path in paths})))
        one_name_each = len({m["id"] for m in found}) == len({(m["id"], m["name"]) for m in found})
        others = {path.parts[0] for path in paths if may_be_work(path)} - {m[0] for m in found}
        return bool(found) and one_name_each and len(found) >= len(others)

    def claim(self, path: PurePosixPath) -> Claim:
        if not (found := FILE.fullmatch(path.parts[0])):
            return None
        upload = Upload(found["id"], found["name"] or "", is_late=bool(found["late"]))
        if found["attachment"]:  # Canvas ignores a file that names none of the student's uploads
            prefix = naming.safe(upload.name) + "_" if upload.name else ""
            upload.feedback_path = f"{prefix}{found['id']}_{found['attachment']}_feedback.html"
        return upload, PurePosixPath(found["file"], *path.parts[1:])

    def is_student(self, upload: Upload) -> bool:
        return True

    def survey(self, uploads: list[Upload]) -> None:
        for row in self.rows.values():
            self.index["user id", row.lms_user_id].add(row.id)

    def candidates(self, upload: Upload) -> set[str]:
        is_linked = upload.key in self.rows and self.rows[upload.key].lms_user_id
        return self.index["user id", upload.key] or (
            set() if is_linked else {upload.key} & self.ids
        )

    def describe(self, student: str, upload: Upload, is_new: bool, is_matched: bool) -> None:
        if upload.key.isdigit():
            self.rows[student].lms_user_id = upload.key


class CanvasGradebook(GradeSheet):
    source = "Canvas"
    description = "a Canvas gradebook (Student, ID, ...)"
    layout = (("id",), ("student", "lastname", "sis login id"))

    @cached_property
    def _points_row(self) -> Row | None:
        others = (row for row in self.sheet.rows if row not in self.keys)
        return next((row for row in others if "points possible" in map(str.lower, row.texts)), None)

    def key(self, row: Row) -> str:
        return self.sheet.id(row, ("id",))

    def maxima(self, column: int) -> list[tuple[Row, str]]:
        return [(self._points_row, self._points_row[column])] if self._points_row else []

    def why_left(self, row: Row, grade: str) -> str | None:
        return {"ex": "excused in Canvas", "n/a": "not assigned in Canvas"}.get(grade.lower())

    def rows_of(self, student: GradeRow, ids: set[str]) -> set[Row]:
        if student.lms_user_id:
            return self.by_key[student.lms_user_id] or super().rows_of(student, ids)
        return self.by_key[student.student] | super().rows_of(student, ids)

    def columns(self, tables: list[GradeTable], chosen: str | None) -> dict[GradeTable, int | None]:
        if chosen and len(tables) > 1:
            raise UserError("--column is for one unit. Say which one with --unit.")
        found = {table: self._column(table.unit, chosen) for table in tables}
        if all(column is None for column in found.values()):
            wanted = repr(chosen) if chosen else " or ".join(t.unit.assignment for t in tables)
            titles = ", ".join(filter(ASSIGNMENT.fullmatch, self.sheet.titles)) or "none"
            raise UserError(
                f"{self.sheet.path} has no assignment called {wanted}. Choose one with --column. "
                f"Its assignments are: {titles}."
            )
        return found

    def _column(self, unit: Unit, chosen: str | None) -> int | None:
        def squashed(text: str) -> str:
            return "".join(naming.words(text))

        fits = []
        for index, title in enumerate(self.sheet.titles):
            name, id_ = found.groups() if (found := ASSIGNMENT.fullmatch(title)) else (title, "")
            read_only = self._points_row and self._points_row[index].lower() == "(read only)"
            if read_only or NOT_GRADES.fullmatch(title.lower()):
                continue
            if chosen:
                is_it = " ".join(chosen.lower().split()) in (title.lower(), name.lower(), id_)
            else:
                is_it = squashed(name) in map(squashed, (unit.name, unit.assignment, unit.title))
                words = f"{squashed(unit.assignment)}(?![0-9])"  # gp-hw1 is not gp-hw10
                is_it |= bool(id_ and re.search(words, squashed(name)))
            if is_it:
                fits.append(index)
        if len(fits) > 1:
            titles = ", ".join(self.sheet.titles[index] for index in fits)
            raise UserError(f"Several columns fit {unit.name}: {titles}. Choose with --column.")
        return fits[0] if fits else None
