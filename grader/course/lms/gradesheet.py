"""Fill final grades into an LMS's own sheet. Where a row is not certain, it stays as it is."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import ClassVar

from grader.course.core import roster
from grader.course.core.gradebook import GradeRow
from grader.course.core.grades import GradeTable
from grader.course.core.roster import Origin
from grader.course.lms.sheet import EMAIL, ROUNDED, Names, Row, Sheet, number, plain_id
from grader.errors import UserError
from grader.terminal import Digest, wrap

NO_ROW = "no row"
# Where a student who was not collected from this LMS may be found.
OTHER_IDS = [("sis user id",), ("sis login id",), ("id number",), ("username",), EMAIL]


class GradeSheet:
    """Each LMS has a subclass."""

    source: ClassVar[str]
    description: ClassVar[str]
    layout: ClassVar[Sequence[Names]]  # the columns that its header must have

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.keys = {row: key for row in sheet.rows if (key := self.key(row)).isdigit()}
        self.by_key: dict[str, set[Row]] = defaultdict(set)
        self._by_other_id: dict[str, set[Row]] = defaultdict(set)
        for row, key in self.keys.items():
            self.by_key[key].add(row)
            for other in filter(None, (plain_id(sheet.text(row, names)) for names in OTHER_IDS)):
                self._by_other_id[other.casefold()].add(row)
        # A spreadsheet strips the leading zeros of every number, or of none.
        self._has_zeros = any(id_.isdigit() and id_[0] == "0" for id_ in self._by_other_id)

    def key(self, row: Row) -> str:
        """The LMS's id for the student in this row."""
        raise NotImplementedError

    def columns(self, tables: list[GradeTable], chosen: str | None) -> dict[GradeTable, int | None]:
        """The units that this sheet is for, and the column of each."""
        raise NotImplementedError

    def maxima(self, column: int) -> list[tuple[Row, str]]:
        """Each place where the sheet states the column's maximum."""
        raise NotImplementedError

    def why_left(self, row: Row, grade: str) -> str | None:
        """Why the LMS wants this grade left alone, if it does."""
        raise NotImplementedError

    def is_another(self, row: Row, origin: Origin) -> bool:
        """Whether a row with the student's id is someone else's all the same."""
        return False

    def rows_of(self, student: GradeRow, ids: set[str]) -> set[Row]:
        """For a student who was not collected from this LMS."""
        rows = set()
        for id_ in filter(None, (student.student, student.email, student.lms_user_id)):
            rows |= self._by_other_id[id_.casefold()]
            if id_.isdigit() and not self._has_zeros and id_.lstrip("0") not in ids:
                rows |= self._by_other_id[id_.lstrip("0")]
        return rows

    def fill(self, tables: list[GradeTable], chosen: str | None, rescale: bool) -> list[str]:
        lines = []
        for table, column in self.columns(tables, chosen).items():
            if column is None:
                lines.append(f"{table.unit.assignment}: no column. Use --unit and --column.")
            else:
                lines += self._fill(table, column, rescale)
        return lines

    def _fill(self, table: GradeTable, column: int, rescale: bool) -> list[str]:
        origins = roster.load(table.course, table.unit)
        scale, out_of = self._scale(table, column, rescale)
        owners, unplaced = self._match(table, origins)
        mark, filled, told = self._decimal_mark(column), 0, Digest()
        for row, key in self.keys.items():
            student, before = owners.get(row), row[column]
            label = f"{self.sheet.text(row, ('full name', 'student', 'lastname'))} ({key})".lstrip()
            reason = self.why_left(row, before) or _why_no_grade(student, origins)
            if reason or not student:
                told.add(f"Not filled, {reason}", label + f" keeps {before}" * bool(before))
                continue
            filled += 1
            grade = number(student.score * scale)
            if _value(before) != float(grade):
                self.sheet.set(row, column, grade.replace(".", mark))
                if before.strip("-"):
                    told.add("Changed", f"{label} from {before} to {grade}")
        for student in (table.rows[id_] for id_ in sorted(unplaced)):
            score = f"{student.score:g}" if student.state == "graded" else student.state
            told.add(
                "Not placed in the sheet",
                f"{student.student} ({score}): {unplaced[student.student]}",
            )
        title = self.sheet.titles[column]
        head = f"filled {title!r} for {filled} of {len(self.keys)} students, {out_of}."
        return [wrap(f"{table.unit.assignment}: {head}"), *told.lines()]

    def _match(
        self, table: GradeTable, origins: roster.Roster
    ) -> tuple[dict[Row, GradeRow], dict[str, str]]:
        """Whose each row is, and for the other students who sent something, why none is theirs."""
        claims: dict[Row, list[str]] = defaultdict(list)
        unplaced, ids = {}, set(table.rows)
        for id_, student in table.rows.items():
            if student.state == "not submitted" and id_ not in origins:
                continue
            origin = origins.get(id_, Origin())
            if key := origin.keys.get(self.source):
                rows = self.by_key[key] or self.by_key[key.lstrip("0")]
            else:
                rows = self.rows_of(student, ids)
            if len(rows) != 1:
                lines = " and ".join(map(str, sorted(row.line for row in rows)))
                unplaced[id_] = f"lines {lines} all fit" if rows else NO_ROW
            elif self.is_another(row := next(iter(rows)), origin):
                unplaced[id_] = f"line {row.line} has their id but another name"
            else:
                claims[row].append(id_)
        for row, fitting in claims.items():
            if len(fitting) > 1:
                unplaced |= dict.fromkeys(fitting, f"line {row.line} fits {' and '.join(fitting)}")
        for text, rows in self._by_other_id.items() if NO_ROW in unplaced.values() else ():
            if rows and ROUNDED.fullmatch(text):
                raise self.sheet.rounded(min(rows, key=lambda row: row.line), text.upper())
        if not claims and set(unplaced.values()) == {NO_ROW}:
            raise UserError(
                f"No row of {self.sheet.path} is a student of {table.unit.assignment}, such as "
                f"{next(iter(unplaced))}. Is it the sheet of another assignment or course?"
            )
        return {row: table.rows[ids[0]] for row, ids in claims.items() if len(ids) == 1}, unplaced

    def _scale(self, table: GradeTable, column: int, rescale: bool) -> tuple[float, str]:
        path, stated = self.sheet.path, [(row, text) for row, text in self.maxima(column) if text]
        for row, text in stated:
            if _value(text) is None:
                raise UserError(f"{path}, line {row.line}: the maximum {text!r} is not a number.")
        if len(maxima := {_value(text) for _, text in stated}) > 1:
            raise UserError(f"{path} has several maximum grades. Download it again.")
        ours, theirs = table.max_score, next(iter(maxima), None)
        if theirs == ours or (theirs is None and not rescale):
            return 1.0, f"out of {ours:g}" + ". The sheet states no maximum" * (theirs is None)
        if not theirs or not ours:
            raise UserError(
                f"{path} gives {self.sheet.titles[column]!r} no points. Make it worth {ours:g} in "
                f"{self.source} and download the sheet again."
            )
        if not rescale:
            raise UserError(
                f"{table.unit.assignment} is out of {ours:g}, but {path} says {theirs:g}. Make the "
                "two agree, or add --rescale to scale the grades."
            )
        return theirs / ours, f"rescaled from {ours:g} to {theirs:g}"

    def _decimal_mark(self, column: int) -> str:
        """As the sheet's own numbers have it, those about this grade first."""
        rows, titles = self.sheet.rows, self.sheet.titles
        scores = (n for n, title in enumerate(titles) if re.search(r"\(\d+\)$|Score", title))
        cells = [text for _, text in self.maxima(column)]
        cells += (row[n] for n in (column, *scores) for row in rows)
        marks = (found[1] for cell in cells if (found := re.fullmatch(r"\d+([.,])\d\d?", cell)))
        return next(marks, ".")


def _why_no_grade(student: GradeRow | None, origins: roster.Roster) -> str | None:
    if student is None:
        return "no submission found"
    if student.state == "not submitted" and origins.get(student.student, Origin()).problem:
        return "sent no usable work"
    return None if student.state == "graded" else student.state


def _value(text: str) -> float | None:
    return float(text.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", text) else None
