"""gplab's own CSV: a row per student and unit. A blank means that there is no grade."""

import csv
import io

from grader.course.standings import Standing, Standings

FIRST = ["student", "first_name", "last_name", "email", "lms_user_id", "unit", "state"]
LAST = ["code_score", "late_penalty", "score", "max_score", "submitted_at", "notes"]


def number(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")


def table(classes: list[Standings]) -> bytes:
    parts = dict.fromkeys(name for standings in classes for name in standings.max_scores)
    text = io.StringIO()
    writer = csv.DictWriter(text, [*FIRST, *parts, *LAST])
    writer.writeheader()
    for standings in classes:
        writer.writerows(_row(standing, standings) for standing in standings.students)
    # Excel needs the mark to read names in other scripts, and some programs trip over it.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig", "replace")


def _row(standing: Standing, standings: Standings) -> dict[str, str]:
    known = vars(standing) | {"unit": standings.unit.name}
    texts = {name: known[name] for name in FIRST} | {"notes": " ".join(standing.attention)}
    if standing.timestamp:
        texts["submitted_at"] = f"{standing.timestamp:%Y-%m-%d %H:%M:%S} UTC"
    points = {"max_score": standings.max_score} | {
        name: mark.score
        for name, mark in standing.marks.items()
        if name in standings.max_scores and not (name in standings.questions and mark.needs_marking)
    }
    if standing.record:
        points["code_score"] = sum(points[task.name] for task in standings.unit.tasks)
    if standing.state == "graded" and standing.score is not None:
        points |= {"late_penalty": standing.late_penalty, "score": standing.score}
    numbers = {name: number(value) for name, value in points.items()}
    return {name: _inert(text) for name, text in texts.items()} | numbers


def _inert(text: str) -> str:
    """A spreadsheet would run text that begins like a formula."""
    text = " ".join(text.split())
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
