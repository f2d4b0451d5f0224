"""The baseline: unit `basics` as an ordinary nbgrader course, four asserts to a task, no plots."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode, v4

CONFIG = """\
c = get_config()
c.CourseDirectory.course_id = "gp"
c.Autograde.exclude_overwriting = {"gp-basics": ["exercise.py"]}
"""
SETUP = """\
import numpy as np
from numpy.testing import assert_allclose

import exercise as ex


def rbf(scale, height):
    return lambda A, B: height * np.exp(-0.5 * (((A[:, None] - B) / scale) ** 2).sum(2))


unit, other = rbf(1.0, 1.0), rbf(0.7, 2.5)
two, values, half = np.array([[0.0], [1.0]]), np.array([1.0, 2.0]), np.array([[0.5]])
rng = np.random.default_rng(0)
X, y, Xs = rng.normal(size=(12, 3)), rng.normal(size=12), rng.normal(size=(7, 3))
Ky, Ks = other(X, X) + 0.1 * np.eye(12), other(Xs, X)
L, L_two = np.linalg.cholesky(Ky), np.linalg.cholesky(unit(two, two) + 0.01 * np.eye(2))
"""
# For each task, two visible asserts and two hidden ones.
CHECKS = {
    "rbf_kernel_manual": [
        "assert f(X, Xs).shape == (12, 7)",
        "assert_allclose(f(two, two)[0], [1, 0.6065306597], atol=1e-5)",
        "assert_allclose(f(X, X, 2.0, 3.0).diagonal(), 3, atol=1e-5)",
        "assert_allclose(f(Xs, X, 0.7, 2.5), Ks, atol=1e-5)",
    ],
    "gp_predict_mean": [
        "assert f(X, y, Xs, unit).shape == (7,)",
        "assert_allclose(f(two, values, half, unit, 0.01), 1.6377608998, atol=1e-4)",
        "assert_allclose(f(two, values, half + 50, unit, 0.01), 0, atol=1e-4)",
        "assert_allclose(f(X, y, Xs, other, 0.1), Ks @ np.linalg.solve(Ky, y), atol=1e-4)",
    ],
    "gp_predict_variance": [
        "assert f(X, Xs, other, L, 0.1).shape == (7,)",
        "assert_allclose(f(two, half, unit, L_two, 0.01), 0.0364540525, atol=1e-4)",
        "assert_allclose(f(two, half + 50, unit, L_two, 0.01), 1, atol=1e-4)",
        "V = np.linalg.solve(L, Ks.T)\n"
        "assert_allclose(f(X, Xs, other, L, 0.1), 2.5 - (V**2).sum(0), atol=1e-4)",
    ],
    "sample_gp_prior": [
        "assert f(X, unit, 4).shape == (4, 12)",
        "assert np.isfinite(f(np.linspace(0, 1, 100)[:, None], unit, 2)).all()",
        "draws = f(X[:5], other, 5000); assert_allclose(draws.mean(0), 0, atol=0.15)",
        "assert_allclose(np.cov(draws.T), other(X[:5], X[:5]), atol=0.3)",
    ],
}


def _marked(cell: NotebookNode, name: str, points: int, solution: bool = False) -> NotebookNode:
    flags = {"grade": points > 0, "solution": solution, "locked": not solution, "task": False}
    cell.metadata["nbgrader"] = {"schema_version": 3, "grade_id": name, **flags}
    if points:
        cell.metadata["nbgrader"]["points"] = points
    return cell


def write_source(course: Path, stubs: str) -> None:
    cells = [_marked(v4.new_code_cell(SETUP), "setup", 0)]
    for task, checks in CHECKS.items():
        hidden = ["### BEGIN HIDDEN TESTS", *checks[2:], "### END HIDDEN TESTS"]
        code = "\n".join([f"f = ex.{task}", *checks[:2], *hidden])
        cells.append(_marked(v4.new_code_cell(code), task, 5))
    cells.append(_marked(v4.new_markdown_cell("A model answer."), "written", 2, solution=True))
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    source = course / "source" / "gp-basics"
    source.mkdir(parents=True)
    nbformat.write(v4.new_notebook(cells=cells, metadata=kernel), source / "basics.ipynb")
    (source / "exercise.py").write_text(stubs, encoding="utf-8")
    (course / "nbgrader_config.py").write_text(CONFIG, encoding="utf-8")
