"""Find each student's row in an LMS's sheet. Where that is not certain, there is none."""

import re
from collections import defaultdict

from grader.course.export.sheet import EMAIL, FULL_NAME, IDENTIFIER, ROUNDED, Row, Sheet, plain_id
from grader.course.roster import CANVAS, MOODLE, Origin, Roster
from grader.course.standings import Standing

CANVAS_ID = ("id",)
NO_ROW = "no row"
# Where a student who was not collected from this LMS may be found.
OTHER_IDS = [("sis user id",), ("sis login id",), ("id number",), ("username",), EMAIL]


class Matcher:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.lms = CANVAS if sheet.column(IDENTIFIER) is None else MOODLE
        self.keys: dict[Row, str] = {}  # of the rows that are students'
        self._by_key: dict[str, set[Row]] = defaultdict(set)
        self._by_other_id: dict[str, set[Row]] = defaultdict(set)
        for row in sheet.rows:
            key = sheet.id(row, CANVAS_ID) if self.lms == CANVAS else sheet.participant(row)
            if key.isdigit():
                self.keys[row] = key
                self._by_key[key].add(row)
                for names in OTHER_IDS:
                    if other := plain_id(sheet.text(row, names)):
                        self._by_other_id[other.casefold()].add(row)
        # A spreadsheet strips the leading zeros of every number, or of none.
        self._has_zeros = any(id_.isdigit() and id_[0] == "0" for id_ in self._by_other_id)

    def label(self, row: Row) -> str:
        name = self.sheet.text(row, (*FULL_NAME, "student", "lastname"))
        return f"{name} ({self.keys[row]})".lstrip()

    def match(
        self, students: list[Standing], origins: Roster
    ) -> tuple[dict[Row, Standing], dict[str, str]]:
        """Whose each row is, and for the other students who sent something, why none is theirs."""
        claims: dict[Row, list[Standing]] = defaultdict(list)
        unplaced = {}
        ids = {standing.student for standing in students}
        for standing in students:
            if standing.state == "not submitted" and standing.student not in origins:
                continue
            origin = origins.get(standing.student, Origin())
            rows = self._rows(standing, origin, ids)
            if len(rows) != 1:
                unplaced[standing.student] = self._why_not(rows)
            elif self._names_another(row := next(iter(rows)), origin):
                unplaced[standing.student] = f"line {row.line} has their id but another name"
            else:
                claims[row].append(standing)
        for row, rivals in claims.items():
            if len(rivals) > 1:
                names = " and ".join(rival.student for rival in rivals)
                unplaced |= {rival.student: f"line {row.line} fits {names}" for rival in rivals}
        return {row: rivals[0] for row, rivals in claims.items() if len(rivals) == 1}, unplaced

    def _rows(self, standing: Standing, origin: Origin, ids: set[str]) -> set[Row]:
        if key := origin.keys.get(self.lms):
            return self._by_key[key] or self._by_key[key.lstrip("0")]
        if self.lms == CANVAS and (rows := self._by_key[standing.lms_user_id]):
            return rows
        rows = set()
        for id_ in filter(None, (standing.student, standing.email, standing.lms_user_id)):
            rows |= self._by_other_id[id_.casefold()]
            if id_.isdigit() and not self._has_zeros and id_.lstrip("0") not in ids:
                rows |= self._by_other_id[id_.lstrip("0")]
        if self.lms == CANVAS and not standing.lms_user_id:
            rows |= self._by_key[standing.student]
        return rows

    def _why_not(self, rows: set[Row]) -> str:
        if rows:
            return f"lines {' and '.join(map(str, sorted(row.line for row in rows)))} all fit"
        return NO_ROW

    def check_for_rounded_ids(self) -> None:
        for text, rows in self._by_other_id.items():
            if rows and ROUNDED.fullmatch(text):
                raise self.sheet.rounded(min(rows, key=lambda row: row.line), text.upper())

    def _names_another(self, row: Row, origin: Origin) -> bool:
        """A Moodle group's download has the group's id where a participant's would be."""
        if MOODLE not in origin.keys:
            return False
        ours, theirs = (
            set(re.findall(r"[a-z]{2,}", name.lower().replace("'", ""))) - {"participant"}
            for name in (origin.name, self.sheet.text(row, FULL_NAME))
        )
        return bool(ours and theirs) and not ours & theirs
