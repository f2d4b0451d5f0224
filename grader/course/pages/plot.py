"""Lay out a result's curve for inline SVG."""

import math
from dataclasses import dataclass

from grader.checks.result import Curve

LEFT, RIGHT, TOP, BOTTOM = 52, 388, 10, 190  # of the axes, in a picture of 400 by 215
MAX_DOTTED = 12  # up to this many values, each gets a dot


@dataclass
class Axis:
    low: float
    high: float
    start: float  # where `low` is drawn
    end: float

    @classmethod
    def around(cls, values: list[float], start: float, end: float) -> "Axis":
        low, high = min(values), max(values)
        margin = max((high - low) / 25, abs(high) / 1000) or 1
        return cls(low - margin, high + margin, start, end)

    def place(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)

    def ticks(self) -> list[tuple[float, str]]:
        """The places and labels of two to five round numbers."""
        least = max((self.high - self.low) / 5, 1e-300)
        power = 10.0 ** math.floor(math.log10(least))
        step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
        counts = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        return [(self.place(n * step), f"{n * step:.5g}") for n in counts]


class Plot:
    def __init__(self, curve: Curve) -> None:
        rows = sorted(zip(curve.x, curve.got, curve.expected, strict=True))
        self.x = Axis.around(curve.x, LEFT, RIGHT)
        self.y = Axis.around(curve.got + curve.expected, BOTTOM, TOP)
        self.lines = {
            "expected": [(self.x.place(x), self.y.place(want)) for x, _, want in rows],
            "yours": [(self.x.place(x), self.y.place(got)) for x, got, _ in rows],
        }
        self.is_dotted = len(rows) <= MAX_DOTTED
        # A small error does not show in the picture, so the caption gives the largest.
        self.gap, self.gap_at = max((abs(got - want), x) for x, got, want in rows)
