"""The notebook cells that gplab makes for a task or a question."""

from typing import Any

from grader.notebooks import NO_ANSWER, NOTES_CELL, Cell, source
from grader.scoring.files import digest
from grader.scoring.stubs import statement
from grader.tasks import Question, Task, Unit

PROMPT_TAG = "prompt"
NOTES_PROMPT = "## Notes for your marker\n\nOptional, and not marked."
INTRODUCTION = """\
# {unit.title}

Write your functions in `{unit.filename}`, beside this notebook. The rules for every task are at \
the top of that file. Run the next cell once. Then, after each save, run the check below a task.

Hand in both `{unit.filename}` and this notebook. `make submit` packs them for you."""
SETUP = 'from grader.student.lesson import Lesson\n\nlesson = Lesson("{unit.name}")'
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def markdown(name: str, text: str, **metadata: Any) -> Cell:
    return {"cell_type": "markdown", "id": name, "metadata": metadata, "source": text}


def _marking(name: str, solution: bool) -> dict[str, Any]:
    flags = {"grade": True, "solution": solution, "locked": not solution, "task": False}
    return {"schema_version": 3, "grade_id": name, "points": 0, **flags}


def _made(part: str, *cells: Cell) -> list[Cell]:
    """Marked with the part that they are for, and with a digest that shows any later edit."""
    for cell in cells:
        cell["metadata"]["gplab"] = {"for": part, "text": digest(cell["source"])[:12]}
    return list(cells)


def made_for(cell: Cell) -> str | None:
    return cell.get("metadata", {}).get("gplab", {}).get("for")


def is_as_made(cell: Cell) -> bool:
    return cell.get("metadata", {}).get("gplab", {}).get("text") == digest(source(cell))[:12]


def blank_notebook(unit: Unit) -> dict[str, Any]:
    title, setup = (text.format(unit=unit) for text in (INTRODUCTION, SETUP))
    cells = [markdown("gplab-title", title), markdown("gplab-setup", setup) | {"cell_type": "code"}]
    return {"cells": cells, "metadata": {"kernelspec": KERNEL}, "nbformat": 4, "nbformat_minor": 5}


def for_task(task: Task) -> list[Cell]:
    name = task.name
    text = f"## `{name}` ({task.points:g} points)\n\n````python\n{statement(task)}\n````"
    check = markdown(name, f'lesson.check("{name}")', nbgrader=_marking(name, solution=False))
    return _made(name, markdown(f"{name}-statement", text), check | {"cell_type": "code"})


def for_question(question: Question) -> list[Cell]:
    name, prompt = question.name, question.prompt
    heading, _, text = (
        prompt.partition("\n") if prompt.startswith("#") else ("## Question", "", prompt)
    )
    parts = (
        f"## {heading.lstrip('# ')} ({question.points:g} points)",
        question.background,
        text.strip(),
    )
    asked = markdown(f"{name}-question", "\n\n".join(filter(None, parts)), tags=["question"])
    return _made(name, asked, markdown(name, NO_ANSWER, nbgrader=_marking(name, solution=True)))


def for_notes() -> list[Cell]:
    answer = markdown(NOTES_CELL, NO_ANSWER, nbgrader=_marking(NOTES_CELL, solution=True))
    return [markdown("notes-prompt", NOTES_PROMPT, tags=[PROMPT_TAG]), answer]
