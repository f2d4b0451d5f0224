"""The false-alarm calculation for samplers in docs/grading.md."""

import numpy as np
import pytest
from scipy import stats

from grader.checks import draws
from grader.checks.draws import ALARM, Draws
from grader.checks.grader import Grader
from grader.checks.suite import with_suite
from grader.runner.kernels import Smooth
from grader.runner.launch import PlainLauncher
from grader.scoring.answers import Answers
from grader.scoring.stubs import reference_text
from support import UNITS


@pytest.mark.parametrize("count", [1, 3, 30, 200, 4000, 32000])
def test_a_mean_square_is_rejected_only_where_its_exact_tail_is_below_the_alarm_rate(count):
    ratios = np.geomspace(1e-30, 100, 20000)
    large, small = (
        ratios[draws._too_large(ratios, count)],
        ratios[draws._too_small(ratios, 1, count)],
    )
    assert stats.chi2.sf(large.min() * count, count) < ALARM
    assert stats.chi2.cdf(small.max() * count, count) < ALARM


@pytest.mark.parametrize(
    ("count", "chance"), [(200, 0.5), (3000, 0.0019), (24000, 6e-5), (24000, 0.3)]
)
def test_a_count_is_rejected_only_where_its_exact_tail_is_below_the_alarm_rate(count, chance):
    hits = np.array([k for k in range(count + 1) if draws._unlikely(k / count, chance, count)])
    assert len(hits) >= count / 2
    assert stats.binom.pmf(hits, count, chance).sum() < 2 * ALARM


@pytest.mark.parametrize("name", ["basics", "inference"])
def test_a_whole_grading_stays_under_one_false_alarm_in_a_million(name, monkeypatch):
    unit = UNITS[name]
    tails = []

    def count(name, looked_at):
        real = getattr(draws, name)
        monkeypatch.setattr(draws, name, lambda *a: tails.append(looked_at(*a)) or real(*a))

    count("_too_large", lambda ratio, *_: np.size(ratio))
    count("_too_small", lambda seen, *_: np.size(seen))
    count("_lopsided", lambda terms: 2 * (len(terms) + 1))
    count("_unlikely", lambda *_: 2)
    answers = Answers(unit)

    def grade(suite):
        grader = Grader(unit, suite, answers, PlainLauncher(), oracle=answers)
        return grader.grade(reference_text(unit).encode())

    assert with_suite({task.name: task.hidden_tests for task in unit.tasks}, grade).passed
    assert 1000 < sum(tails) < 11_000  # as the docs say
    assert sum(tails) * ALARM < 1e-6


@pytest.mark.parametrize("jitter", [0, 1e-6])
def test_right_samples_pass_at_both_ends_of_the_jitter_allowance(jitter):
    rng = np.random.default_rng(0)
    X = np.array([[0.0], [0.0], [0.3], [1.0], [2.5]])
    K = Smooth(1.0, 2.0)(X, X)
    for n in (1, 3, 200, 1500):
        expected = Draws(np.zeros(5), K, n)
        for _ in range(150):
            assert (
                expected.fault(rng.multivariate_normal(np.zeros(5), K + jitter * np.eye(5), n))
                is None
            )
