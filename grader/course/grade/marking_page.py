"""The notebook that the formgrader shows: the instructor's cells, filled with one result."""

import json

from grader.checks.result import TaskResult
from grader.course.core import lesson
from grader.course.core.cells import markdown
from grader.course.core.grades import GradeTable
from grader.course.core.record import Record
from grader.course.pages import markup
from grader.course.pages.listing import Listing
from grader.notebooks import NOTES_CELL, Cell, grading
from grader.scoring.files import write_whole

ELSEWHERE = "*The answer cell is blank or cannot be read. See the notes at the top of this page.*"
GENERAL_COMMENT = "*The comment in the box above heads the student's feedback.*"


def has_marking_page(table: GradeTable, student: str) -> bool:
    return (table.course.folder("autograded", student, table.unit) / table.unit.notebook).exists()


def write_marking_page(table: GradeTable, student: str, record: Record) -> None:
    unit = table.unit
    listing = Listing(record.code)
    opening = markup.render("marker_file.html", unit=unit, result=record.result, listing=listing)
    cells = [_display("whole-file", opening)]
    if record.attention or record.other_text:
        cells.append(_display("attention", markup.render("marker_attention.html", record=record)))
    for cell in lesson.marked_cells(table.lesson):
        name = grading(cell).get("grade_id", "")
        if grading(cell).get("solution"):
            answer = record.notes if name == NOTES_CELL else record.answers.get(name, "")
            text = ELSEWHERE if answer is None else markup.inert(answer) if answer else "*(blank)*"
            cell = markdown(cell["id"], text, **cell["metadata"])
        elif name:
            cell = cell | {"outputs": _outputs(record.result.task(name), listing)}
        cells.append(cell)
        if guide := next((q.guide for q in unit.questions if q.name == name), ""):
            cells.append(markdown(f"{name}-guide", f"**Marking guide**\n\n{guide}"))
        if name == NOTES_CELL:
            cells.append(markdown("notes-hint", GENERAL_COMMENT))
    folder = table.course.folder("autograded", student, unit)
    write_whole(folder / unit.notebook, json.dumps(table.lesson | {"cells": cells}))


def _html(html: str) -> Cell:
    return {"output_type": "display_data", "metadata": {}, "data": {"text/html": html}}


def _display(name: str, html: str) -> Cell:
    """A cell that is all output. Markdown would act on the student's text within it."""
    cell = markdown(name, "", transient={"remove_source": True})
    return cell | {"cell_type": "code", "execution_count": None, "outputs": [_html(html)]}


def _outputs(task: TaskResult, listing: Listing) -> list[Cell]:
    html = markup.render("marker_task.html", task=task, listing=listing)
    # nbgrader reads partial credit from a plain float, and takes anything else as full marks.
    credit = {"text/plain": repr(float(task.score))}
    result: Cell = {"output_type": "execute_result", "metadata": {}, "execution_count": None}
    return [_html(html), result | {"data": credit}]
