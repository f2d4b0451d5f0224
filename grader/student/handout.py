"""What a handout knows: its one unit, and stored answers to the public examples and figures."""

import dataclasses
import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.errors import UserError
from grader.paths import NOTEBOOKS, PACK, PUBLIC_TESTS
from grader.runner.limits import Limits
from grader.tasks import Rules, Task, Unit, known

if TYPE_CHECKING:
    from grader.checks.key import Key
    from grader.checks.proxy import Oracle

UNIT_FILE, KEY_FILE = PUBLIC_TESTS / "unit.json", PUBLIC_TESTS / "key.json"
TARGETS_FILE = NOTEBOOKS / "figures" / "targets.npz"


class Workspace:
    """Its first unit is the default."""

    def unit_names(self) -> list[str]:
        raise NotImplementedError

    def unit(self, name: str) -> Unit:
        raise NotImplementedError

    def unit_with(self, task: str) -> Unit:
        """It may be an earlier unit, whose function a lesson draws with."""
        raise NotImplementedError

    def file(self, unit: Unit) -> Path:
        raise NotImplementedError

    def lesson(self, unit: Unit) -> Path:
        raise NotImplementedError

    def key(self, unit: Unit) -> "Key":
        raise NotImplementedError

    def oracle(self, unit: Unit) -> "Oracle | None":
        raise NotImplementedError

    def target(self, unit: Unit, figure: str, settings: dict[str, Any]) -> dict[str, Any] | None:
        """The numbers that right answers give in a figure, if they are known."""
        raise NotImplementedError

    def find(self, name: str | None = None, task: str | None = None) -> Unit:
        """The named unit, else the one that has `task`, else the first."""
        names = self.unit_names()
        if task and not name and len(names) > 1:
            return self.unit_with(task)
        return self.unit(known("unit here", name.removeprefix("gp-"), names) if name else names[0])

    def module(self, unit: Unit) -> str:
        """How Python imports the student's file."""
        return ".".join(self.file(unit).relative_to(PACK).with_suffix("").parts)

    def option(self, unit: Unit) -> str:
        """What `make` needs in order to pick this unit."""
        return "" if unit.name == self.unit_names()[0] else f" UNIT={unit.name}"


class Handout(Workspace):
    def __init__(self) -> None:
        stored = json.loads(UNIT_FILE.read_bytes())
        limits = stored["rules"]["limits"]
        limits = Limits(**limits | {"libraries": tuple(limits["libraries"])})
        self._unit = Unit(
            stored["name"],
            stored["title"],
            tuple(Task(**task) for task in stored["tasks"]),
            rules=Rules(**stored["rules"] | {"limits": limits}),
            path=stored["filename"],
        )
        self._earlier = [
            Unit(name, name, tuple(map(Task, tasks)), rules=self._unit.rules, path=filename)
            for name, filename, tasks in stored["earlier"]
        ]

    @staticmethod
    def describe(unit: Unit, earlier: Sequence[Unit]) -> str:
        """The text of UNIT_FILE. Of `earlier` units it holds only names."""
        tasks = [
            {k: v for k, v in vars(task).items() if k not in ("root", "credit")}
            for task in unit.tasks
        ]
        stored = {"name": unit.name, "title": unit.title, "filename": unit.filename, "tasks": tasks}
        others = [(other.name, other.filename, other.task_names) for other in earlier]
        return json.dumps(
            stored | {"rules": dataclasses.asdict(unit.rules), "earlier": others}, indent=1
        )

    def unit_names(self) -> list[str]:
        return [self._unit.name]

    def unit(self, name: str) -> Unit:
        return self._unit

    def unit_with(self, task: str) -> Unit:
        owners = {name: unit for unit in (*self._earlier, self._unit) for name in unit.task_names}
        return owners[known("task", task, owners)]

    def file(self, unit: Unit) -> Path:
        return PACK / unit.filename

    def lesson(self, unit: Unit) -> Path:
        return PACK / unit.notebook

    def key(self, unit: Unit) -> "Key":
        from grader.checks.key import StoredKey

        try:
            return StoredKey(KEY_FILE.read_text(encoding="utf-8"))
        except (OSError, ValueError):
            raise UserError(f"{KEY_FILE} is missing or damaged. Get the handout again.") from None

    def oracle(self, unit: Unit) -> None:
        return None

    def target(self, unit: Unit, figure: str, settings: dict[str, Any]) -> dict[str, Any] | None:
        import numpy as np

        label = target_label(figure, settings)
        with np.load(TARGETS_FILE) as stored:
            return {k.removeprefix(label): stored[k] for k in stored if k.startswith(label)} or None


def target_label(figure: str, settings: dict[str, Any]) -> str:
    values = [float(v) if isinstance(v, int | float) else v for _, v in sorted(settings.items())]
    return f"{figure} {json.dumps(values)} "
