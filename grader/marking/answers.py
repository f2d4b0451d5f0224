"""Work out a unit's answer key, and what the reference expects of any call."""

import inspect
import pickle
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from grader.checks.diagnose import imprint_of
from grader.checks.draws import Draws
from grader.checks.expect import Expectation
from grader.checks.key import Example, Mistake, Nudge, Sheet
from grader.checks.proxy import Trial
from grader.checks.wording import size
from grader.marking.catalogue import specimens
from grader.paths import SOLUTIONS, pack_module
from grader.runner import child, wire
from grader.runner.kernels import Kernel, Smooth
from grader.tasks import Unit


class Answers:
    """A `Key` computed from `solutions/`, each part when it is first wanted."""

    def __init__(self, unit: Unit) -> None:
        self.reference = pack_module(SOLUTIONS / f"{unit.name}.py")
        self.rules = pack_module(SOLUTIONS / "expected" / f"{unit.name}.py")
        self._expected: dict[tuple[str, bytes], Expectation] = {}
        self._sheets: dict[str, Sheet] = {}
        self._mistakes: dict[str, list[Mistake]] = {}

    def expect(self, task: str, args: tuple[Any, ...]) -> Expectation:
        function = getattr(self.reference, task)
        call = inspect.signature(function).bind(*args)
        call.apply_defaults()
        return getattr(self.rules, f"expect_{task}")(function, *call.args)

    def oracle(self, task: str, args: tuple[Any, ...], pickled: bytes) -> Expectation:
        """`expect`, remembered: every student of a course gets the same inputs."""
        if (task, pickled) not in self._expected:
            self._expected[task, pickled] = self.expect(task, args)
        return self._expected[task, pickled]

    def sheet(self, task: str) -> Sheet:
        if task not in self._sheets:
            parameters = inspect.signature(getattr(self.reference, task)).parameters
            examples: list[Example] = list(getattr(self.rules, f"examples_{task}")())
            scored = [(e, self.expect(task, e.args)) for e in examples if e.role != "technique"]
            self._sheets[task] = Sheet(
                parameters=list(parameters),
                defaults={n: p.default for n, p in parameters.items() if p.default is not p.empty},
                examples=scored,
                technique=next((e for e in examples if e.role == "technique"), None),
                nudges=list(self._nudges(task, list(parameters), scored)),
            )
        return self._sheets[task]

    def _nudges(
        self, task: str, parameters: list[str], scored: list[tuple[Example, Expectation]]
    ) -> Iterator[Nudge]:
        telling = [pair for pair in scored if pair[0].role == "telling"]
        example, expected = max(telling, key=lambda pair: (len(pair[0].args), size(pair[0].args)))
        if isinstance(expected, Draws):
            return
        for position, arg in enumerate(example.args):
            if isinstance(arg, Kernel):
                nudged: Any = arg * Smooth(3.0, 0.9)
            elif isinstance(arg, float | np.ndarray) and np.asarray(arg).dtype == float:
                nudged = arg * 0.9
            else:
                continue
            if parameters[position] in getattr(self.rules, "REDUNDANT", {}).get(task, ()):
                continue
            args = (*example.args[:position], nudged, *example.args[position + 1 :])
            if expected.judge(_run(getattr(self.reference, task), args)):
                yield Nudge(parameters[position], example.args, args)

    def mistakes(self, task: str) -> list[Mistake]:
        if task not in self._mistakes:
            named = [s for s in specimens(task) if s.verdict == "mistake" and s.says]
            self._mistakes[task] = [self._imprints(task, s.id, s.says, s.code) for s in named]
        return self._mistakes[task]

    def _imprints(self, task: str, id_: str, says: str, code: str) -> Mistake:
        namespace: dict[str, Any] = {}
        exec(code, namespace)  # the catalogue is ours, like the reference
        imprints = []
        for example, expected in self.sheet(task).examples:
            outcome = _run(namespace[task], example.args)
            with np.errstate(all="ignore"):
                trial = Trial(example.args, expected, outcome, expected.judge(outcome))
                imprints.append(imprint_of(trial))
        return Mistake(id_, says, imprints)


def _run(function: Callable[..., Any], args: tuple[Any, ...]) -> wire.Outcome:
    """Call trusted code, and report it as the runner would. Only an error's kind is kept."""
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            outcome = wire.Outcome(function(*pickle.loads(pickle.dumps(args))))
    except Exception as error:
        outcome = wire.Outcome(error=replace(child.describe(error), text=""))
    return wire.decode(wire.encode(outcome))
