"""The scale of credit, on answers that are written apart from the catalogues."""

import numpy as np
import pytest

from grader.checks.expect import Close, Parts
from grader.checks.form import read_array
from grader.scoring.answers import Answers
from grader.scoring.grading import GradingSettings
from grader.scoring.pool import score_in_order
from support import (
    BASICS,
    NO_NOISE,
    STUBS,
    configure,
    grades,
    hand_in,
    needs_confinement,
    unwrapped,
)

pytestmark = needs_confinement
MEAN = """
def gp_predict_mean(X_train, y_train, X_test, kernel_fn, noise_var=1e-4):
    C = kernel_fn(X_train, X_train) + np.diag(np.full(len(y_train), noise_var))
    mu = np.dot(kernel_fn(X_test, X_train), np.linalg.solve(C, y_train))
    return mu
"""
VARIANCE = """
def gp_predict_variance(X_train, X_test, kernel_fn, L, noise_var=1e-4):
    C = kernel_fn(X_train, X_train) + np.diag(np.full(len(X_train), noise_var))
    cross = kernel_fn(X_train, X_test)
    left = np.diag(kernel_fn(X_test, X_test)) - (cross * np.linalg.solve(C, cross)).sum(0)
    return left
"""
KERNEL = """
def rbf_kernel_manual(X1, X2, lengthscale=1.0, variance=1.0):
    gaps = ((X1[:, None] - X2[None]) ** 2).sum(-1)
    return variance * np.exp(-0.5 * gaps / lengthscale**2)
"""
AS_COLUMN, NO_DIAGONAL = ("return mu", "return mu[:, None]"), ("), noise_var))", "), 1e-10))")
# The right code, its edits, the share that they earn and the names that they get.
ANSWERS = {
    "column": (MEAN, [AS_COLUMN], 0.8, ["extra-axis"]),
    "list": (MEAN, [("return mu", "return mu.tolist()")], 0.8, ["not-an-array"]),
    "column of lists": (
        MEAN,
        [("return mu", "return [[m] for m in mu]")],
        0.8,
        ["not-an-array", "extra-axis"],
    ),
    "transposed": (KERNEL, [("* gaps", "* gaps.T")], 0.8, ["transposed"]),
    "jitter": (MEAN, [("), noise_var))", "), noise_var + 1e-5))")], 0.8, ["jitter-too-large"]),
    "unit prior": (
        VARIANCE,
        [("np.diag(kernel_fn(X_test, X_test))", "1")],
        0.5,
        ["prior-taken-as-one"],
    ),
    "deviation": (VARIANCE, [("return left", "return left**0.5")], 0.5, ["deviation-returned"]),
    "no noise": (MEAN, [NO_DIAGONAL], 0.4, ["noise-left-out"]),
    "no noise, in a column": (
        MEAN,
        [NO_DIAGONAL, AS_COLUMN],
        0.32,
        ["noise-left-out", "extra-axis"],
    ),
    "two slips": (
        KERNEL,
        [("-0.5 *", "-"), ("variance * np", "np")],
        0.25,
        ["half-missing", "variance-ignored"],
    ),
    "slips that cancel are not two": (
        KERNEL,
        [
            (
                "np.exp(-0.5 * gaps / lengthscale**2)",
                "np.exp(-(gaps / lengthscale**2).clip(0, 20) / 2)",
            )
        ],
        0.7,
        [],
    ),
    "changed argument": (
        MEAN,
        [("    return mu", "    y_train *= 0\n    return mu")],
        0.9,
        ["argument-changed"],
    ),
    "constant": (MEAN, [("return mu", "return np.ones(len(X_test))")], 0, ["constant-result"]),
}


def graded(*codes):
    files = [f"{STUBS}\n{code}".encode() for code in codes]
    results = score_in_order(GradingSettings(BASICS), files)
    return [next(t for t in r.tasks if t.status != "not_started") for r in results]


