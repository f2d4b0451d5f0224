"""Bring deadlines, extensions and late penalties in the gradebook up to date."""

import json
from dataclasses import dataclass
from typing import Any

from nbgrader import api
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import select

from grader.course.ledger import Entry, Ledger
from grader.marking.files import write_whole


@dataclass(frozen=True)
class Lateness:
    seconds: float = 0
    penalty: float = 0


def settle(ledger: Ledger, entries: dict[str, Entry]) -> dict[str, Lateness]:
    """Penalties follow the score as it is now, manual marks included.

    What the settings leave open stays as it was set in nbgrader.
    """
    course, unit, notebook = ledger.course, ledger.unit, ledger.notebook
    deadline = course.settings.deadlines.get(unit.name)
    extensions = course.settings.extensions_for(unit, entries)
    # Remembering what the settings held last time lets a deleted line take its effect along.
    memo = course.state / f"{unit.name}-dates.json"
    before: dict[str, Any] = (
        json.loads(memo.read_bytes()) if memo.exists() else {"deadline": False, "extended": []}
    )
    now = {"deadline": bool(deadline), "extended": sorted(extensions)}
    if deadline or before["deadline"]:
        notebook.assignment.duedate = deadline
    deadline = notebook.assignment.duedate

    policy = AssignLatePenalties(config=course.directory.config)
    policy.init_plugin()
    submitted, sheet = api.SubmittedAssignment, api.SubmittedNotebook
    query = select(submitted, sheet).join(sheet, sheet.assignment_id == submitted.id)
    found = {}
    for submission, marked in ledger.db.execute(
        query.where(sheet.notebook_id == notebook.id)
    ).all():
        student = submission.student_id
        if student in extensions or student in before["extended"]:
            # nbgrader cannot add an extension to no deadline.
            submission.extension = extensions.get(student) if deadline else None
        seconds = submission.total_seconds_late if deadline else 0
        score, penalty = entries[student].score if student in entries else 0.0, None
        if seconds and course.settings.late:
            penalty = course.settings.late.penalty(score, seconds)
        elif seconds:
            penalty = policy.plugin_inst.late_submission_penalty(student, score, seconds)
        marked.late_submission_penalty = max(0, min(penalty, score)) if penalty else None
        found[student] = Lateness(seconds, marked.late_submission_penalty or 0)
    ledger.db.commit()
    if now != before:
        write_whole(memo, json.dumps(now))
    return found
