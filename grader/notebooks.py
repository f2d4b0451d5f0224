"""Read notebooks as plain JSON. Importing nbformat would cost more than a whole check."""

import json
from typing import Any

Cell = dict[str, Any]
NO_ANSWER = "YOUR ANSWER HERE"
NOTES_CELL = "notes"  # optional and worth 0; it also gives the marker a box for comments


def source(cell: Cell) -> str:
    return "".join(cell["source"])


def grading(cell: Cell) -> dict[str, Any]:
    return cell.get("metadata", {}).get("nbgrader", {})


def tags(cell: Cell) -> list[str]:
    return cell.get("metadata", {}).get("tags", [])


def is_question(cell: Cell) -> bool:
    return "question" in tags(cell)


def is_written(cell: Cell) -> bool:
    """Whether this is an answer that a person marks."""
    marking = grading(cell)
    return (
        bool(marking.get("solution") and marking.get("grade")) and marking["grade_id"] != NOTES_CELL
    )


def written_ids(cells: list[Cell]) -> list[str]:
    return [grading(cell)["grade_id"] for cell in cells if is_written(cell)]


def written_answers(data: bytes, lesson: list[Cell]) -> dict[str, list[str]]:
    """What a student typed for each answer cell of `lesson` that can still be located.

    Copies of the cell count, and so do text cells added just before or after it.
    Raises ValueError if `data` is not a notebook.
    """
    slots: dict[str, str | None] = {}  # a lesson cell's id or text -> the answer that it opens
    for cell, following in zip(lesson, [*lesson[1:], {}], strict=True):
        opened = grading(following if is_question(cell) else cell)
        name = opened["grade_id"] if opened.get("solution") else None
        slots |= dict.fromkeys([cell.get("id") or source(cell), source(cell)], name)
    slots.pop(NO_ANSWER, None)
    answers: dict[str, list[str]] = {}
    current = None
    try:
        for cell in json.loads(data)["cells"]:
            text, label = source(cell), grading(cell).get("grade_id")
            known = next((key for key in (cell.get("id"), text) if key in slots), None)
            if label and label in slots.values():
                current = label
            elif known is not None:
                current = slots[known]
                continue
            elif cell["cell_type"] == "code":
                continue
            text = text.replace(NO_ANSWER, "").strip()
            if current and text not in answers.setdefault(current, []) and text:
                answers[current].append(text)
    except (KeyError, TypeError, AttributeError, RecursionError):
        raise ValueError("it does not have a notebook's structure") from None
    return answers
