"""Every lesson, run in a real kernel on a copy of the pack."""

import ast
import os
import re
from dataclasses import dataclass, field

import nbformat
import numpy as np
import pytest
from jupyter_client.manager import start_new_kernel

from grader import notebooks
from grader.runner.limits import Limits
from grader.scoring.checkout import Checkout
from grader.scoring.stubs import reference_text, stub_text
from grader.student.figures import figures_of
from support import UNITS, copy_pack

BASICS = UNITS["basics"]
CELL_SECONDS = 180  # only so that a hang ends
COMPLAINTS = "That raised|run this cell again|cannot be drawn|does not load|is missing|This needs"
# Trimming a figure's margins would draw it twice.
CHEAP_FIGURES = "%config InlineBackend.print_figure_kwargs = {'bbox_inches': None, 'dpi': 30}"
# Says which panels each figure has, which its pixels cannot.
NAME_PANELS = """
import matplotlib.figure
get_ipython().display_formatter.formatters["text/plain"].for_type(
    matplotlib.figure.Figure,
    lambda figure, out, _: out.text(" | ".join(part.get_suptitle() for part in figure.subfigs)),
)
"""
every_unit = pytest.mark.parametrize("unit", UNITS.values(), ids=list(UNITS))


@dataclass
class Shown:
    stdout: str = ""
    stderr: str = ""
    figures: list[str] = field(default_factory=list)  # each one's panel titles


class Lab:
    """A student's copy of the pack, and a kernel in its folder of notebooks."""

    def __init__(self, root, client):
        self.root, self.client = root, client

    def save(self, unit, text):
        (self.root / unit.path).parent.mkdir(exist_ok=True)
        (self.root / unit.path).write_text(text, encoding="utf-8")

    def save_all(self, text_of):
        for unit in UNITS.values():
            self.save(unit, text_of(unit))

    def run(self, *sources):
        """Fails at the first error or prompt, also where a slider's output would hide it."""
        shown, errors = Shown(), []

        def collect(message):
            match message["content"]:
                case {"name": stream, "text": text}:
                    setattr(shown, stream, getattr(shown, stream) + text)
                case {"data": {"image/png": _, "text/plain": panels}}:
                    shown.figures.append(panels)
                case {"data": {"text/plain": text}, "transient": {"display_id": _}}:
                    shown.stdout += f"{text}\n"  # what a figure with sliders has to say
                case {"traceback": lines}:
                    errors.extend(lines)

        def refuse(_):
            errors.append("It asked for input.")
            self.client.input("")

        for source in sources:
            self.client.execute_interactive(
                source,
                timeout=CELL_SECONDS,
                output_hook=collect,
                allow_stdin=True,
                stdin_hook=refuse,
            )
            assert not errors, "\n".join([source, *errors])
        return shown

    def run_all(self, unit):
        return self.run("%reset -f", *code_of(unit))

    def open_basics(self, text):
        self.save(BASICS, text)
        self.run("%reset -f", code_of(BASICS)[0])


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """One kernel serves every test, because starting one costs more than most of them."""
    root = copy_pack(tmp_path_factory.mktemp("pack"))
    environment = os.environ | {
        "PYTHONPATH": str(root),
        "IPYTHONDIR": str(root / "ipython"),
        "OPENBLAS_NUM_THREADS": "1",
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    }
    manager, client = start_new_kernel(cwd=root / "notebooks", env=environment)
    try:
        lab = Lab(root, client)
        lab.run("%matplotlib inline", CHEAP_FIGURES, NAME_PANELS)
        yield lab
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


@pytest.fixture
def short_limits(lab):
    setting = "from grader.runner.limits import Limits; Limits.__init__.__defaults__ = "
    usual = Limits.__init__.__defaults__
    lab.run(f"{setting}{(1, *usual[1:])}")
    yield
    lab.run(f"{setting}{usual}")


