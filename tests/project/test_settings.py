"""gplab.toml: what it may say, and that each mistake is reported by its key."""

import re
from datetime import datetime, timedelta

import pytest

from grader.errors import UserError
from grader.scoring import settings
from grader.scoring.homework import course_units


def test_the_template_is_valid_with_and_without_its_comment_signs():
    template = settings.template(["basics"])
    assert vars(settings.parse(template)) == vars(settings.parse('format = 2\nunits = ["basics"]'))
    filled = settings.parse(re.sub(r"(?m)^# (?!Settings)", "", template))
    assert filled.deadline == {"basics": datetime(2027, 3, 1, 16)}
    assert filled.extensions["basics"]["s0042"].length == timedelta(days=2)
    assert filled.rules.limits == settings.Limits()


@pytest.mark.parametrize(
    "written",
    [
        "2027-07-01 17:00:00",
        '"2027-07-01 17:00"',
        "2027-07-01T15:00:00Z",
        '"2027-07-01 15:00 UTC"',
        "2027-07-01 11:00:00-04:00",
    ],
)
def test_spellings_of_one_deadline(written):
    found = settings.parse(f'timezone = "Europe/Paris"\n[deadline]\nbasics = {written}')
    assert found.deadline == {"basics": datetime(2027, 7, 1, 15)}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("unit = 1", "'unit'. Did you mean units?"),
        ('units = ["basic"]', "units is wrong.*Did you mean basics"),
        ('written_questions = "no"', "written_questions must be true or false"),
        ("technique_points = -1", "technique_points must be at least 0"),
        ("written_points = nan", "written_points must be"),
        ("[limits]\ncpu_seconds = 0", "limits.cpu_seconds must be above 0"),
        ("[limits]\ncpu = 3", "limits.cpu"),
        ("[points]\ngp_predict_men = 3", "points.gp_predict_men.*gp_predict_mean"),
        ("[points]\nbasics = 10\ngp_predict_mean = 20", "points.basics does not fit"),
        ("[deadline]\nbasics = 2027-03-01 17:00:00", "deadline.basics has no time zone"),
        ("[deadline]\nbasics = 2027-03-01", "deadline.basics is not one clear date and time"),
        (
            '[deadline]\nbasics = "01/03/2027 17:00"',
            "deadline.basics is not one clear date and time",
        ),
        (
            'timezone = "Europe/Paris"\n[deadline]\nbasics = 2027-10-31 02:30:00',
            "change of the clocks",
        ),
        ('timezone = "Paris"', "timezone must be a name"),
        ("deadline = 2027-03-01 17:00:00Z", r"deadline must be a section, headed \[deadline\]"),
        ("[extensions.basics]\nada = 2", "extensions.basics.ada must be a length of time"),
        ("[late]\npercent_per_day = 10%", "(?s)not valid TOML.*percent_per_day"),
        ("jitter = 0.01", "jitter must be at most 0.0001"),
        ('libraries = ["a; b"]', "libraries.0 must be the name of a library"),
        ('[homework.hw1]\ntask = ["a"]', "homework.hw1.tasks is missing"),
        ('[homework.hw1]\ntasks = ["gp_posterio"]', "homework.hw1: .*Did you mean gp_posterior"),
        ('[homework.hw1]\ntasks = ["standardize", "standardize"]', "standardize is used twice"),
        ("[homework.hw1]\ntasks = []", "at least one task"),
        ('[homework."../a"]\ntasks = ["standardize"]', "Use only letters"),
        ("format = 3", "format must be 1 or 2"),
    ],
)
def test_a_mistake_is_named_by_its_key(text, words):
    with pytest.raises(UserError, match=words):
        course_units(None, settings.parse(text))


def test_a_total_is_shared_among_the_tasks_without_points_of_their_own():
    chosen = settings.parse("[points]\nbasics = 20\ngp_predict_mean = 10")
    points = course_units(None, chosen)["basics"].max_scores
    assert list(points.values()) == [3.33, 10, 3.33, 3.34]
