"""The notebook that the formgrader shows: the instructor's cells, filled with one result."""

import json

from grader.checks.result import TaskResult
from grader.course import lesson_source
from grader.course.pages import markup
from grader.course.pages.listing import Listing
from grader.course.record import Record
from grader.notebooks import NOTES_CELL, Cell, grading
from grader.tasks import Unit

UNREADABLE = "*No answer could be read for certain. Look at the submitted files.*"
MARKER_ONLY = "gplab-marker-only"  # the tag of cells that nbgrader's own feedback leaves out
GENERAL_COMMENT = "*The comment in the box above heads the student's feedback.*"


def notebook_text(unit: Unit, lesson: lesson_source.Notebook, record: Record) -> str:
    listing = Listing(record.code)
    opening = markup.render("marker_file.html", unit=unit, result=record.result, listing=listing)
    cells = [_display("whole-file", opening)]
    if attention := [text for text in record.attention if text not in record.result.notes]:
        html = markup.render("marker_attention.html", attention=attention)
        cells.append(_display("attention", html, MARKER_ONLY))
    for cell in lesson_source.marked_cells(lesson):
        name = grading(cell).get("grade_id", "")
        if grading(cell).get("solution"):
            answer = record.notes if name == NOTES_CELL else record.answers.get(name, "")
            text = UNREADABLE if answer is None else markup.inert(answer) if answer else "*(blank)*"
            cell = lesson_source.markdown(cell["id"], text, **cell["metadata"])
        elif name:
            cell = cell | {"outputs": _outputs(record.result.task(name), listing)}
        cells.append(cell)
        if name == NOTES_CELL:
            cells.append(lesson_source.markdown("notes-hint", GENERAL_COMMENT, tags=[MARKER_ONLY]))
    return json.dumps(lesson | {"cells": cells})


def _html(html: str) -> Cell:
    return {"output_type": "display_data", "metadata": {}, "data": {"text/html": html}}


def _display(name: str, html: str, *tags: str) -> Cell:
    """A cell that is all output. Markdown would act on the student's text within it."""
    cell = lesson_source.markdown(name, "", tags=tags, transient={"remove_source": True})
    return cell | {"cell_type": "code", "execution_count": None, "outputs": [_html(html)]}


def _outputs(task: TaskResult, listing: Listing) -> list[Cell]:
    html = markup.render("marker_task.html", task=task, listing=listing)
    # nbgrader reads partial credit from a plain float, and takes anything else as full marks.
    credit = {"text/plain": repr(float(task.score))}
    result: Cell = {"output_type": "execute_result", "metadata": {}, "execution_count": None}
    return [_html(html), result | {"data": credit}]
