"""Read notebooks as plain JSON. Importing nbformat would cost more than a whole check."""

import json
from typing import Any

Cell = dict[str, Any]
NO_ANSWER = "YOUR ANSWER HERE"
NOTES_CELL = "notes"  # optional and unmarked; it also gives the marker a box for comments


def source(cell: Cell) -> str:
    return "".join(cell["source"])


def grading(cell: Cell) -> dict[str, Any]:
    return cell.get("metadata", {}).get("nbgrader", {})


def written_answers(data: bytes) -> dict[str, list[str]]:
    """What was typed into the cells that nbgrader knows, by id. Copies of a cell share an id.

    Raises ValueError if this is not a notebook.
    """
    answers: dict[str, list[str]] = {}
    try:
        for cell in json.loads(data)["cells"]:
            if name := grading(cell).get("grade_id"):
                text = source(cell).replace(NO_ANSWER, "").strip()
                known = answers.setdefault(name, [])
                if text and text not in known:
                    known.append(text)
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(f"it does not have a notebook's structure ({error!r})") from None
    return answers
