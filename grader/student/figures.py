"""A lesson's figures, and their targets: the numbers that right answers give."""

import inspect
import itertools
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from grader.paths import NOTEBOOKS, SOLUTIONS, pack_module
from grader.tasks import Unit, find_unit

Data = dict[str, Any]  # arrays and numbers, by name
BLUE, ORANGE, GREEN, PURPLE, GREY = "#0072b2", "#d55e00", "#009e73", "#b0569a", "#666666"
STYLE: dict[Any, Any] = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "font.size": 9,
    "legend.frameon": False,
    "legend.fontsize": 8,
}


@dataclass(frozen=True)
class Figure:
    """`compute(f, **settings)` gets the functions as attributes of `f`; `draw` plots its data."""

    compute: Callable[..., Data]
    draw: Callable[[Any, Data], None]  # given a matplotlib SubFigure
    needs: Sequence[str] = ()  # the tasks that `compute` calls, of this unit or an earlier one
    sliders: dict[str, Sequence[Any]] = field(default_factory=dict)  # each starts in its middle
    size: tuple[float, float] = (5.2, 3.2)  # inches
    random: bool = False  # right answers differ, so only the checks can say if it is wrong

    @property
    def defaults(self) -> dict[str, Any]:
        return {name: values[len(values) // 2] for name, values in self.sliders.items()}

    def settings(self) -> Iterator[dict[str, Any]]:
        for values in itertools.product(*self.sliders.values()):
            yield dict(zip(self.sliders, values, strict=True))


def figures_of(unit: Unit) -> dict[str, Figure]:
    return pack_module(NOTEBOOKS / "figures" / f"{unit.name}.py").FIGURES


class _References:
    """The solutions, with seeded samplers so that every release stores the same targets."""

    def __init__(self) -> None:
        self._seeds = itertools.count()

    def __getattr__(self, task: str) -> Any:
        function = getattr(pack_module(SOLUTIONS / f"{find_unit(task=task).name}.py"), task)
        if "random_state" not in inspect.signature(function).parameters:
            return function
        return lambda *args, **options: function(*args, random_state=next(self._seeds), **options)


def targets_file(unit: Unit) -> Path:
    return NOTEBOOKS / "figures" / f"{unit.name}_targets.npz"


def _label(name: str, settings: dict[str, Any]) -> str:
    values = [float(v) if isinstance(v, int | float) else v for _, v in sorted(settings.items())]
    return f"{name} {json.dumps(values)} "


def target(unit: Unit, name: str, settings: dict[str, Any]) -> Data | None:
    """None in a handout for settings that no slider offers."""
    if SOLUTIONS.is_dir():
        return figures_of(unit)[name].compute(_References(), **settings)
    label = _label(name, settings)
    with np.load(targets_file(unit)) as stored:
        return {k.removeprefix(label): stored[k] for k in stored if k.startswith(label)} or None


def all_targets(unit: Unit) -> Data:
    """What a handout carries in place of the references."""
    stored = {}
    for name, figure in figures_of(unit).items():
        for settings in figure.settings() if figure.needs else ():
            for key, value in figure.compute(_References(), **settings).items():
                array = np.asarray(value)
                compact = array.astype(np.float32) if array.dtype == float else array
                stored[_label(name, settings) + key] = compact
    return stored