def cells_of(unit):
    return nbformat.read(unit.lesson, as_version=4).cells


def code_of(unit):
    return [cell.source for cell in cells_of(unit) if cell.cell_type == "code"]


def figure_calls(unit):
    return [
        node
        for source in code_of(unit)
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call)
        and ast.unparse(node.func) in ("lesson.show", "lesson.explore")
    ]


def statuses(shown, unit):
    names = "|".join(task.name for task in unit.tasks)
    return {
        name: word for word, name in re.findall(rf"(?m)^  (\w.{{10}})  ({names})\b", shown.stdout)
    }


def all_with(status, unit):
    return {task.name: f"{status:<11}" for task in unit.tasks}


@every_unit
def test_a_lesson_is_valid_and_has_no_outputs(unit):
    nbformat.validate(nbformat.read(unit.lesson, as_version=4))
    code = [cell for cell in cells_of(unit) if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in code)


@every_unit
def test_each_task_has_one_graded_cell(unit):
    graded = [
        (grading["grade_id"], grading["points"], cell.source)
        for cell in cells_of(unit)
        if (grading := notebooks.grading(cell)) and cell.cell_type == "code"
    ]
    wanted = [(task.name, task.points, f'lesson.check("{task.name}")') for task in unit.tasks]
    assert sorted(graded) == sorted(wanted)


@every_unit
def test_each_question_is_unanswered_and_has_a_model_answer(unit):
    cells = cells_of(unit)
    answers = [
        cells[i + 1] for i, c in enumerate(cells) if "question" in c.metadata.get("tags", ())
    ]
    assert [cell.source for cell in answers] == [notebooks.NO_ANSWER] * 2
    assert answers == [cell for cell in cells if notebooks.grading(cell).get("solution")]
    prompts = [cell.source.strip() for cell in cells if notebooks.is_question(cell)]
    assert prompts == [question.prompt for question in unit.questions]
    assert [cell.id for cell in answers] == [q.name for q in unit.questions if q.guide]


@every_unit
def test_a_handout_has_a_target_for_each_setting_shown(unit):
    figures = figures_of(unit)
    missing = [
        ast.unparse(call)
        for call in figure_calls(unit)
        if (figure := figures[ast.literal_eval(call.args[0])]).needs
        for setting in call.keywords
        if isinstance(setting.value, ast.Constant)
        and setting.value.value not in figure.sliders.get(setting.arg, ())
    ]
    assert not missing


@every_unit
def test_run_all_on_stubs_shows_targets_and_pointers(lab, unit):
    lab.save_all(stub_text)
    shown = lab.run_all(unit)
    assert statuses(shown, unit) == all_with("not started", unit)
    assert len(shown.figures) >= len(figure_calls(unit)) > 0
    assert "Target" in shown.figures
    assert "That raised" not in shown.stdout
    assert not shown.stderr


@every_unit
def test_run_all_on_solutions_has_no_complaint(lab, unit):
    lab.save_all(reference_text)
    shown = lab.run_all(unit)
    assert statuses(shown, unit) == all_with("passed", unit)
    assert len(shown.figures) >= len(figure_calls(unit)) > 0
    assert not any("Target" in panels for panels in shown.figures)
    assert not re.search(COMPLAINTS, shown.stdout)
    assert not shown.stderr


def test_a_random_figure_has_the_same_target_each_time():
    settings = figures_of(BASICS)["prior"].defaults
    first, second = (Checkout().target(BASICS, "prior", settings)["draws"] for _ in range(2))
    assert np.array_equal(first, second)


def test_an_edit_shows_without_a_restart(lab):
    cells = 'lesson.check("rbf_kernel_manual")', 'lesson.show("kernel")'
    lab.open_basics(stub_text(BASICS))
    assert lab.run(*cells).figures == ["Target"]

    lab.save(BASICS, reference_text(BASICS).replace("(2 * lengthscale**2)", "lengthscale**2"))
    shown = lab.run(*cells)
    assert "Likely" in shown.stdout
    assert shown.figures == ["Yours | Target"]

    lab.save(BASICS, reference_text(BASICS))
    shown = lab.run(*cells)
    assert "passed" in shown.stdout
    assert shown.figures == ["Yours, which looks like the target"]


