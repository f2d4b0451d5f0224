"""The tasks and questions that can be set: gplab's own, and those in a course folder.

Both folders have the same form, and are read by the same code. A course's own file comes first,
so a later gplab that ships the same name changes nothing for that course.
"""

import re
import tomllib
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from grader.errors import UserError
from grader.paths import NOTEBOOKS, PACK
from grader.tasks import Question, Task, Unit, known

NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,49}")  # it serves as a file name and as a cell's id
POINTS_LINE = re.compile(r"(?im)^[*_ ]*points[*_ ]*[:=](.*)\n?")
SECTION = re.compile(r"(?im)^[#*_ ]*(background|marking guide)[:*_ ]*$")


def read_text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{file} must be saved as UTF-8.") from None


def parse_toml(text: str, file: object) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        at = re.search(r"line (\d+)", str(error))
        line = text.split("\n")[int(at[1]) - 1].strip() if at else ""
        raise UserError(f"{file} is not valid TOML: {error}\n  {line}".rstrip()) from None


def table_of(task: Task) -> dict[str, Any]:
    """The task's TOML file, which is optional."""
    return _parsed(read_text(task.table), task.table) if task.table.exists() else {}


_parsed = cache(parse_toml)


class Bank:
    def __init__(self, course: Path | None = None) -> None:
        self.roots = [PACK, course.resolve()] if course else [PACK]

    def _files(self, folder: str, ending: str) -> dict[str, Path]:
        found = (file for root in self.roots for file in sorted((root / folder).glob(f"*{ending}")))
        return {file.stem: file for file in found if NAME.fullmatch(file.stem)}

    @cached_property
    def task_files(self) -> dict[str, Path]:
        return self._files("solutions", ".py")

    @cached_property
    def question_files(self) -> dict[str, Path]:
        return self._files("questions", ".md")

    @cached_property
    def unit_tables(self) -> dict[str, dict[str, Any]]:
        """Of the shipped units, in teaching order."""
        tables = {file.stem: parse_toml(read_text(file), file) for file in NOTEBOOKS.glob("*.toml")}
        return dict(sorted(tables.items(), key=lambda pair: pair[1]["order"]))

    def task(self, name: str) -> Task:
        task = Task(
            name, root=self._file("task", name, self.task_files, "solutions/{}.py").parents[1]
        )
        if task.root != PACK:  # `gplab verify` checks gplab's own, which spares students the time
            from grader.scoring.task_table import check_table

            check_table(task)
        fields = {"points", "hints", "advice", "memory_mb"}
        return Task(
            name, root=task.root, **{k: v for k, v in table_of(task).items() if k in fields}
        )

    def question(self, name: str) -> Question:
        file = self._file("question", name, self.question_files, "questions/{}.md")
        prompt, *rest = SECTION.split(read_text(file))
        sections = {
            title.lower(): text.strip() for title, text in zip(rest[::2], rest[1::2], strict=True)
        }
        points = None
        if line := POINTS_LINE.search(prompt):
            if not (number := re.fullmatch(r"\d{1,6}([.,]\d\d?)?", line[1].strip("*_ \t"))):
                raise UserError(
                    f"{file}: {line[0].strip()!r} must give a number, as in 'Points: 4'."
                )
            points, prompt = float(number[0].replace(",", ".")), prompt.replace(line[0], "", 1)
        if not prompt.strip():
            raise UserError(f"{file} has no question. Write it at the top of the file.")
        if "marking guide" not in sections:
            raise UserError(
                f"{file} has no line '## Marking guide'. Students see all that stands above that "
                "line, so add it, even if nothing follows it."
            )
        return Question(
            name, prompt.strip(), points, sections.get("background", ""), sections["marking guide"]
        )

    def _file(self, what: str, name: str, files: dict[str, Path], place: str) -> Path:
        try:
            return files[known(what, name, files)]
        except UserError as error:
            own = f" Your own would be {self.roots[-1] / place.format(name)}." * (
                len(self.roots) > 1
            )
            raise UserError(f"{error}{own}") from None

    def unit(self, name: str) -> Unit:
        table = self.unit_tables[known("unit", name.removeprefix("gp-"), self.unit_tables)]
        name = name.removeprefix("gp-")
        tasks, questions = map(self.task, table["tasks"]), map(self.question, table["questions"])
        lesson = NOTEBOOKS / f"{name}.ipynb"
        return Unit(
            name, table["title"], (*tasks,), (*questions,), path=table["path"], lesson=lesson
        )

    def units(self) -> dict[str, Unit]:
        return {name: self.unit(name) for name in self.unit_tables}

    def unit_with(self, task: str) -> Unit:
        """The shipped unit that sets this task, or else a unit of that task alone."""
        owner = next(
            (name for name, table in self.unit_tables.items() if task in table["tasks"]), None
        )
        return self.unit(owner) if owner else Unit(task, task, (self.task(task),))


SHIPPED = Bank()
