"""Hold tasks to their promises: the authoring check behind `gplab verify`."""

import ast
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

from grader import authoring
from grader.checks.credit import BANDS, PUBLIC_ONLY
from grader.checks.grader import Grader
from grader.checks.result import Result, TaskResult
from grader.checks.suite import Suite, with_suite
from grader.errors import GraderFault, UserError
from grader.scoring.answers import Answers
from grader.scoring.bank import read_text
from grader.scoring.catalogue import SampleAnswer, sample_answers
from grader.scoring.grading import GradingSettings
from grader.scoring.pool import score_in_order
from grader.scoring.stubs import reference_text, stub_text
from grader.scoring.task_table import check_table
from grader.scoring.worker import launcher_for
from grader.tasks import Task


def verify(grading: GradingSettings, task: Task) -> list[str]:
    """Every way in which the task falls short; none if it is sound."""
    grading = replace(grading, unit=replace(grading.unit, tasks=(task,)))
    try:
        check_table(task)
        return [*_unstable_imports(task), *_wrong_scores(grading, task)]
    except (UserError, GraderFault) as problem:
        return [str(problem)]


def _wrong_scores(grading: GradingSettings, task: Task) -> Iterator[str]:
    stub = stub_text(grading.unit)
    reference = SampleAnswer("right", task.solution.name, "", reference_text(grading.unit))
    cases = [reference, *sample_answers(task)]
    Answers(grading.unit).task_key(task.name)  # so that a mistake in the examples is named first
    files = [stub, f"def {task.name}(*args):\n    return None", *(case.code for case in cases)]
    results = score_in_order(grading, [file.encode() for file in files])
    blank, idle, *graded = (result.tasks[0] for result in results)
    if blank.score:
        yield f"the stub scores {blank.score:g}. Does {task.solution} mark all of the solution?"
    if idle.score:
        yield f"returning None scores {idle.score:g}. A test in {task.hidden_tests} checks nothing."
    if graded[0].advice:
        yield f"the reference earns advice: {graded[0].advice[0]}"
    for case, result in zip(cases, graded, strict=True):
        yield from _judge(case, result)
    rights = [case for case in cases if case.verdict == "right"]
    for case, checked in zip(rights, check_publicly(grading, rights), strict=True):
        found = checked.tasks[0]
        if found.status != "passed":
            yield f"right answer {case.id} fails the public checks: {found.message}"


def _unstable_imports(task: Task) -> Iterator[str]:
    for file in (f for f in (task.solution, task.hidden_tests, task.public_tests) if f.exists()):
        try:
            nodes = list(ast.walk(ast.parse(read_text(file))))
        except SyntaxError:
            continue  # loading the file will say where
        for node in (node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)):
            for name in (f"{getattr(node, 'module', '')}.{a.name}".strip(".") for a in node.names):
                stable = name.removeprefix(f"{authoring.__name__}.") in (
                    authoring.__name__,
                    *authoring.__all__,
                )
                if name.partition(".")[0] == "grader" and not stable:
                    yield (
                        f"{file}, line {node.lineno}, imports {name}, which an upgrade may change. "
                        "Import only what grader.authoring offers."
                    )


def _judge(case: SampleAnswer, result: TaskResult) -> Iterator[str]:
    if case.verdict == "right":
        if result.status != "passed":
            yield f"right answer {case.id} scores {result.score:g}: {result.message}"
    elif result.status == "passed":
        yield f"wrong answer {case.id} gets full marks:\n{case.code.strip()}"
    elif any(c.name == PUBLIC_ONLY for c in result.criteria):
        yield f"wrong answer {case.id} is caught by the public examples alone, not the hidden tests"
    elif case.verdict == "mistake" and result.mistake != case.id:
        yield f"mistake {case.id} is named {result.mistake}. Do examples show it? {result.message}"
    elif case.band:
        share, band = round(result.score / result.max_score, 2), BANDS[case.band]
        if not band.lowest <= share <= band.highest:
            yield f"{case.id} earns {share:.0%}, which is outside its band, {case.band}"
        elif case.says and share != case.credit:
            yield f"{case.id} earns {share:.0%}, and not its credit of {case.credit:.0%}"


def check_publicly(grading: GradingSettings, cases: list[SampleAnswer]) -> list[Result]:
    def work(suite: Suite) -> list[Result]:
        grader = Grader(grading.unit, suite, Answers(grading.unit), launcher)
        return [grader.grade(case.code.encode()) for case in cases]

    with closing(launcher_for(grading)) as launcher:
        return with_suite({task.name: task.public_tests for task in grading.unit.tasks}, work)
