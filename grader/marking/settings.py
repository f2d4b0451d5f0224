"""A course's settings file, `gplab.toml`, and its secret seed."""

import dataclasses
import math
import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from grader.errors import UserError
from grader.marking.scheme import Scheme
from grader.runner.limits import Limits
from grader.tasks import Unit, units, unknown

FILENAME = "gplab.toml"
STATE_FOLDER = ".gplab"
FORMAT = 1
DURATION = re.compile(r"(\d+(?:\.\d+)?)\s*(minute|hour|day|week)s?", re.IGNORECASE)
TEMPLATE = """\
# Settings of this gplab course. After a change, run `gplab release` again.
format = 1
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

# [limits]
{limits}
"""


@dataclass(frozen=True)
class LatePolicy:
    percent_per_day: float = 0
    grace_minutes: float = 0

    def penalty(self, score: float, seconds_late: float) -> float:
        if seconds_late <= 60 * self.grace_minutes:
            return 0.0
        days = math.ceil(seconds_late / timedelta(days=1).total_seconds())
        return round(max(score, 0) * min(days * self.percent_per_day / 100, 1), 2)


@dataclass(frozen=True)
class Settings:
    units: list[str]
    written_questions: bool = True
    written_points: float = 5
    technique_points: float = 0
    limits: Limits = field(default_factory=Limits)
    points: dict[str, float] = field(default_factory=dict)  # by unit or task
    deadlines: dict[str, datetime] = field(default_factory=dict)  # naive UTC, as nbgrader keeps
    late: LatePolicy | None = None
    extensions: dict[str, dict[str, timedelta]] = field(default_factory=dict)  # unit, student
    timezone: ZoneInfo | None = None

    def extensions_for(self, unit: Unit, students: Collection[str]) -> dict[str, timedelta]:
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
                raise UserError(f"{FILENAME}: points.{unit.name} does not fit its tasks' points.")
            shared = {name: round(rest * points / weight, 2) for name, points in shared.items()}
            for last in list(shared)[-1:]:  # takes up the rounding
                shared[last] = round(shared[last] + rest - sum(shared.values()), 2)
        return {t.name: round(float((fixed | shared)[t.name]), 2) for t in unit.tasks}


def template(names: list[str]) -> str:
    limits = "\n".join(f"# {key} = {value}" for key, value in vars(Limits()).items())
    return TEMPLATE.format(units=str(names).replace("'", '"'), limits=limits)


def load(course: Path) -> Settings:
    try:
        return parse((course / FILENAME).read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        raise UserError(
            f"{course} is not a gplab course. Make it one with: gplab release {course}"
        ) from None
    except UnicodeDecodeError:
        raise UserError(f"{FILENAME} must be saved as UTF-8.") from None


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


def parse(text: str) -> Settings:
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        at = re.search(r"line (\d+)", str(error))
        line = text.split("\n")[int(at[1]) - 1].strip() if at else ""
        raise UserError(f"{FILENAME} is not valid TOML: {error}\n  {line}".rstrip()) from None
    top = _Table("", table, [
        "format", "units", "written_questions", "written_points", "technique_points", "timezone",
        "deadline", "late", "extensions", "points", "limits",
    ])  # fmt: skip
    if top.get("format", int, "a whole number", FORMAT) != FORMAT:
        raise top.error("format", f"is not {FORMAT}, the only format that this gplab reads")
    names = top.get("units", list, 'a list such as ["basics"]', [next(iter(units()))])
    for name in names:
        if not isinstance(name, str) or name not in units():
            raise top.error("units", "is wrong. " + unknown("unit", str(name), list(units())))
    points = top.table("points", [*units(), *(t.name for u in units().values() for t in u.tasks)])
    limits = top.table("limits", [f.name for f in dataclasses.fields(Limits)])
    late = top.table("late", [f.name for f in dataclasses.fields(LatePolicy)])
    deadline, extensions = top.table("deadline", units()), top.table("extensions", units())
    zone = _zone(top)
    settings = Settings(
        list(dict.fromkeys(names)),
        top.get("written_questions", bool, "true or false", True),
        top.number("written_points", Settings.written_points),
        top.number("technique_points", 0),
        Limits(**{key: limits.number(key, positive=key != "output_kb") for key in limits.values}),
        {key: points.number(key) for key in points.values},
        {unit: _moment(deadline, unit, zone) for unit in deadline.values},
        LatePolicy(**{key: late.number(key) for key in late.values}) if late.values else None,
        {unit: _durations(extensions.table(unit, None)) for unit in extensions.values},
        zone,
    )
    for unit in units().values():
        settings.task_points(unit)
    return settings


class _Table:
    """One table of the file. Every complaint names its key."""

    def __init__(self, prefix: str, values: dict[str, Any], known: Collection[str] | None) -> None:
        self.prefix, self.values = prefix, values
        for key in values:
            if known is not None and key not in known:
                raise UserError(f"{FILENAME}: " + unknown("setting", key, list(known), prefix))

    def error(self, key: str, problem: str) -> UserError:
        return UserError(f"{FILENAME}: {self.prefix}{key} {problem}".rstrip(".?") + ".")

    def get(self, key: str, kind: Any, description: str, default: Any = None) -> Any:
        value = self.values.get(key, default)
        if not isinstance(value, kind) or (isinstance(value, bool) and kind is not bool):
            raise self.error(key, f"must be {description}, not {value!r}")
        return value

    def number(self, key: str, default: float | None = None, positive: bool = False) -> float:
        value = self.get(key, int | float, "a number", default)
        if not 0 <= value <= 1e6 or (positive and not value):
            raise self.error(
                key, f"must be {'above' if positive else 'at least'} 0 and at most a million"
            )
        return float(value)

    def table(self, key: str, known: Collection[str] | None) -> "_Table":
        values = self.get(key, dict, f"a section, headed [{self.prefix}{key}]", {})
        return _Table(f"{self.prefix}{key}.", values, known)


def _zone(top: _Table) -> ZoneInfo | None:
    if "timezone" not in top.values:
        return None
    try:
        return ZoneInfo(top.get("timezone", str, "text"))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise top.error("timezone", 'must be a name such as "Europe/Paris" or "UTC"') from None


def _moment(table: _Table, key: str, zone: ZoneInfo | None) -> datetime:
    form = "a date and time such as 2027-03-01 17:00:00"
    value = table.get(key, str | date, form)
    try:
        if ":" not in str(value):  # does a bare date mean that day's start or its end?
            raise ValueError
        moment = datetime.fromisoformat(str(value).strip().replace(" UTC", "Z"))
    except ValueError:
        raise table.error(key, f"must be {form}, not {value}") from None
    if moment.tzinfo is None:
        if zone is None:
            raise table.error(
                key, 'has no time zone: add timezone = "Europe/Paris" or the like at the top'
            )
        moment = moment.replace(tzinfo=zone)
        if moment.utcoffset() != moment.replace(fold=1).utcoffset():
            raise table.error(
                key, "falls in a change of the clocks: add its offset, such as +01:00"
            )
    return moment.astimezone(UTC).replace(tzinfo=None)


def _durations(table: _Table) -> dict[str, timedelta]:
    durations = {}
    for student in table.values:
        form = 'a length of time such as "2 days" or "36 hours" (and an id with a dot needs quotes)'
        found = DURATION.fullmatch(table.get(student, str, form).strip())
        if not found or float(found[1]) > 1e4:
            raise table.error(student, f"must be {form}")
        durations[student] = timedelta(**{f"{found[2].lower()}s": float(found[1])})
    return durations
