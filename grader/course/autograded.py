"""The notebook that the formgrader shows: the instructor's cells, filled with one result."""

import json

from markupsafe import Markup

from grader.checks.result import TaskResult
from grader.course import lesson_source, markup
from grader.course.record import Record
from grader.notebooks import NOTES_CELL, Cell, grading
from grader.tasks import Unit

UNREADABLE = "*The notebook cannot be read. Look at the submitted file.*"


def notebook_text(unit: Unit, lesson: lesson_source.Notebook, record: Record) -> str:
    lines = markup.highlighted(record.code)
    notes = list(dict.fromkeys([*record.attention, *record.result.notes]))
    whole_file = markup.render("marker_file.html", notes=notes, code=lines, filename=unit.filename)
    opening = lesson_source.markdown("whole-file", f"# {unit.title}")
    cells = [
        opening | {"cell_type": "code", "execution_count": None, "outputs": [_html(whole_file)]}
    ]
    for cell in lesson_source.marked_cells(lesson):
        name = grading(cell).get("grade_id", "")
        if grading(cell).get("solution"):
            answer = record.notes if name == NOTES_CELL else record.answers.get(name, "")
            text = UNREADABLE if answer is None else markup.inert(answer) if answer else "*(blank)*"
            cell = lesson_source.markdown(cell["id"], text, **cell["metadata"])
        elif name:
            cell = cell | {"outputs": _outputs(record.result.task(name), lines)}
        cells.append(cell)
    return json.dumps(lesson | {"cells": cells})


def _html(html: str) -> Cell:
    return {"output_type": "display_data", "metadata": {}, "data": {"text/html": html}}


def _outputs(task: TaskResult, lines: list[Markup]) -> list[Cell]:
    html = markup.render("marker_task.html", task=task, code=markup.excerpt(task, lines))
    # nbgrader reads partial credit from a plain float, and takes anything else as full marks.
    credit = {"text/plain": repr(float(task.score))}
    result: Cell = {"output_type": "execute_result", "metadata": {}, "execution_count": None}
    return [_html(html), result | {"data": credit}]
