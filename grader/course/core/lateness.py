"""Work out a unit's deadline, extensions and late penalties. Nothing is written here."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from pydantic import TypeAdapter

from grader.course.core.course import CONFIG, inside
from grader.course.core.gradebook import GradeRow, UnitGradebook
from grader.errors import UserError


@dataclass
class Dates:
    """What gplab.toml last put into the gradebook. This tells which of the two was edited."""

    deadline: datetime | bool = False  # format 1 kept only whether there was one
    extended: list[str] = field(default_factory=list)


DATES = TypeAdapter(Dates)


class Lateness:
    """What the settings leave open stays as it was set in nbgrader."""

    def __init__(self, book: UnitGradebook, students: Collection[str]) -> None:
        self.course, unit, assignment = book.course, book.unit, book.notebook.assignment
        self.settings = self.course.settings
        self.extensions = self.settings.extensions_for(unit, students)
        stored = book.stored([assignment.id]).get(assignment.id)
        self.last = (
            DATES.validate_json(stored) if stored else self.course.recall(unit, "dates", Dates)
        )
        self.setting = self.settings.deadline.get(unit.name)
        setting_changed = (self.setting or False) != self.last.deadline
        self.deadline: datetime | None = self.setting if setting_changed else assignment.duedate

    @property
    def has_policy(self) -> bool:
        if self.settings.late.model_fields_set:
            return self.settings.late.percent_per_day > 0
        is_stock = type(self._plugin) is LateSubmissionPlugin
        return not is_stock or self._plugin.penalty_method != "none"

    def apply(self, row: GradeRow) -> None:
        """The penalty follows the score as it is now, manual marks included."""
        row.extension = self._extension(row)
        row.seconds_late = row.late_penalty = 0
        if self.deadline and row.timestamp:
            late_by = row.timestamp - self.deadline - (row.extension or timedelta())
            row.seconds_late = max(late_by.total_seconds(), 0)
        if row.seconds_late:
            row.late_penalty = max(0, min(self._penalty(row), row.raw_score))

    def _extension(self, row: GradeRow) -> timedelta | None:
        granted = self.extensions.get(row.student)
        if not self.deadline:  # nbgrader cannot add an extension to no deadline
            return None if granted or row.student in self.last.extended else row.extension
        if granted is None:
            return None if row.student in self.last.extended else row.extension
        if row.extension == granted.length and row.record and not row.record.version:
            return row.extension  # format 1 ignored changes of the clocks, and its grades stand
        return granted.after(self.deadline, self.settings.timezone)

    def _penalty(self, row: GradeRow) -> float:
        if self.settings.late.model_fields_set:
            return self.settings.late.penalty(row.raw_score, row.seconds_late)
        plugin, facts = self._plugin, (row.student, row.raw_score, row.seconds_late)
        try:
            with inside(self.course.root):
                return float(plugin.late_submission_penalty(*facts) or 0)
        except Exception as error:
            raise UserError(f"The late plugin failed for {row.student}: {error!r}") from None

    @cached_property
    def _plugin(self) -> Any:
        try:
            with inside(self.course.root):
                step = AssignLatePenalties(config=self.course.config)
                step.init_plugin()
        except Exception as error:
            raise UserError(f"The late plugin in {CONFIG} does not load: {error}") from None
        return step.plugin_inst
