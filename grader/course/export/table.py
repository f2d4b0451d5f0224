"""gplab's own CSV: a row per student and unit. A blank means that there is no grade."""

import csv
import io

from grader.course.core.gradebook import GradeRow
from grader.course.core.grades import GradeTable
from grader.course.lms.sheet import number

FIRST = ["student", "first_name", "last_name", "email", "lms_user_id", "unit", "state"]
LAST = ["code_score", "late_penalty", "score", "max_score", "submitted_at", "notes"]


def own_table(classes: list[GradeTable]) -> bytes:
    parts = dict.fromkeys(name for table in classes for name in table.max_scores)
    text = io.StringIO()
    writer = csv.DictWriter(text, [*FIRST, *parts, *LAST])
    writer.writeheader()
    for table in classes:
        writer.writerows(_row(row, table) for row in table.rows.values())
    # Excel needs the mark to read names in other scripts, and some programs trip over it.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig", "replace")


def _row(row: GradeRow, table: GradeTable) -> dict[str, str]:
    known = vars(row) | {"unit": table.unit.name}
    texts = {name: known[name] for name in FIRST} | {"notes": " ".join(row.attention)}
    if row.timestamp:
        texts["submitted_at"] = f"{row.timestamp:%Y-%m-%d %H:%M:%S} UTC"
    points = {"max_score": table.max_score} | {
        name: mark.score
        for name, mark in row.marks.items()
        if name in table.max_scores and not mark.needs_marking
    }
    if all(task.name in points for task in table.unit.tasks):
        points["code_score"] = sum(points[task.name] for task in table.unit.tasks)
    if row.state == "graded":
        points |= {"late_penalty": row.late_penalty, "score": row.score}
    numbers = {name: number(value) for name, value in points.items()}
    return {name: inert(text) for name, text in texts.items()} | numbers


def inert(text: str) -> str:
    """A spreadsheet would run text that begins like a formula."""
    text = " ".join(text.split())
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
