"""What a task's TOML file may hold."""

from typing import Annotated, Literal

from pydantic import Field, model_validator

from grader.scoring.bank import table_of
from grader.scoring.tables import Positive, Table, read_table
from grader.tasks import Task


class _Entry(Table):
    id: str
    says: str = ""
    band: Literal["form", "numerical", "partial", "slip", "formula", "none"] | None = None
    credit: Annotated[float, Field(ge=0, lt=1)] | None = None
    code: str | list[str] | None = None
    change: str | None = None
    to: str | list[str] | None = None

    @model_validator(mode="after")
    def _has_code(self) -> "_Entry":
        if (self.code is None) == (self.change is None or self.to is None):
            raise ValueError(f"({self.id}) needs either code, or both change and to")
        return self


class _TaskTable(Table):
    points: Positive = 10
    hints: list[str] = []
    advice: list[Literal["inverse", "pair-loop", "full-matrix", "random-state"]] = []
    memory_mb: Annotated[int, Field(gt=0)] | None = None
    answer: str = ""
    right: list[_Entry] = []
    mistake: list[_Entry] = []
    wrong: list[_Entry] = []


def check_table(task: Task) -> None:
    read_table(_TaskTable, table_of(task), task.table)
