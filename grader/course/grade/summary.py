"""What grading prints."""

import sys
from collections.abc import Iterator

from grader.course.core.gradebook import GradeRow
from grader.course.core.grades import GradeTable
from grader.course.core.record import Record
from grader.tasks import Unit
from grader.terminal import bar, wrap

MAX_LISTED = 40  # beyond this many students, scores are left to the report and the export


def show_progress(unit: Unit, done: int, total: int) -> None:
    live = sys.stderr.isatty()
    if live or done == total:
        line = f"{unit.assignment} {bar(done, total)} {done}/{total}"
        print("\r" * live + line, end="\n" * (done == total), file=sys.stderr, flush=True)


class Summary:
    def __init__(self, table: GradeTable, students: list[str], told: list[str]) -> None:
        self.table, self.students, self.told = table, students, told
        self.before = {student: row for student, row in table.rows.items() if row.record}
        self.graded: dict[str, Record] = {}
        self.refused: dict[str, str] = {}
        self.faults: dict[str, str] = {}
        self.without_notebook = 0

    def lines(self) -> Iterator[str]:
        table = self.table
        rows = [table.rows[student] for student in self.students if student in table.rows]
        records = [row.record for row in rows if row.record]
        current = sum(bool(row.record) and row.student not in self.graded for row in rows)
        yield f"{table.unit.assignment}: graded {len(self.graded)}, up to date {current}"
        yield from map(wrap, self.told)
        if len(self.graded) <= MAX_LISTED:
            yield from self._scores()
        if earlier := sum(record.version != table.grading.version for record in records):
            yield wrap(
                f"{earlier} of the grades came from an earlier version of gplab. They stay as they "
                "are. To grade them again and see whose score moves, run gplab grade with --force."
            )
        if self.without_notebook and table.questions:
            yield f"{self.without_notebook} came with no notebook."
        moved = [
            f"  {row.student}: from {_standing(old)} to {_standing(row)}"
            for row in rows
            if (old := self.before.get(row.student)) and _standing(old) != _standing(row)
        ]
        yield from [f"Scores that moved ({len(moved)}):", *moved] if moved else ()
        yield from self._to_review(rows)

    def _scores(self) -> Iterator[str]:
        width = max(map(len, self.graded), default=0)
        for student, record in sorted(self.graded.items()):
            score = f"{record.result.score:>6g}/{record.result.max_score:g}"
            line = f"  {student:<{width}} {score}  "
            yield wrap(", ".join(record.result.slips), line) or line.rstrip()

    def _to_review(self, rows: list[GradeRow]) -> Iterator[str]:
        table = self.table
        reasons = {
            row.student: row.attention if row.record else [f"Not graded. {' '.join(row.attention)}"]
            for row in rows
            if row.attention and row.student not in self.faults
        }
        reasons |= {student: [f"Not graded. {why}"] for student, why in self.refused.items()}
        if len(self.students) == len(table.submitters):
            for student in table.lateness.extensions.keys() - table.stored.keys():
                reasons[student] = ["Has an extension in gplab.toml, but is not in the gradebook."]
        if reasons:
            yield f"Needs review ({len(reasons)}):"
        for student, texts in sorted(reasons.items()):
            yield from (wrap(text, f"  {student}: ", "      ") for text in texts)


def _standing(row: GradeRow) -> str:
    if row.record:
        return f"{row.score:g}" + f" ({row.state})" * (row.state != "graded")
    return row.state
