"""Every unit keeps its promises: right answers earn full marks and no wrong one does."""

import re

import pytest

from grader.marking.answers import Answers
from grader.marking.catalogue import specimens
from grader.marking.pool import score_in_order
from grader.marking.scheme import Scheme
from grader.marking.stubs import reference_text, stub_text
from grader.marking.verify import verify
from grader.tasks import units
from support import BASICS, TASKS, needs_confinement

pytestmark = needs_confinement
each_unit = pytest.mark.parametrize("unit", units().values(), ids=units())


@each_unit
def test_the_catalogue_is_judged_and_named_rightly(unit):
    assert verify(Scheme(unit, seed=20270301), unit.tasks) == {t.name: [] for t in unit.tasks}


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
def test_public_values_hard_coded_earn_next_to_nothing(unit):
    """The file replays the reference's public results, and gives the last one for anything else."""
    answers, code = Answers(unit), "from numpy import array\n"
    for task in unit.tasks:
        reference = getattr(answers.reference, task.name)
        table = {}
        for example, expected in answers.sheet(task.name).examples:
            if type(expected).__name__ not in ("Draws", "Raises"):
                table[_label(example.args)] = _literal(reference(*example.args))
        entries = ", ".join(f"{label!r}: {value}" for label, value in table.items())
        code += f"def {task.name}(*args):\n    table = {{{entries}}}\n"
        code += "    label = str([getattr(a, 'tolist', lambda: a)() for a in args])\n"
        code += f"    return table.get(label, {next(reversed(table.values()), None)})\n"
    (result,) = score_in_order(Scheme(unit), [code.encode()])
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
    assert score_in_order(Scheme(BASICS), [code.encode()])[0].score == 0


@pytest.mark.parametrize("task", TASKS)
def test_basics_names_at_least_15_mistakes_of_its_own_per_task(task):
    assert len({case.id for case in specimens(task) if case.says}) >= 15


def test_verify_reports_a_catalogue_that_is_not_held(monkeypatch):
    task = BASICS.tasks[0]
    right, *_, wrong = specimens(task.name)
    swapped = [
        type(right)("wrong", "mislabelled", "", right.code),
        type(right)("right", "broken", "", wrong.code),
    ]
    monkeypatch.setattr("grader.marking.verify.specimens", lambda _: swapped)
    problems = "\n".join(verify(Scheme(BASICS), [task])[task.name])
    assert "wrong answer mislabelled gets full marks" in problems
    assert "right answer broken scores" in problems
    assert "fewer than 5 named mistakes" in problems
