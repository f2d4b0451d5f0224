"""Fit a unit's lesson to a course: its points, and its written questions on or off."""

import contextlib
import copy
import json
from pathlib import Path
from typing import Any

from grader.course.core.course import Course
from grader.errors import UserError
from grader.marking.files import digest
from grader.marking.settings import Settings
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
from grader.tasks import Unit

Notebook = dict[str, Any]
PROMPT_TAG = "prompt"
NOTES_PROMPT = "## Notes for your marker\n\nOptional, and not marked."


def markdown(name: str, text: str, **metadata: Any) -> Cell:
    return {"cell_type": "markdown", "id": name, "metadata": metadata, "source": text}


def _marking(name: str, solution: bool) -> dict[str, Any]:
    flags = {"grade": True, "solution": solution, "locked": not solution, "task": False}
    return {"schema_version": 3, "grade_id": name, "points": 0, **flags}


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


def fit(lesson: Notebook, unit: Unit, settings: Settings, keep_answers: bool = False) -> Notebook:
    """No outputs, no answers, and one graded cell per task, with the settings' points."""
    lesson = copy.deepcopy(lesson)
    cells: list[Cell] = lesson["cells"]
    points = settings.task_points(unit)
    present = {grading(cell).get("grade_id") for cell in cells}
    for name in (name for name in points if name not in present):
        check = markdown(name, f'lesson.check("{name}")', nbgrader=_marking(name, solution=False))
        cells.append(check | {"cell_type": "code"})
    if NOTES_CELL not in present:
        cells.append(markdown("notes-prompt", NOTES_PROMPT, tags=[PROMPT_TAG]))
        cells.append(markdown(NOTES_CELL, NO_ANSWER, nbgrader=_marking(NOTES_CELL, solution=True)))
    if not settings.written_questions:
        cells[:] = [cell for cell in cells if not is_question(cell) and not is_written(cell)]
    for cell in cells:
        marking = grading(cell)
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
        if marking.get("solution") and not keep_answers:
            cell["source"] = NO_ANSWER
        if is_written(cell):
            marking["points"] = settings.written_points
        elif marking.get("grade_id") in points:
            marking["points"] = points[marking["grade_id"]]
        elif marking.get("task") or (marking.get("grade") and not marking.get("solution")):
            raise UserError(
                f"Cell {marking.get('grade_id')} of {unit.notebook} would never be graded, since "
                "gplab runs no notebook. Make it a manually graded answer, or add it as a task."
            )
    lesson["metadata"].pop("widgets", None)  # saved slider state holds figures
    return lesson


def marked_cells(lesson: Notebook) -> list[Cell]:
    """What a marker needs of a lesson: the graded cells, and the questions with their answers."""
    return [
        cell
        for cell in lesson["cells"]
        if is_question(cell)
        or PROMPT_TAG in tags(cell)
        or grading(cell).get("grade")
        or grading(cell).get("solution")
    ]
