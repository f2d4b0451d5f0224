"""A course can widen the jitter and allow further libraries, for every task at once."""

import json
import re
from dataclasses import replace

import pytest

from grader.scoring.grading import GradingSettings
from grader.scoring.pool import score_in_order
from grader.scoring.verify import check_publicly
from grader.tasks import Rules
from support import RIGHT, UNITS, answers_to, configure, grades, hand_in, needs_confinement, run

pytestmark = needs_confinement
WIDE = RIGHT.replace("noise_var * np", "(noise_var + 1e-4) * np")
SKLEARN = f"""{RIGHT}
from sklearn.gaussian_process.kernels import RBF

def rbf_kernel_manual(X1, X2, lengthscale=1.0, variance=1.0):
    return variance * RBF(lengthscale)(X1, X2)
"""


@pytest.mark.parametrize("unit", UNITS.values(), ids=UNITS)
def test_the_widest_jitter_passes_and_named_slips_still_fail(unit):
    for task in unit.tasks:
        grading = GradingSettings(replace(unit, tasks=(task,), rules=Rules(jitter=1e-4)), seed=5)
        cases = answers_to(task.name)
        right = [c for c in cases if c.verdict == "right" and "1e-6" in c.code]
        right = [replace(c, code=c.code.replace("1e-6", "1e-4")) for c in right]
        slips = {c.id: c for c in cases if c.says and not re.search("jitter|floor|clip", c.id)}
        results = score_in_order(grading, [c.code.encode() for c in (*right, *slips.values())])
        found = [result.tasks[0] for result in results]
        assert [t.message for t in found[: len(right)] if t.status != "passed"] == [], task.name
        assert [r.tasks[0].message for r in check_publicly(grading, right) if not r.passed] == [], (
            task.name
        )
        let_through = [i for i, t in zip(slips, found[len(right) :], strict=True) if not t.message]
        assert let_through == [], task.name


def test_the_rules_in_force_are_stated_checked_and_graded(course, gplab):
    hand_in(course, "wide", WIDE)
    hand_in(course, "sklearn", SKLEARN)
    hand_in(course, "other", SKLEARN.replace("sklearn.gaussian_process.kernels", "mpmath"))
    gplab("grade", course)
    assert max(grades(course).values()) < 100
    configure(course, 'jitter = 1e-4\nlibraries = ["sklearn"]\nlimits.cpu_seconds = 20')
    gplab("release", course)
    gplab("grade", course)
    assert grades(course) == {"wide": 100, "sklearn": 100, "other": 75}
    handout = course / "release/gp-basics"
    for name in ("exercise.py", "README.md"):
        text = " ".join((handout / name).read_text().split())
        assert "up to 1e-4" in text and "Matplotlib, sklearn and" in text and "20 s of CPU" in text
    assert "1e-6" not in (handout / "tests/public/unit.json").read_text()
    assert (handout / "libraries.txt").read_text() == "scikit-learn\n"
    for code in (WIDE, SKLEARN):
        (handout / "exercise.py").write_text(code)
        assert json.loads(run("grader", "test", "--json", cwd=handout).stdout)["score"] == 100


def test_a_library_that_is_not_installed_stops_grading(course, gplab):
    hand_in(course, "ada")
    configure(course, 'libraries = ["no-such-library"]')
    for command in ("grade", "release"):
        assert "allows no-such-library, but it is not installed" in gplab(command, course, status=2)
