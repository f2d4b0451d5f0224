"""Every unit keeps its promises: right answers earn full marks and no wrong one does."""

import re

import pytest

from grader.paths import PACKAGE
from grader.scoring.answers import Answers
from grader.scoring.bank import SHIPPED
from grader.scoring.grading import GradingSettings
from grader.scoring.pool import score_in_order
from grader.scoring.stubs import reference_text, stub_text
from grader.scoring.verify import verify
from support import BASICS, TASKS, UNITS, answers_to, needs_confinement

pytestmark = needs_confinement
each_task = pytest.mark.parametrize("name", SHIPPED.task_files)
each_unit = pytest.mark.parametrize("unit", UNITS.values(), ids=UNITS)


@each_task
def test_the_catalogue_is_judged_and_named_rightly(name):
    task = SHIPPED.task(name)
    assert verify(GradingSettings(SHIPPED.unit_with(name), seed=20270301), task) == []


@each_unit
def test_a_task_in_a_unit_has_three_hints_and_five_named_mistakes(unit):
    for task in unit.tasks:
        assert len(task.hints) == 3 and task.public_tests.exists()
        assert len({case.id for case in answers_to(task.name) if case.says}) >= 5


@each_task
def test_a_task_names_no_other_task(name):
    task = SHIPPED.task(name)
    files = (task.solution, task.table, task.hidden_tests, task.public_tests)
    words = set(re.findall(r"\w+", "".join(file.read_text() for file in files if file.exists())))
    assert words & set(SHIPPED.task_files) == {name}


def test_each_package_imports_only_those_before_it():
    order = ["runner", "checks", "student", "scoring", "course"]
    for position, package in enumerate(order):
        code = "".join(file.read_text() for file in (PACKAGE / package).rglob("*.py"))
        imported = set(re.findall(r"(?m)^ *(?:from|import) grader\.(\w+)", code))
        assert not imported & set(order[position + 1 :]), package
        assert ("nbgrader import" in code or "from nbgrader" in code) == (package == "course")


@each_unit
def test_stubs_hold_no_line_of_a_solution(unit):
    blocks = re.findall(r"BEGIN SOLUTION\n(.*?)### END", reference_text(unit), re.DOTALL)
    solution = {line.strip() for block in blocks for line in block.splitlines()}
    stubs = {line.strip() for line in stub_text(unit).splitlines()}
    assert len(blocks) >= len(unit.tasks)
    assert not {line for line in solution & stubs if len(line) > 20}


@each_unit
def test_the_code_is_worth_100_points(unit):
    assert sum(task.points for task in unit.tasks) == 100


@each_unit
def test_public_values_hard_coded_earn_nothing(unit):
    """The file replays the reference's public results, and gives the last one for anything else."""
    answers, code = Answers(unit), "from numpy import array\n"
    for task in unit.tasks:
        reference = answers.reference(task.name)
        table = {}
        for example, expected in answers.task_key(task.name).examples:
            if type(expected).__name__ not in ("Draws", "Raises"):
                table[_label(example.args)] = _literal(reference(*example.args))
        entries = ", ".join(f"{label!r}: {value}" for label, value in table.items())
        code += f"def {task.name}(*args):\n    table = {{{entries}}}\n"
        code += "    label = str([getattr(a, 'tolist', lambda: a)() for a in args])\n"
        code += f"    return table.get(label, {next(reversed(table.values()), None)})\n"
    (result,) = score_in_order(GradingSettings(unit), [code.encode()])
    assert result.score == 0


def _label(args):
    return str([arg.tolist() if hasattr(arg, "tolist") else arg for arg in args])


def _literal(value):
    if isinstance(value, tuple):
        return f"({', '.join(map(_literal, value))},)"
    return f"array({value.tolist()})" if hasattr(value, "tolist") else repr(value)


@pytest.mark.parametrize("constant", [0.0, 1.0, 0.5])
def test_a_constant_of_the_right_shape_earns_nothing(constant):
    code = f"""
import numpy as np
def rbf_kernel_manual(A, B, *_): return np.full((len(A), len(B)), {constant})
def gp_predict_mean(X, y, Xs, *_): return np.full(len(Xs), {constant})
def gp_predict_variance(X, Xs, *_): return np.full(len(Xs), {constant})
def sample_gp_prior(X, k, n=3): return np.full((n, len(X)), {constant})
"""
    assert score_in_order(GradingSettings(BASICS), [code.encode()])[0].score == 0


@pytest.mark.parametrize("task", TASKS)
def test_basics_names_at_least_15_mistakes_of_its_own_per_task(task):
    assert len({case.id for case in answers_to(task) if case.says}) >= 15


def test_verify_reports_a_catalogue_that_is_not_held(monkeypatch):
    task = BASICS.tasks[0]
    right, *_, wrong = answers_to(task.name)
    swapped = [
        type(right)("wrong", "mislabelled", "", right.code),
        type(right)("right", "broken", "", wrong.code),
    ]
    monkeypatch.setattr("grader.scoring.verify.sample_answers", lambda _: swapped)
    problems = "\n".join(verify(GradingSettings(BASICS), task))
    assert "wrong answer mislabelled gets full marks" in problems
    assert "right answer broken scores" in problems