def test_a_failing_call_can_be_pasted_and_follows_edits(lab):
    wrong = "def rbf_kernel_manual(X1, X2, *_):\n    return {!r}\n"
    lab.open_basics(wrong.format("before"))
    report = lab.run('lesson.check("rbf_kernel_manual")').stdout
    paste = re.search(r"(?s)from numpy import array.*?\n\n", report)[0]
    lab.save(BASICS, wrong.format("after"))
    assert lab.run(paste, "print(_)").stdout == "after\n"


UNRULY = """
import sys
import matplotlib
import matplotlib.pyplot as plt
import numpy as np

matplotlib.use("Agg")
plt.plot([1, 2])
plt.show()
print("noise from the top level")
name = input("Your name? ")
while True:
    pass

def rbf_kernel_manual(X1, X2, lengthscale=1.0, variance=1.0):
    return [np.ones(3), np.ones(2)]

def gp_predict_mean(X_train, y_train, X_test, kernel_fn, noise_var=1e-4):
    if noise_var == 0.01:
        input("Go on? ")
    sys.exit()

def gp_predict_variance(X_train, X_test, kernel_fn, L, noise_var=1e-4):
    while True:
        pass

def sample_gp_prior(X, kernel_fn, n_samples=3, random_state=None):
    print("noise from a figure")
    plt.figure()
    plt.show()
    return np.ones((len(X), n_samples))
"""


def test_a_wrong_hanging_and_prompting_file_does_not_stop_run_all(lab, short_limits):
    lab.save(BASICS, UNRULY)
    shown = lab.run_all(BASICS)
    assert statuses(shown, BASICS)["gp_predict_variance"].strip() == "over limit"
    assert "asks for input, and there is nobody to answer" in shown.stdout
    assert "Your numbers cannot be drawn" in shown.stdout
    assert not re.search("(?m)^noise from", shown.stdout)
    assert len(shown.figures) == len(figure_calls(BASICS))

    leaving = "with lesson.trying() as yours:\n    yours.gp_predict_mean(0, 0, 0, 0)"
    assert "That raised SystemExit at line 21" in lab.run(leaving).stdout


def test_a_function_that_changes_its_argument_cannot_spoil_a_figures_data(lab):
    lab.open_basics("def rbf_kernel_manual(X1, X2, *_):\n    X1 += 1\n    return X1")
    shown = lab.run(
        "from grader.student.figures import Figure, figures_of",
        "X = np.zeros((1, 1))",
        "spoilt = Figure(lambda f: {'K': f.rbf_kernel_manual(X, X)}, lambda _, data: print(data))",
        "figures_of(lesson.unit)['spoilt'] = spoilt",
        "lesson.show('spoilt'); print(X); del figures_of(lesson.unit)['spoilt']",
    )
    assert shown.stdout == "{'K': array([[1.]])}\n[[0.]]\n"


def test_a_missing_file_does_not_stop_a_check(lab):
    lab.open_basics("")
    (lab.root / BASICS.path).unlink()
    assert "Put your file back" in lab.run('lesson.check("gp_predict_mean")').stdout


def test_validate_is_told_of_exactly_the_tasks_that_fail(lab):
    lab.open_basics(reference_text(BASICS) + "def gp_predict_mean(*args):\n    return 0")
    lab.run("import os; os.environ['NBGRADER_EXECUTION'] = 'validate'")
    try:
        failing = [t.name for t in BASICS.tasks if lab.run(f"lesson.check({t.name!r})").stderr]
    finally:
        lab.run("del os.environ['NBGRADER_EXECUTION']")
    assert failing == ["gp_predict_mean"]
