"""A lesson's figures."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from grader.paths import NOTEBOOKS, load_module
from grader.tasks import Unit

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
    file = NOTEBOOKS / "figures" / f"{unit.name}.py"
    return load_module(file).FIGURES if file.exists() else {}
