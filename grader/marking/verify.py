"""Hold a unit to its promises: the authoring check behind `gplab verify`."""

from collections.abc import Iterator, Sequence
from contextlib import closing

from grader.checks.examine import EXAMPLES, Examiner
from grader.checks.result import TaskResult
from grader.checks.suite import Suite, with_suite
from grader.marking.answers import Answers
from grader.marking.catalogue import Specimen, specimens
from grader.marking.pool import score_in_order
from grader.marking.scheme import Scheme
from grader.marking.stubs import reference_text, stub_text
from grader.paths import PUBLIC_TESTS
from grader.runner.launch import ConfinedLauncher, PlainLauncher
from grader.tasks import Task

MIN_MISTAKES = 5
HINTS = 3


def verify(scheme: Scheme, tasks: Sequence[Task]) -> dict[str, list[str]]:
    """For each task, every way in which it falls short; none if it is sound."""
    unit = scheme.unit
    reference = Specimen("right", "reference", "", reference_text(unit))
    problems: dict[str, list[str]] = {task.name: [] for task in tasks}
    # A specimen defines one function; the stubs stand in for the others, as for a student.
    stubs = stub_text(unit)
    cases = [(task, case) for task in tasks for case in specimens(task.name)]
    files = [stubs, reference.code, *(f"{stubs}\n\n{case.code}" for _, case in cases)]
    blank, solved, *graded = score_in_order(scheme, [file.encode() for file in files])
    for (task, case), result in zip(cases, graded, strict=True):
        problems[task.name] += _judge(case, result.task(task.name))
    rights = [pair for pair in cases if pair[1].verdict == "right"]
    rights += [(task, reference) for task in tasks]
    for (task, case), found in zip(rights, _check_publicly(scheme, rights), strict=True):
        if found.status != "passed":
            problems[task.name].append(f"right answer {case.id} fails publicly: {found.message}")
    for task in tasks:
        problems[task.name] += _judge(reference, solved.task(task.name))
        problems[task.name] += _gaps(task, blank.task(task.name), solved.task(task.name))
    return problems


def _gaps(task: Task, stub: TaskResult, reference: TaskResult) -> Iterator[str]:
    if stub.status != "not_started":
        yield f"the stub is {stub.status}, and should be not_started"
    if reference.advice:
        yield f"the reference earns advice: {reference.advice[0]}"
    if len({case.id for case in specimens(task.name) if case.says}) < MIN_MISTAKES:
        yield f"it has fewer than {MIN_MISTAKES} named mistakes of its own"
    if len(task.hints) != HINTS:
        yield f"it needs {HINTS} hints: a question, the idea and an outline"


def _judge(case: Specimen, result: TaskResult) -> Iterator[str]:
    if case.verdict == "right":
        if result.status != "passed":
            yield f"right answer {case.id} scores {result.score:g}: {result.message}"
    elif result.score == result.max_score:
        yield f"wrong answer {case.id} gets full marks:\n{case.code.strip()}"
    elif all(c.passed for c in result.criteria if c.name != EXAMPLES) and result.criteria:
        yield f"wrong answer {case.id} is caught by the public examples alone, not the hidden suite"
    elif case.verdict == "mistake" and result.mistake != case.id:
        yield f"mistake {case.id} is named {result.mistake}: {result.message}"


def _check_publicly(scheme: Scheme, cases: list[tuple[Task, Specimen]]) -> list[TaskResult]:
    def work(suite: Suite) -> list[TaskResult]:
        examiner = Examiner(scheme.unit, suite, Answers(scheme.unit), launcher)
        return [examiner.examine(case.code.encode(), [task]).tasks[0] for task, case in cases]

    with closing(ConfinedLauncher() if scheme.confined else PlainLauncher()) as launcher:
        return with_suite(PUBLIC_TESTS / f"test_{scheme.unit.name}.py", work)
