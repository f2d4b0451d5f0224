"""A course's settings file, `gplab.toml`, and its secret seed."""

import contextlib
import math
import re
from collections.abc import Collection, Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

import tomlkit
from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, ValidationInfo

from grader.errors import UserError
from grader.runner.limits import Limits
from grader.scoring.bank import parse_toml, read_text
from grader.scoring.files import write_whole
from grader.scoring.tables import Number, Positive, Table, read_table
from grader.scoring.times import Extension, read_time
from grader.tasks import DEFAULT_JITTER, Rules, Unit

FILENAME = "gplab.toml"
STATE_FOLDER = ".gplab"
MAX_JITTER = 1e-4  # any more could not be told from the smallest noise
TEMPLATE = """\
# Settings of this gplab course. After a change, run `gplab release` again.
format = 2
units = {units}

written_questions = true
written_points = 5        # for each question, on top of the code's points
technique_points = 0      # taken off a task that earns advice on technique

# jitter = 1e-6           # the most that an answer may add to a diagonal, up to 1e-4
# libraries = []          # allowed besides NumPy, SciPy and Matplotlib, such as "scikit-learn"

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

# [credit]                # what a named mistake earns, as a share of its task
# gp_predict_mean.noise-left-out = "50%"

# [homework.hw1]          # any tasks and questions; add "hw1" to units, above
# title = "Homework 1"
# tasks = ["rbf_kernel_manual", "gp_posterior"]
# questions = ["which-variance"]

# [extra_files]           # your own files in source/ that students should receive
# basics = ["syllabus.pdf"]

# [limits]
{limits}
"""


def _flat(table: object) -> object:
    """`task.mistake = 0.5` is a table to TOML, and one key to us."""
    if not isinstance(table, dict):
        return table
    inner = {
        f"{k}.{name}": v
        for k, sub in table.items()
        if isinstance(sub, dict)
        for name, v in sub.items()
    }
    return {key: value for key, value in table.items() if not isinstance(value, dict)} | inner


def _share(value: object) -> float:
    if isinstance(value, str) and (percent := re.fullmatch(r"(\d+(?:\.\d+)?) ?%", value.strip())):
        value = float(percent[1]) / 100
    if type(value) not in (int, float) or not 0 <= value < 1:  # type: ignore[operator]
        raise ValueError('must be a share below full marks, such as 0.5 or "50%"')
    return float(value)  # type: ignore[arg-type]


def _package(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]*", name) or name.lower() in ("gplab", "grader"):
        raise ValueError(f'must be the name of a library, such as "scikit-learn", not {name!r}')
    return name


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


class Homework(Table):
    title: str = ""
    tasks: list[str]
    questions: list[str] = []


class Settings(Table):
    format: Literal[1, 2] = 1
    listed: list[str] | None = Field(None, alias="units")
    homework: dict[str, Homework] = {}
    written_questions: bool = True
    written_points: Number = 5
    technique_points: Number = 0
    timezone: ZoneInfo | None = None
    deadline: dict[str, Annotated[datetime, PlainValidator(_deadline)]] = {}
    late: LatePolicy = LatePolicy()
    extensions: dict[str, dict[str, Annotated[Extension, PlainValidator(Extension.read)]]] = {}
    points: dict[str, Number] = {}  # by unit or task
    credit: Annotated[
        dict[str, Annotated[float, PlainValidator(_share)]], BeforeValidator(_flat)
    ] = {}
    extra_files: dict[str, list[str]] = {}
    limits: _Limits = _Limits()
    jitter: Annotated[float, Field(ge=DEFAULT_JITTER, le=MAX_JITTER)] = DEFAULT_JITTER
    libraries: list[Annotated[str, AfterValidator(_package)]] = []

    @property
    def units(self) -> list[str]:
        """What the commands work on unless they are told."""
        default = list(self.homework) or ["basics"]
        return default if self.listed is None else [*dict.fromkeys(self.listed)]

    @property
    def rules(self) -> Rules:
        limits = {key: float(value) for key, value in vars(self.limits).items()}
        return Rules(
            Limits(**limits, libraries=(*self.libraries,)), self.jitter, self.technique_points
        )

    def extensions_for(self, unit: Unit, students: Collection[str]) -> dict[str, Extension]:
        """By student id. One typed in another letter case counts, if it can mean only one."""
        found = {}
        for typed, length in self.extensions.get(unit.name, {}).items():
            alike = [student for student in students if student.casefold() == typed.casefold()]
            found[alike[0] if len(alike) == 1 else typed] = length
        return found


def template(names: list[str]) -> str:
    limits = "\n".join(f"# {key} = {value}" for key, value in vars(_Limits()).items())
    return TEMPLATE.format(units=tomlkit.item(names).as_string(), limits=limits)


def load(course: Path) -> Settings:
    try:
        return parse(read_text(course / FILENAME))
    except (FileNotFoundError, NotADirectoryError):
        raise UserError(
            f"{course} is not a gplab course. Make it one with: gplab release {course}"
        ) from None


def parse(text: str) -> Settings:
    return read_table(Settings, parse_toml(text, FILENAME), FILENAME)


@contextlib.contextmanager
def editing(course: Path) -> Iterator[Any]:
    """Change a setting in the file. The instructor's comments and layout stay."""
    document = tomlkit.parse((course / FILENAME).read_text(encoding="utf-8-sig"))
    yield document
    write_whole(course / FILENAME, tomlkit.dumps(document))


def seed_file(course: Path) -> Path:
    return course / STATE_FOLDER / "seed"
