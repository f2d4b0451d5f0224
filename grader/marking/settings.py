"""A course's settings file, `gplab.toml`, and its secret seed."""

import contextlib
import math
import re
import tomllib
from collections.abc import Collection, Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

import tomlkit
from pydantic import AfterValidator, Field, PlainValidator, ValidationInfo, model_validator

from grader.errors import UserError
from grader.marking.files import write_whole
from grader.marking.scheme import Scheme
from grader.marking.tables import Number, Positive, Table, read_table
from grader.marking.times import Extension, read_time
from grader.runner.limits import Limits
from grader.tasks import Unit, units, unknown

FILENAME = "gplab.toml"
STATE_FOLDER = ".gplab"
TEMPLATE = """\
# Settings of this gplab course. After a change, run `gplab release` again.
format = 2
units = {units}

written_questions = true
written_points = 5        # for each question, on top of the code's points
technique_points = 0      # taken off a task that earns advice on technique

# timezone = "Europe/Paris"
# [deadline]
# basics = 2027-03-01 17:00:00

# [late]
# percent_per_day = 10    # of the student's score, for each day begun
# grace_minutes = 15

# [extensions.basics]
# s0042 = "2 days"

# [points]                # for a whole unit, or for one task
# basics = 100
# sample_gp_prior = 25

# [extra_files]           # your own files in source/ that students should receive
# basics = ["syllabus.pdf"]

# [limits]
{limits}
"""


def _deadline(value: object, info: ValidationInfo) -> datetime:
    return read_time(str(value), info.data.get("timezone"))


class LatePolicy(Table):
    percent_per_day: Number = 0
    grace_minutes: Number = 0

    def penalty(self, score: float, seconds_late: float) -> float:
        if seconds_late <= 60 * self.grace_minutes:
            return 0.0
        days = math.ceil(seconds_late / timedelta(days=1).total_seconds())
        return round(max(score, 0) * min(days * self.percent_per_day / 100, 1), 2)


class _Limits(Table):
    cpu_seconds: Positive = Limits.cpu_seconds
    wall_seconds: Positive = Limits.wall_seconds
    memory_mb: Positive = Limits.memory_mb
    output_kb: Number = Limits.output_kb
    result_mb: Positive = Limits.result_mb
    file_mb: Positive = Limits.file_mb


class Settings(Table):
    format: Literal[1, 2] = 1
    units: Annotated[list[str], AfterValidator(lambda names: [*dict.fromkeys(names)])] = ["basics"]
    written_questions: bool = True
    written_points: Number = 5
    technique_points: Number = 0
    timezone: ZoneInfo | None = None
    deadline: dict[str, Annotated[datetime, PlainValidator(_deadline)]] = {}
    late: LatePolicy = LatePolicy()
    extensions: dict[str, dict[str, Annotated[Extension, PlainValidator(Extension.read)]]] = {}
    points: dict[str, Number] = {}  # by unit or task
    extra_files: dict[str, list[str]] = {}
    limit_table: _Limits = Field(_Limits(), alias="limits")

    @model_validator(mode="after")
    def _names_are_known(self) -> "Settings":
        tasks = [task.name for unit in units().values() for task in unit.tasks]
        for key in ("units", "deadline", "extensions", "points", "extra_files"):
            known = [*units(), *tasks * (key == "points")]
            for name in (name for name in getattr(self, key) if name not in known):
                if key == "units":
                    raise ValueError(f"units is wrong. {unknown('unit', name, known)}")
                raise ValueError(unknown("setting", name, known, f"{key}."))
        for unit in units().values():
            self.task_points(unit)
        return self

    @property
    def limits(self) -> Limits:
        return Limits(**vars(self.limit_table))

    def extensions_for(self, unit: Unit, students: Collection[str]) -> dict[str, Extension]:
        """By student id. One typed in another letter case counts, if it can mean only one."""
        found = {}
        for typed, length in self.extensions.get(unit.name, {}).items():
            alike = [student for student in students if student.casefold() == typed.casefold()]
            found[alike[0] if len(alike) == 1 else typed] = length
        return found

    def task_points(self, unit: Unit) -> dict[str, float]:
        """A unit's total is shared among those of its tasks without points of their own."""
        fixed = {t.name: self.points[t.name] for t in unit.tasks if t.name in self.points}
        shared = {t.name: t.points for t in unit.tasks if t.name not in fixed}
        if unit.name in self.points:
            rest, weight = self.points[unit.name] - sum(fixed.values()), sum(shared.values())
            if rest < 0 or (rest and not shared):
                raise ValueError(f"points.{unit.name} does not fit its tasks' points.")
            shared = {name: round(rest * points / weight, 2) for name, points in shared.items()}
            for last in list(shared)[-1:]:  # takes up the rounding
                shared[last] = round(shared[last] + rest - sum(shared.values()), 2)
        return {t.name: round(float((fixed | shared)[t.name]), 2) for t in unit.tasks}


def template(names: list[str]) -> str:
    limits = "\n".join(f"# {key} = {value}" for key, value in vars(Limits()).items())
    return TEMPLATE.format(units=tomlkit.item(names).as_string(), limits=limits)


def load(course: Path) -> Settings:
    try:
        return parse((course / FILENAME).read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        raise UserError(
            f"{course} is not a gplab course. Make it one with: gplab release {course}"
        ) from None
    except UnicodeDecodeError:
        raise UserError(f"{FILENAME} must be saved as UTF-8.") from None


def parse(text: str) -> Settings:
    try:
        return read_table(Settings, tomllib.loads(text), FILENAME)
    except tomllib.TOMLDecodeError as error:
        at = re.search(r"line (\d+)", str(error))
        line = text.split("\n")[int(at[1]) - 1].strip() if at else ""
        raise UserError(f"{FILENAME} is not valid TOML: {error}\n  {line}".rstrip()) from None


@contextlib.contextmanager
def editing(course: Path) -> Iterator[Any]:
    """Change a setting in the file. The instructor's comments and layout stay."""
    document = tomlkit.parse((course / FILENAME).read_text(encoding="utf-8-sig"))
    yield document
    write_whole(course / FILENAME, tomlkit.dumps(document))


def seed_file(course: Path) -> Path:
    return course / STATE_FOLDER / "seed"


def course_scheme(course: Path, unit: Unit, settings: Settings | None = None) -> Scheme:
    settings = settings or load(course)
    try:
        seed = int(seed_file(course).read_text(encoding="ascii"), 16)
    except (FileNotFoundError, ValueError):
        raise UserError(
            f"{seed_file(course)} is missing or is not a hexadecimal number. Restore it, or delete "
            "it and run gplab release for a new seed."
        ) from None
    return Scheme(
        unit, abs(seed), settings.limits, settings.task_points(unit), settings.technique_points
    )
