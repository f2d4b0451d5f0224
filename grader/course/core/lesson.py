"""Fit a unit's notebook to a course: its tasks, its questions and their points."""

import contextlib
import copy
import itertools
import json
from pathlib import Path
from typing import Any

from grader.course.core import cells as made
from grader.course.core.course import Course
from grader.errors import UserError
from grader.notebooks import (
    NO_ANSWER,
    NOTES_CELL,
    Cell,
    grading,
    is_question,
    is_written,
    source,
    tags,
)
from grader.scoring.files import digest
from grader.scoring.settings import Settings
from grader.tasks import Unit

Notebook = dict[str, Any]


def read_notebook(file: Path) -> Notebook:
    try:
        notebook = json.loads(file.read_bytes())
        list(map(source, notebook["cells"]))
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{file} is not a notebook: {error}") from None
    return notebook


def course_lesson(course: Course, unit: Unit) -> Notebook:
    """The instructor's lesson in source/, with the points that the settings give."""
    file = course.folder("source", ".", unit) / unit.notebook
    return fit(read_notebook(file), unit, course.settings)


def line_digest(line: str) -> str:
    return digest(" ".join(line.split()))[:12]


def handed_out(course: Course, unit: Unit) -> set[str]:
    """Digests of each file and line that students were ever given. The rest is their own."""
    given = course.recall(unit, "issued", set[str])
    given.update(course.recall(unit, "handout", dict[str, str]).values())
    for step in ("source", "release"):
        folder = course.folder(step, ".", unit)
        texts: list[str] = []
        with contextlib.suppress(OSError, UserError):
            texts += map(source, read_notebook(folder / unit.notebook)["cells"])
            texts.append((folder / unit.filename).read_text("utf-8", "replace"))
        given.update(line_digest(line) for text in texts for line in text.splitlines())
    return given


def first_lesson(unit: Unit) -> Notebook:
    """Before any edit by the instructor. A homework's notebook is made for it."""
    return read_notebook(unit.lesson) if unit.lesson else made.blank_notebook(unit)


def fit(lesson: Notebook, unit: Unit, settings: Settings, keep_answers: bool = False) -> Notebook:
    """No outputs, no answers, and one graded cell for each task and question, with its points."""
    lesson = copy.deepcopy(lesson)
    cells = lesson["cells"] = _with_every_part(lesson["cells"], unit)
    for before, cell in itertools.pairwise(cells):  # also above a question of the instructor's own
        is_text = before["cell_type"] == "markdown" and not grading(before)
        if is_written(cell) and is_text and not is_question(before):
            before["metadata"]["tags"] = [*tags(before), "question"]
    if not settings.written_questions:
        cells[:] = [cell for cell in cells if not is_question(cell) and not is_written(cell)]
    points = unit.max_scores | {question.name: question.points for question in unit.questions}
    for cell in cells:
        marking = grading(cell)
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
        if marking.get("solution") and not keep_answers:
            cell["source"] = NO_ANSWER
        if (name := marking.get("grade_id")) in points or is_written(cell):
            own = settings.points.get(name or "", marking.get("points", settings.written_points))
            marking["points"] = float(points.get(name or "", own) or 0)
        elif marking.get("task") or (marking.get("grade") and not marking.get("solution")):
            raise UserError(
                f"Cell {name} of {unit.notebook} would never be graded, since gplab runs no "
                "notebook. Make it a manually graded answer, or add it as a task."
            )
    lesson["metadata"].pop("widgets", None)  # saved slider state holds figures
    return lesson


def _with_every_part(cells: list[Cell], unit: Unit) -> list[Cell]:
    """Cells that gplab made follow the unit's list and files, unless they have been edited."""
    parts = {*unit.task_names, *(question.name for question in unit.questions)}
    cells = [cell for cell in cells if made.made_for(cell) in (None, *parts)]
    own = {grading(cell).get("grade_id") for cell in cells if not made.made_for(cell)}
    groups = [made.for_task(task) for task in unit.tasks if task.name not in own]
    groups += [made.for_question(q) for q in unit.questions if q.name not in own]
    fresh = {cell["id"]: cell for group in groups for cell in group}
    cells = [
        fresh.get(cell.get("id", ""), cell) if made.is_as_made(cell) else cell for cell in cells
    ]
    if NOTES_CELL not in own:
        cells += made.for_notes()
    end = next((i for i, cell in enumerate(cells) if made.PROMPT_TAG in tags(cell)), len(cells))
    present = {grading(cell).get("grade_id") for cell in cells}
    missing = (cell for group in groups if group[-1]["id"] not in present for cell in group)
    ids = {cell.get("id") for cell in cells}
    return [*cells[:end], *(cell for cell in missing if cell["id"] not in ids), *cells[end:]]


def marked_cells(lesson: Notebook) -> list[Cell]:
    """What a marker needs of a lesson: the graded cells, and the questions with their answers."""
    return [
        cell
        for cell in lesson["cells"]
        if is_question(cell)
        or made.PROMPT_TAG in tags(cell)
        or grading(cell).get("grade")
        or grading(cell).get("solution")
    ]
