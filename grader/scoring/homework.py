"""The units of one course: gplab's and its own homework, with its points and its rules."""

import difflib
from dataclasses import replace
from pathlib import Path

from grader.errors import UserError
from grader.notebooks import NOTES_CELL
from grader.scoring import settings
from grader.scoring.bank import NAME, Bank, table_of
from grader.scoring.grading import GradingSettings
from grader.scoring.settings import FILENAME, Homework, Settings
from grader.tasks import Task, Unit, unknown

HOMEWORK_POINTS = 100


def course_units(course: Path | None, chosen: Settings) -> dict[str, Unit]:
    """Every unit that this course could set."""
    bank = Bank(course)
    units = bank.units() | {name: _homework(bank, name, hw) for name, hw in chosen.homework.items()}
    for key in ("units", "deadline", "extensions", "points", "extra_files"):
        names = [*units, *(*bank.task_files, *bank.question_files) * (key == "points")]
        for name in (name for name in getattr(chosen, key) if name not in names):
            if key == "units":
                raise UserError(f"{FILENAME}: units is wrong. {unknown('unit', name, names)}")
            raise UserError(f"{FILENAME}: {unknown('setting', name, names, f'{key}.')}")
    _check_credit(bank, chosen)
    return {name: _as_set(unit, chosen) for name, unit in units.items()}


def _check_credit(bank: Bank, chosen: Settings) -> None:
    """A key is a mistake's name, for every task or with one task's name before it."""
    if not chosen.credit:
        return
    from grader.checks.credit import KEPT, PATTERNS  # only now, as it loads NumPy

    names = set()
    for task in map(bank.task, bank.task_files):
        own = (entry["id"] for entry in table_of(task).get("mistake", []) if entry.get("says"))
        names |= {
            f"{prefix}{id_}" for id_ in (*own, *KEPT, *PATTERNS) for prefix in ("", f"{task.name}.")
        }
    for key in chosen.credit.keys() - names:
        close = difflib.get_close_matches(key, names, n=1)
        advice = f"Did you mean {close[0]}?" if close else "The class report shows their names."
        raise UserError(f"{FILENAME}: credit.{key} is not a mistake that earns credit. {advice}")


def _credit_for(task: Task, chosen: Settings) -> dict[str, float]:
    prefix, entries = f"{task.name}.", chosen.credit.items()
    own = {key.removeprefix(prefix): share for key, share in entries if key.startswith(prefix)}
    return {key: share for key, share in entries if "." not in key} | own


def _homework(bank: Bank, name: str, homework: Homework) -> Unit:
    try:
        if not NAME.fullmatch(name) or name.startswith("gp-"):
            raise UserError(
                "Use only letters, digits, - and _ in its name, and do not begin it with gp-."
            )
        parts = [NOTES_CELL, *homework.tasks, *homework.questions]
        if twice := {part for part in parts if parts.count(part) > 1}:
            raise UserError(f"The name {min(twice)} is used twice. Each part needs its own.")
        if not homework.tasks:
            raise UserError("It needs at least one task.")
        tasks, questions = (
            (*map(bank.task, homework.tasks),),
            (*map(bank.question, homework.questions),),
        )
    except UserError as error:
        raise UserError(f"{FILENAME}, homework.{name}: {error}") from None
    # Under a shipped unit's name, it keeps that unit's file and lesson.
    unit = bank.unit(name) if name in bank.unit_tables else Unit(name, name, ())
    title = homework.title or unit.title
    return replace(unit, title=title, tasks=_shared(tasks, HOMEWORK_POINTS), questions=questions)


def _as_set(unit: Unit, chosen: Settings) -> Unit:
    """A unit's total is shared among those of its tasks without points of their own."""
    points = chosen.points
    rest = tuple(task for task in unit.tasks if task.name not in points)
    if unit.name in points:
        left = points[unit.name] - sum(points.get(name, 0) for name in unit.task_names)
        if left < -1e-9 or (left > 1e-9 and not rest):
            raise UserError(f"{FILENAME}: points.{unit.name} does not fit its tasks' points.")
        rest = _shared(rest, left)
    given = {task.name: task.points for task in rest} | points
    tasks = (
        replace(
            task,
            points=round(float(given[task.name]), 2),
            credit=_credit_for(task, chosen),
            hints=[*map(chosen.rules.fill, task.hints)],
        )
        for task in unit.tasks
    )
    questions = (
        replace(
            q, points=points.get(q.name, chosen.written_points if q.points is None else q.points)
        )
        for q in unit.questions
    )
    return replace(unit, tasks=(*tasks,), questions=(*questions,), rules=chosen.rules)


def _shared(tasks: tuple[Task, ...], total: float) -> tuple[Task, ...]:
    """In proportion to their own points. The last takes up the rounding."""
    weight = sum(task.points for task in tasks)
    points = [round(total * task.points / weight, 2) for task in tasks[:-1]]
    points.append(round(total - sum(points), 2))
    return tuple(replace(task, points=share) for task, share in zip(tasks, points, strict=False))


def course_grading(course: Path, unit: Unit) -> GradingSettings:
    try:
        return GradingSettings(unit, abs(int(settings.seed_file(course).read_text("ascii"), 16)))
    except (FileNotFoundError, ValueError):
        raise UserError(
            f"{settings.seed_file(course)} is missing or is not a hexadecimal number. Restore it, "
            "or delete it and run gplab release for a new seed."
        ) from None
