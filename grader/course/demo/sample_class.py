"""A synthetic class, put together from the catalogue. None of these students exists."""

import json
import zipfile
from pathlib import Path

from grader.notebooks import is_written
from grader.scoring.catalogue import PREAMBLE, sample_answers
from grader.scoring.stubs import stub_text
from grader.tasks import Unit

HANGS = """\
def gp_predict_variance(X_train, X_test, kernel_fn, L, noise_var=1e-4):
    i = 0
    while i < len(X_test):
        k = kernel_fn(X_train, X_test[i : i + 1])
"""
NO_COLON = "def sample_gp_prior(X, kernel_fn, n_samples=3)\n    return None\n"
LEFTOVERS = "%matplotlib inline\nimport seaborn\ndata = np.loadtxt('my_data.csv')\n"
SAMPLE_ANSWER = "A synthetic answer, here to show how written questions are marked."
# Each student's departures from a plain right answer: catalogue ids, or code of their own.
STUDENTS: dict[str, dict[str, str]] = {
    "right": {},
    "right-loops": {"rbf_kernel_manual": "loops", "gp_predict_mean": "loops"},
    "right-scipy": {"rbf_kernel_manual": "cdist", "gp_predict_variance": "scipy"},
    "right-messy": {"after": LEFTOVERS},
    "no-half": {"rbf_kernel_manual": "half-missing"},
    "no-noise": {"gp_predict_mean": "noise-left-out", "gp_predict_variance": "noise-added"},
    "noisy-bands": {"gp_predict_variance": "noise-added"},
    "unit-prior": {
        "gp_predict_variance": "prior-taken-as-one",
        "sample_gp_prior": "jitter-missing",
    },
    "wrong-triangle": {"sample_gp_prior": "wrong-triangle"},
    "unfinished": {"gp_predict_variance": "", "sample_gp_prior": ""},
    "syntax-error": {"sample_gp_prior": NO_COLON},
    "hangs": {"gp_predict_variance": HANGS},
}
LATE = "wrong-triangle"


def _file(unit: Unit, departures: dict[str, str]) -> str:
    parts = [PREAMBLE.strip()]
    stubs = stub_text(unit).split("\n\n\n")
    for task in (task.name for task in unit.tasks):
        choice = departures.get(task, "plain")
        known = (
            s.code.removeprefix(PREAMBLE) for s in sample_answers(unit.task(task)) if s.id == choice
        )
        parts.append(next(known, choice) or next(s for s in stubs if s.startswith(f"def {task}")))
    return (
        "\n\n\n".join(part.strip() for part in [*parts, departures.get("after", "")]).strip() + "\n"
    )


def write_download(unit: Unit, lesson: Path, archive: Path) -> None:
    """A zip with a folder per student. Two in three have answered the written questions."""
    notebook = json.loads(lesson.read_bytes())
    for cell in filter(is_written, notebook["cells"]):
        cell["source"] = SAMPLE_ANSWER
    with zipfile.ZipFile(archive, "w") as packed:
        for number, (student, departures) in enumerate(STUDENTS.items()):
            packed.writestr(f"{student}/{unit.filename}", _file(unit, departures))
            if number % 3 != 2:
                packed.writestr(f"{student}/{unit.notebook}", json.dumps(notebook))