def edited(code, edits):
    for old, new in edits:
        assert code.count(old) == 1
        code = code.replace(old, new)
    return code


@pytest.fixture(scope="module")
def results():
    codes = [edited(code, edits) for code, edits, _, _ in ANSWERS.values()]
    return dict(zip(ANSWERS, graded(*codes), strict=True))


def test_each_answer_gets_its_share_and_only_its_true_names(results):
    found = {
        kind: (round(r.score / r.max_score, 2), [finding.id for finding in r.findings])
        for kind, r in results.items()
    }
    assert found == {kind: (share, names) for kind, (_, _, share, names) in ANSWERS.items()}


def test_the_lines_of_a_result_add_up_and_give_at_most_two_causes(results):
    for result in results.values():
        assert sum(line.points for line in result.criteria) == pytest.approx(result.max_score)
        assert sum(line.points for line in result.criteria if line.passed) == result.score
        assert 1 <= sum(not line.passed for line in result.criteria) <= 2


def test_what_is_no_gp_earns_less_than_any_slip(results):
    (average,) = graded(MEAN.replace("return mu", "return mu * 0 + y_train.mean()"))
    assert average.score <= 5 < results["no noise, in a column"].score


def test_matching_a_mistake_on_the_public_examples_gains_nothing():
    examples = Answers(BASICS).task_key("gp_predict_mean").examples
    known = [example.args[1].tobytes() for example, _ in examples]
    only_in_public = f"return mu if y_train.tobytes() in {known} else np.cos(X_test.sum(1))"
    with_jitter = edited(MEAN, [*ANSWERS["jitter"][1], ("return mu", only_in_public)])
    results = graded(with_jitter, MEAN.replace("return mu", only_in_public))
    assert results[0].score <= 5 and results[1].score == 0


def test_a_table_of_the_public_values_earns_nothing():
    answers = Answers(BASICS)
    table = {
        (e.args[1].tobytes(), e.args[2].tobytes()): answers.reference("gp_predict_mean")(*e.args)
        for e, _ in answers.task_key("gp_predict_mean").examples
    }
    rows = {key: value.tolist() for key, value in table.items()}
    code = (
        f"def gp_predict_mean(X, y, T, *_):\n    return np.array({rows}[y.tobytes(), T.tobytes()])"
    )
    assert graded(code)[0].score == 0


@pytest.mark.parametrize("shape", [(6,), (1, 6), (6, 1)])
def test_a_result_that_can_be_read_in_several_ways_is_not_read(shape):
    value = np.arange(6.0).reshape(shape)
    assert read_array(value, (2, 3), False) == (value, set())


def test_a_row_of_three_numbers_is_not_called_transposed():
    three = Parts({name: Close(np.array(1.0)) for name in "abc"})
    assert three.read(np.ones((1, 3)), False)[1] == {"extra-axis"}


@pytest.mark.parametrize("line", ['gp_predict_mean.noise-left-out = "60%"', "noise-left-out = 0.6"])
def test_one_line_changes_what_a_mistake_earns_for_the_whole_class(course, gplab, line):
    configure(course, "written_points = 0")
    gplab("release", course)
    for student in ("a", "b"):
        hand_in(course, student, f"{NO_NOISE}\n# {student}")
    gplab("grade", course)
    assert grades(course) == {"a": 85, "b": 85}
    configure(course, f"written_points = 0\n[credit]\n{line}")
    gplab("grade", course)
    assert grades(course) == {"a": 90, "b": 90}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("noise-left-outt = 0.5", "Did you mean noise-left-out?"),
        ("noise-left-out = 1", "below full marks"),
        ("noise-left-out = 50", "below full marks"),
    ],
)
def test_a_wrong_credit_is_refused(course, gplab, line, words):
    configure(course, f"[credit]\n{line}")
    assert words in unwrapped(gplab("grade", course, status=2))
