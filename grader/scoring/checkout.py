"""In a checkout, the answers that a handout has stored are worked out from the solutions."""

import inspect
import itertools
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.paths import PACK
from grader.scoring.bank import SHIPPED
from grader.student.handout import Workspace, target_label
from grader.tasks import Unit

if TYPE_CHECKING:
    from grader.checks.proxy import Oracle
    from grader.scoring.answers import Answers


class Checkout(Workspace):
    def unit_names(self) -> list[str]:
        return list(SHIPPED.unit_tables)

    def unit(self, name: str) -> Unit:
        return SHIPPED.unit(name)

    def unit_with(self, task: str) -> Unit:
        return SHIPPED.unit_with(task)

    def file(self, unit: Unit) -> Path:
        return PACK / unit.path

    def lesson(self, unit: Unit) -> Path:
        return unit.lesson or PACK / unit.notebook

    def key(self, unit: Unit) -> "Answers":
        from grader.scoring.answers import Answers

        return Answers(unit)

    def oracle(self, unit: Unit) -> "Oracle":
        return self.key(unit)

    def target(self, unit: Unit, figure: str, settings: dict[str, Any]) -> dict[str, Any]:
        from grader.student.figures import figures_of

        return figures_of(unit)[figure].compute(_References(), **settings)

    def all_targets(self, unit: Unit) -> dict[str, Any]:
        """What a handout carries in place of the references."""
        import numpy as np

        from grader.student.figures import figures_of

        stored = {}
        for name, figure in figures_of(unit).items():
            for settings in figure.settings() if figure.needs else ():
                for key, value in self.target(unit, name, settings).items():
                    array = np.asarray(value)
                    compact = array.astype(np.float32) if array.dtype == float else array
                    stored[target_label(name, settings) + key] = compact
        return stored


class _References:
    """The solutions, with seeded samplers so that every release stores the same targets."""

    def __init__(self) -> None:
        self._seeds = itertools.count()

    def __getattr__(self, task: str) -> Any:
        from grader.scoring.answers import reference_of

        function = reference_of(SHIPPED.task(task))
        if "random_state" in inspect.signature(function).parameters:
            return lambda *args, **named: function(*args, random_state=next(self._seeds), **named)
        setattr(self, task, function)
        return function
