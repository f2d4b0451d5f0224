"""The answer key to the public examples: right outputs, and those of each known mistake.

It holds numbers and explanations only. A handout gets it as a JSON file.
"""

import dataclasses
import json
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, Protocol

import numpy as np

from grader.checks import draws, expect
from grader.checks.expect import Expectation
from grader.checks.result import Finding
from grader.runner import kernels, wire
from grader.runner.wire import Outcome
from grader.tasks import Unit


@dataclass(frozen=True)
class Example:
    """A public call. Its role says what it is good for.

    telling: well conditioned, so that any two codings of one mistake give the same numbers.
    edge: singular or extreme; used to name a mistake only if the telling ones cannot.
    technique: large and unscored; watched in order to give advice.
    """

    title: str
    args: tuple[Any, ...]
    role: Literal["telling", "edge", "technique"] = "telling"
    curve: np.ndarray | None = None  # an x for each entry of the (first row of the) result


@dataclass(frozen=True)
class Behaviour:
    """What a mistake does on one example."""

    is_right: bool
    outcome: Outcome  # its value has been through Expectation.summarise


@dataclass(frozen=True)
class KnownMistake:
    id: str
    says: str
    behaviours: list[Behaviour]  # one per scored example
    band: str
    credit: float
    slips: list[str]  # of form, that come with it

    @property
    def finding(self) -> Finding:
        return Finding(self.id, self.says)

    @property
    def is_form_only(self) -> bool:
        return bool(self.slips) and all(behaviour.is_right for behaviour in self.behaviours)


@dataclass(frozen=True)
class Pairs:
    """What two known mistakes do together, on a few of the examples."""

    positions: list[list[int]]  # among the task's mistakes
    results: np.ndarray  # a row of numbers for each pair


@dataclass(frozen=True)
class Variation:
    """A call that differs from `base` in one argument, and whose right result differs too."""

    parameter: str
    base: tuple[Any, ...]
    args: tuple[Any, ...]


@dataclass(frozen=True)
class TaskKey:
    """One task's page of the key."""

    parameters: list[str]
    defaults: dict[str, Any]
    examples: list[tuple[Example, Expectation]]
    technique: Example | None = None
    variations: list[Variation] = field(default_factory=list)
    paired_examples: list[int] = field(default_factory=list)


class Key(Protocol):
    def task_key(self, task: str) -> TaskKey: ...

    def mistakes(self, task: str) -> list[KnownMistake]: ...

    def pairs(self, task: str) -> Pairs: ...


class StoredKey:
    """Each part is decoded when it is first wanted. A right answer needs only the examples."""

    def __init__(self, text: str) -> None:
        parts = json.loads(text)
        self._part = cache(lambda task, position: loads(parts[task][position]))

    @staticmethod
    def text(unit: Unit, key: Key) -> str:
        parts = (key.task_key, key.mistakes, key.pairs)
        return json.dumps({name: [dumps(part(name)) for part in parts] for name in unit.task_names})

    def task_key(self, task: str) -> TaskKey:
        return self._part(task, 0)

    def mistakes(self, task: str) -> list[KnownMistake]:
        return self._part(task, 1)

    def pairs(self, task: str) -> Pairs:
        return self._part(task, 2)


STORABLE = {
    name: kind
    for names in (vars(draws), vars(expect), vars(kernels), vars(wire), globals())
    for name, kind in names.items()
    if isinstance(kind, type) and dataclasses.is_dataclass(kind)
}


def dumps(value: Any) -> str:
    """JSON that keeps arrays, tuples and the key's own classes."""

    def plain(item: Any) -> Any:
        if isinstance(item, np.ndarray | np.generic):
            return {"$": "array", "dtype": item.dtype.name, "data": item.tolist()}
        if isinstance(item, tuple):
            return {"$": "tuple", "data": plain(list(item))}
        if isinstance(item, list):
            return [plain(part) for part in item]
        if isinstance(item, dict):
            return {name: plain(part) for name, part in item.items()}
        if dataclasses.is_dataclass(item):
            fields = {f.name: getattr(item, f.name) for f in dataclasses.fields(item)}
            return {"$": type(item).__name__, **plain(fields)}
        return item

    return json.dumps(plain(value), separators=(",", ":"))


def loads(text: str) -> Any:
    def revive(fields: dict[str, Any]) -> Any:
        match fields.pop("$", None):
            case None:
                return fields
            case "array":
                return np.array(fields["data"], dtype=fields["dtype"])
            case "tuple":
                return tuple(fields["data"])
            case name:
                return STORABLE[name](**fields)

    return json.loads(text, object_hook=revive)
