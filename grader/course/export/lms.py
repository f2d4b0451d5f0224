"""Fill final grades into a Canvas gradebook or a Moodle worksheet."""

import re
from pathlib import Path

from grader.course import naming
from grader.course.export.matching import CANVAS_ID, NO_ROW, Matcher
from grader.course.export.sheet import IDENTIFIER, Row, Sheet
from grader.course.export.table import number
from grader.course.roster import MOODLE, Origin, Roster
from grader.course.standings import Standing, Standings
from grader.errors import UserError
from grader.tasks import Unit
from grader.terminal import Digest, wrap

GRADE, MAXIMUM = ("grade",), ("maximum grade",)
CANVAS_LAYOUT = [CANVAS_ID, ("student", "lastname", "sis login id")]
NOT_GRADES = re.compile(r"student|(last|first)name|(sis .*|integration )?id|root account|section")
ASSIGNMENT = re.compile(r"(.*?) ?\((\d+)\)")  # Canvas adds the assignment's id to its name
LEFT_ALONE = {"ex": "excused in Canvas", "n/a": "not assigned in Canvas"}
Class = tuple[Standings, Roster]


class LmsSheet:
    def __init__(self, path: Path) -> None:
        kind = (
            "a Canvas gradebook (Student, ID, ...) or a Moodle worksheet (Identifier, Grade, ...)"
        )
        self.sheet = Sheet(path, kind, CANVAS_LAYOUT, [IDENTIFIER, GRADE])
        self.matcher = Matcher(self.sheet)
        others = (row for row in self.sheet.rows if row not in self.matcher.keys)
        self.points_row = next(
            (row for row in others if "points possible" in map(str.lower, row.texts)), None
        )

    def fill(self, classes: list[Class], column: str | None, rescale: bool) -> list[str]:
        if self.matcher.lms == MOODLE:
            return self._fill(self._moodle_class(classes, column), self._moodle_column(), rescale)
        if column and len(classes) > 1:
            raise UserError("--column is for one unit. Say which one with --unit.")
        found = [(one, self._canvas_column(one[0].unit, column)) for one in classes]
        if all(index is None for _, index in found):
            wanted = repr(column) if column else " or ".join(s.unit.assignment for s, _ in classes)
            titles = ", ".join(filter(ASSIGNMENT.fullmatch, self.sheet.titles)) or "none"
            raise UserError(
                f"{self.sheet.path} has no assignment called {wanted}. Choose one with --column. "
                f"Its assignments are: {titles}."
            )
        lines = []
        for one, index in found:
            if index is None:
                lines.append(f"{one[0].unit.assignment}: no column. Use --unit and --column.")
            else:
                lines += self._fill(one, index, rescale)
        return lines

    def _moodle_class(self, classes: list[Class], column: str | None) -> Class:
        """A worksheet is for one assignment, and its participant ids tell which."""
        if column and column.lower() not in GRADE:
            raise UserError("--column is for Canvas. In a Moodle worksheet, Grade is filled in.")
        listed = set(self.matcher.keys.values())
        fitting = [c for c in classes if listed & {o.keys.get(MOODLE) for o in c[1].values()}]
        if len(fitting or classes) > 1:
            raise UserError("A Moodle worksheet is for one unit. Say which one with --unit.")
        return (fitting or classes)[0]

    def _moodle_column(self) -> int:
        if self.sheet.column(("scale",)) is not None:
            raise UserError(f"{self.sheet.path} grades on a scale. Set Moodle to grade in points.")
        return self.sheet.column(GRADE) or 0

    def _canvas_column(self, unit: Unit, chosen: str | None) -> int | None:
        def squashed(text: str) -> str:
            return "".join(naming.words(text))

        fits = []
        for index, title in enumerate(self.sheet.titles):
            name, id_ = found.groups() if (found := ASSIGNMENT.fullmatch(title)) else (title, "")
            read_only = self.points_row and self.points_row[index].lower() == "(read only)"
            if read_only or NOT_GRADES.fullmatch(title.lower()):
                continue
            if chosen:
                is_it = " ".join(chosen.lower().split()) in (title.lower(), name.lower(), id_)
            else:
                is_it = squashed(name) in map(squashed, (unit.name, unit.assignment, unit.title))
                is_it |= bool(id_) and squashed(unit.assignment) in squashed(name)
            if is_it:
                fits.append(index)
        if len(fits) > 1:
            titles = ", ".join(self.sheet.titles[index] for index in fits)
            raise UserError(f"Several columns fit {unit.name}: {titles}. Choose with --column.")
        return fits[0] if fits else None

    def _maximum(self, column: int) -> float | None:
        if self.points_row:
            cells = [(self.points_row, self.points_row[column])]
        else:
            cells = [(row, self.sheet.text(row, MAXIMUM)) for row in self.matcher.keys]
        found = set()
        for row, text in cells:
            if text and (value := _value(text)) is None:
                raise UserError(
                    f"{self.sheet.path}, line {row.line}: the maximum {text!r} is not a number."
                )
            if text:
                found.add(value)
        if len(found) > 1:
            raise UserError(f"{self.sheet.path} has several maximum grades. Download it again.")
        return found.pop() if found else None

    def _scale(self, standings: Standings, column: int, rescale: bool) -> tuple[float, str]:
        ours, theirs = standings.max_score, self._maximum(column)
        if theirs == ours or (theirs is None and not rescale):
            unchecked = ". The sheet states no maximum" * (theirs is None)
            return 1.0, f"out of {ours:g}{unchecked}"
        if not theirs or not ours:
            raise UserError(
                f"{self.sheet.path} gives {self.sheet.titles[column]!r} no points. Make it worth "
                f"{ours:g} in {self.matcher.lms} and download the sheet again."
            )
        if not rescale:
            raise UserError(
                f"{standings.unit.assignment} is out of {ours:g}, but {self.sheet.path} says "
                f"{theirs:g}. Make the two agree, or add --rescale to scale the grades."
            )
        return theirs / ours, f"rescaled from {ours:g} to {theirs:g}"

    def _decimal_mark(self, column: int) -> str:
        """As the sheet's own numbers have it, those about this grade first."""
        rows, titles = self.sheet.rows, self.sheet.titles
        scores = (n for n, title in enumerate(titles) if re.search(r"\(\d+\)$|Score", title))
        cells = (row[n] for n in (self.sheet.column(MAXIMUM), column, *scores) for row in rows)
        marks = (found[1] for cell in cells if (found := re.fullmatch(r"\d+([.,])\d\d?", cell)))
        return next(marks, ".")

    def _fill(self, one: Class, column: int, rescale: bool) -> list[str]:
        (standings, origins), matcher = one, self.matcher
        scale, out_of = self._scale(standings, column, rescale)
        owners, unplaced = matcher.match(standings.students, origins)
        if NO_ROW in unplaced.values():
            matcher.check_for_rounded_ids()
        if not owners and set(unplaced.values()) == {NO_ROW}:
            raise UserError(
                f"No row of {self.sheet.path} is a student of {standings.unit.assignment}, such as "
                f"{next(iter(unplaced))}. Is it the sheet of another assignment or course?"
            )
        mark, filled = self._decimal_mark(column), 0
        told = Digest()
        for row in matcher.keys:
            standing, before, label = owners.get(row), row[column], matcher.label(row)
            reason = self._why_unfilled(row, before, standing, origins)
            if reason or not standing or standing.score is None:
                told.add(f"Not filled, {reason}", label + f" keeps {before}" * bool(before))
                continue
            filled += 1
            grade = number(standing.score * scale)
            if _value(before) != float(grade):
                self.sheet.set(row, column, grade.replace(".", mark))
                if before.strip("-"):
                    told.add("Changed", f"{label} from {before} to {grade}")
        for standing in standings.students:
            if why := unplaced.get(standing.student):
                score = f"{standing.score:g}" if standing.state == "graded" else standing.state
                told.add("Not placed in the sheet", f"{standing.student} ({score}): {why}")
        title, total = self.sheet.titles[column], len(matcher.keys)
        head = f"filled {title!r} for {filled} of {total} students, {out_of}."
        return [wrap(f"{standings.unit.assignment}: {head}"), *told.lines()]

    def _why_unfilled(
        self, row: Row, before: str, standing: Standing | None, origins: Roster
    ) -> str | None:
        if self.sheet.text(row, ("grade can be changed",)).lower() == "no":
            return "locked in Moodle"
        if before.lower() in LEFT_ALONE:
            return LEFT_ALONE[before.lower()]
        if standing is None:
            return "no submission found"
        if standing.state == "not submitted" and origins.get(standing.student, Origin()).problem:
            return "sent no usable work"
        return None if standing.state == "graded" else standing.state


def _value(text: str) -> float | None:
    return float(text.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", text) else None
