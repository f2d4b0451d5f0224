"""What counts as a right result. Type and shape are judged before values."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from grader.checks.form import Reading, read_array
from grader.runner.wire import Listed, Opaque, Outcome

# Two results show the same mistake if they differ by this share of the mistake's own effect.
SAME_MISTAKE = 0.005


@dataclass(frozen=True)
class Fault:
    kind: Literal["raised", "type", "shape", "nan", "values"]
    text: str  # completes "Got ..."


class Expectation:
    def judge(self, outcome: Outcome) -> Fault | None:
        if outcome.error:
            return Fault("raised", f"{outcome.error.kind}: {outcome.error.text}".strip(": "))
        return self.fault(outcome.value)

    def fault(self, value: Any) -> Fault | None:
        raise NotImplementedError

    def read(self, value: Any, turned: bool) -> Reading:
        """The result in the stated form, if it can be read so in only one way."""
        return value, set()

    def summarise(self, value: Any) -> Any:
        """What to keep of a result in order to recognise it again."""
        return value

    def resembles(self, theirs: Any, known: Any) -> bool:
        """Whether two behaviours show the same behaviour."""
        return _alike(theirs, known)

    def arrays(self, value: Any) -> Iterator[tuple[str, "Close", Any]]:
        """The named arrays that make up a result, each with what is expected of it."""
        return iter(())


@dataclass(frozen=True)
class Shaped(Expectation):
    """Any finite numbers of this shape."""

    shape: tuple[int, ...]

    def read(self, value: Any, turned: bool) -> Reading:
        return read_array(value, self.shape, turned)

    def fault(self, value: Any) -> Fault | None:
        wanted = f"an array of shape {self.shape}" if self.shape else "a single number"
        if not isinstance(value, np.ndarray) or value.dtype == bool:
            return Fault("type", f"{describe(value)}, expected {wanted}")
        if value.shape != self.shape:
            return Fault("shape", f"{describe(value)}, expected {wanted}")
        if not np.isfinite(value).all():
            return Fault("nan", "nan or inf, expected finite numbers")
        return None


@dataclass(frozen=True)
class Close(Expectation):
    """Numbers within `slack` of `want`. Both may be arrays; integers must come back as such."""

    want: Any
    slack: Any = 0.0

    def read(self, value: Any, turned: bool) -> Reading:
        want = np.asarray(self.want)
        return read_array(value, want.shape, turned, whole=want.dtype.kind == "i")

    def fault(self, value: Any) -> Fault | None:
        want = np.asarray(self.want)
        if malformed := Shaped(want.shape).fault(value):
            return malformed
        if want.dtype.kind == "i" and value.dtype.kind != "i":
            return Fault("type", "floating-point numbers, expected integers")
        excess = np.abs(value - want.astype(float)) - self.slack
        if excess.max() <= 0:
            return None
        worst = np.unravel_index(excess.argmax(), want.shape)
        where = f" at [{', '.join(map(str, worst))}]" if want.size > 1 else ""
        got, expected = _told_apart(value[worst], want[worst])
        return Fault("values", f"{got}{where}, expected {expected}")

    def resembles(self, theirs: Any, known: Any) -> bool:
        if Shaped(np.shape(self.want)).fault(known):
            return _alike(theirs, known)
        slack = self.slack + SAME_MISTAKE * np.abs(known - np.asarray(self.want, float)).max()
        return Close(known.astype(float), slack).fault(theirs) is None

    def arrays(self, value: Any) -> Iterator[tuple[str, "Close", Any]]:
        yield "result", self, value


@dataclass(frozen=True)
class Parts(Expectation):
    """Several results returned together, such as `(mean, cov)`."""

    parts: dict[str, Expectation]

    def _split(self, value: Any) -> list[Any] | None:
        if isinstance(value, np.ndarray) and value.shape[:1] == (len(self.parts),):
            return [np.asarray(row) for row in value]  # it unpacks as a tuple would
        return value if isinstance(value, list) and len(value) == len(self.parts) else None

    def read(self, value: Any, turned: bool) -> Reading:
        slips, count = set(), len(self.parts)
        is_table = isinstance(value, np.ndarray) and value.ndim == 2 and value.shape[1] == count
        if is_table and (len(value) != count or turned):  # a part in each column
            value, slips, turned = value.T, {"transposed"}, False
        if (values := self._split(value)) is None:
            return value, set()
        readings = [p.read(v, turned) for p, v in zip(self.parts.values(), values, strict=True)]
        found = set().union(*(each for _, each in readings))
        # A row of single numbers has a spare axis. It is no table that was turned.
        is_row = is_table and np.shape(value)[-1] == 1 and "extra-axis" in found
        return [item for item, _ in readings], found if is_row else slips | found

    def fault(self, value: Any) -> Fault | None:
        if (values := self._split(value)) is None:
            return Fault("type", f"{describe(value)}, expected ({', '.join(self.parts)})")
        for (name, part), item in zip(self.parts.items(), values, strict=True):
            if fault := part.fault(item):
                return Fault(fault.kind, f"for {name}: {fault.text}")
        return None

    def resembles(self, theirs: Any, known: Any) -> bool:
        ours, others = self._split(theirs), self._split(known)
        if ours is None or others is None:
            return _alike(theirs, known)
        triples = zip(self.parts.values(), ours, others, strict=True)
        return all(part.resembles(a, b) for part, a, b in triples)

    def arrays(self, value: Any) -> Iterator[tuple[str, Close, Any]]:
        for (name, part), item in zip(self.parts.items(), self._split(value) or (), strict=False):
            yield from ((name, close, array) for _, close, array in part.arrays(item))


@dataclass(frozen=True)
class Raises(Expectation):
    kind: str

    def judge(self, outcome: Outcome) -> Fault | None:
        if outcome.error and outcome.error.kind == self.kind:
            return None
        got = outcome.error.kind if outcome.error else "a result"
        return Fault("raised" if outcome.error else "values", f"{got}, expected {self.kind}")

    def fault(self, value: Any) -> Fault | None:
        return self.judge(Outcome(value))


@dataclass(frozen=True)
class Either(Expectation):
    """Any one of several results. A failure is described against the first."""

    options: list[Expectation]

    def read(self, value: Any, turned: bool) -> Reading:
        readings = [option.read(value, turned) for option in self.options]
        return next((reading for reading in readings if reading[1]), readings[0])

    def judge(self, outcome: Outcome) -> Fault | None:
        faults = [option.judge(outcome) for option in self.options]
        return faults[0] if all(faults) else None

    def fault(self, value: Any) -> Fault | None:
        return self.judge(Outcome(value))


def within(want: Any, *drifted: Any, rtol: float = 1e-7, atol: float = 0.0) -> Close:
    """`want`, give or take rounding and the drift that allowed methods show.

    Each of `drifted` is the result at the far end of an allowance, such as the largest jitter.
    Three times that drift covers a jitter added twice, yet catches one ten times too large.
    """
    drift = sum(float(np.abs(np.subtract(other, want)).max()) for other in drifted)
    return Close(want, 3 * drift + rtol * float(np.abs(want).max()) + atol)


def describe(value: Any) -> str:
    if isinstance(value, Opaque):
        return value.description
    if isinstance(value, list | Listed):
        return f"a list or tuple of {len(value.array if isinstance(value, Listed) else value)}"
    if not isinstance(value, np.ndarray):
        return "None"
    if value.dtype == bool:
        return "True/False values"
    return f"an array of shape {value.shape}" if value.ndim else "a single number"


def _alike(a: Any, b: Any) -> bool:
    """Rough equality of results that have the wrong form."""
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(_alike, a, b))
    if isinstance(a, Listed) and isinstance(b, Listed):
        return _alike(a.array, b.array)
    if not (isinstance(a, np.ndarray) and isinstance(b, np.ndarray)):
        return type(a) is type(b) and a == b
    scale = np.abs(b[np.isfinite(b)].astype(float)).max(initial=0)
    return a.shape == b.shape and np.allclose(a, b, 0, SAME_MISTAKE * scale, equal_nan=True)


def _told_apart(got: Any, want: Any) -> tuple[str, str]:
    digits = next((n for n in range(7, 17) if f"{got:.{n}g}" != f"{want:.{n}g}"), 17)
    return f"{got:.{digits}g}", f"{want:.{digits}g}"
