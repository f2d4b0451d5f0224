"""Random terms, run with the real commands, against a simple model of each grade."""

import itertools
import json
import math
import re
import shutil
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from support import RIGHT, STUBS, answered, configure, grades, mark, needs_confinement, snapshot

pytestmark = needs_confinement
DEADLINE = datetime(2027, 3, 1, 17)
# Each file, and its share of the code's points. Two differ but score the same.
CODE = {
    "right": (RIGHT, 1),
    "unfinished": (RIGHT + "def gp_predict_mean(*args): pass\n", 0.75),
    "unfinished too": (RIGHT + "def gp_predict_mean(*args): ...\n", 0.75),
    "stubs": (STUBS, 0),
}
STUDENTS = st.sampled_from(["ada", "bo"])
WORK = {
    "code": st.sampled_from(list(CODE)),
    "answer": st.sampled_from(["Because.", "", "So."]),
    "hours": st.sampled_from([5, -5, 30, 60]),
}
CHANGES = [
    *(("points", n) for n in (100, 40)),
    *(("written", n) for n in (5, 10)),
    *(("percent", n) for n in (0, 10)),
    *(("extension", n) for n in (0, 1)),
]


@dataclass
class Student:
    code: str
    answer: str
    hours: int  # after the deadline
    graded: dict = field(default_factory=dict)  # by cell: what the marker sees, and its maximum
    graded_hours: int | None = None
    marks: dict = field(default_factory=dict)  # by cell: the mark, and what it was given for


class Term(RuleBasedStateMachine):
    def __init__(self, course, gplab):
        super().__init__()
        self.course, self.gplab, self.students = course, gplab, {}
        self.terms = {"points": 100, "written": 5, "percent": 10, "extension": 0}
        self.change_settings(("points", 100))

    def cells(self, student):
        return {
            "narrow-band": (student.answer, self.terms["written"]),
            "gp_predict_mean": (student.code, self.terms["points"] / 4),
        }

    def expected(self, name):
        student = self.students[name]
        if student.graded != self.cells(student) or student.graded_hours != student.hours:
            return "not graded"
        if any(given_for != student.graded[cell] for cell, (_, given_for) in student.marks.items()):
            return "awaiting marks"
        if student.answer and "narrow-band" not in student.marks:
            return "awaiting marks"
        score = CODE[student.code][1] * self.terms["points"]
        score += sum(points for points, _ in student.marks.values())
        if "gp_predict_mean" in student.marks and student.code == "right":
            score -= self.terms["points"] / 4
        days = math.ceil(student.hours / 24) - self.terms["extension"] * (name == "ada")
        return round(score * (1 - max(days, 0) * self.terms["percent"] / 100), 2)

    @initialize(**WORK)
    def begin(self, code, answer, hours):
        self.collect("ada", code, answer, hours)
        self.grade(False)

    @rule(name=STUDENTS, **WORK)
    def collect(self, name, code, answer, hours):
        shutil.rmtree(download := self.course.with_name("download"), ignore_errors=True)
        (download / name).mkdir(parents=True)
        (download / name / "exercise.py").write_text(CODE[code][0])
        (download / name / "basics.ipynb").write_text(json.dumps(answered(self.course, answer)))
        times = download.with_name("times.csv")
        times.write_text(f"id,time\n{name},{DEADLINE + timedelta(hours=hours)} UTC\n")
        self.gplab("collect", self.course, download, "--times", times)
        student = self.students.setdefault(name, Student(code, answer, hours))
        if (code, answer) == (student.code, student.answer):
            student.hours = min(student.hours, hours)
        elif hours >= student.hours:
            student.code, student.answer, student.hours = code, answer, hours

    @rule(force=st.booleans())
    def grade(self, force):
        self.gplab("grade", self.course, *["--force"] * force)
        self.have_graded()

    def have_graded(self):
        for student in self.students.values():
            student.graded, student.graded_hours = self.cells(student), student.hours

    @rule(
        name=STUDENTS,
        cell=st.sampled_from(["narrow-band", "gp_predict_mean"]),
        points=st.integers(0, 5),
    )
    def mark(self, name, cell, points):
        if name in self.students and (student := self.students[name]).graded:
            mark(self.course, name, cell, points)
            student.marks[cell] = points, student.graded[cell]

    @rule(change=st.sampled_from(CHANGES))
    def change_settings(self, change):
        self.terms.update([change])
        configure(
            self.course,
            "deadline.basics = {deadline}Z\npoints.basics = {points}\nwritten_points = {written}\n"
            'late.percent_per_day = {percent}\nextensions.basics.ada = "{extension} days"\n'.format(
                deadline=DEADLINE, **self.terms
            ),
        )

    @rule()
    def delete_autograded(self):
        shutil.rmtree(self.course / "autograded", ignore_errors=True)

    @rule()
    def feedback(self):
        self.gplab("feedback", self.course)
        self.have_graded()
        for name in self.students:
            page = (self.course / "feedback" / name / "gp-basics/basics.html").read_text()
            shown, so_far = re.search(r'id="score">(\S+) <small>of \S+?( so far)?<', page).groups()
            assert ("awaiting marks" if so_far else float(shown)) == self.expected(name)

    @invariant()
    def export(self):
        before = snapshot(self.course)
        assert grades(self.course) == {name: self.expected(name) for name in self.students}
        assert snapshot(self.course) == before


def test_every_grade_is_what_the_model_says(released, gplab, tmp_path):
    numbers = itertools.count()
    run_state_machine_as_test(
        lambda: Term(shutil.copytree(released, tmp_path / str(next(numbers)) / "course"), gplab),
        settings=settings(
            derandomize=True,
            database=None,
            deadline=None,
            max_examples=10,
            stateful_step_count=25,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
