"""A student is told what went wrong on the line that is shown, in their check as in grading."""

import pytest

from grader.scoring.catalogue import SampleAnswer
from grader.scoring.grading import GradingSettings
from grader.scoring.pool import score_in_order
from grader.scoring.verify import check_publicly
from support import BASICS, RIGHT, needs_confinement, run

pytestmark = needs_confinement
KERNEL = "def rbf_kernel_manual(X1, X2, lengthscale=1.0, variance=1.0):\n    {}\n"
GAPS = "((X1[:, None] - X2) ** 2).sum(-1)"
GOOD = f"return variance * np.exp(-{GAPS} / 2 / lengthscale**2)"
# The function, the name that it gets and what the message must say.
HINTS = {
    "misspelt": (KERNEL.format("return np.expp(X1)"), "no-such-function", "mean np.exp?"),
    "misplaced": (KERNEL.format("return np.norm(X1)"), "no-such-function", "np.linalg.norm?"),
    "not imported": (KERNEL.format("return cdist(X1, X2)"), "undefined-name", "distance.cdist?"),
    "NumPy's arguments": (KERNEL.format("return np.vstack(X1, X2)"), "wrong-arguments", "vstack"),
    "own parameters": ("def rbf_kernel_manual(X): return X", "wrong-parameters", "the stub's"),
    "length one": (
        KERNEL.format("K = np.zeros((1, 1)); K[0, 0] = X1[0] - X2[0]; return K"),
        "array-for-number",
        "length 1",
    ),
    "decorator": (
        "del rbf_kernel_manual\nfrom numba import njit\n@njit\n" + KERNEL.format(GOOD),
        "forbidden-library",
        "numba is not allowed",
    ),
    "seed": (
        "right = sample_gp_prior\n"
        "def sample_gp_prior(X, kernel_fn, n_samples=5, random_state=None):\n"
        "    return right(X, kernel_fn, n_samples, random_state + 1)\n",
        "seed-required",
        "random_state is None",
    ),
}


@pytest.mark.parametrize("is_public", [True, False])
def test_what_beginners_meet_is_explained(is_public):
    files, grading = [f"{RIGHT}\n{code}" for code, _, _ in HINTS.values()], GradingSettings(BASICS)
    if is_public:
        results = check_publicly(grading, [SampleAnswer("wrong", "", "", file) for file in files])
    else:
        results = score_in_order(grading, [file.encode() for file in files])
    for (_, name, words), result in zip(HINTS.values(), results, strict=True):
        (failed,) = (task for task in result.tasks if task.status != "passed")
        assert [finding.id for finding in failed.findings] == [name], failed.message
        assert words in failed.message


@pytest.mark.parametrize(
    ("line", "passes"),
    [
        ("np.savetxt('{folder}/K.txt', X1)", True),
        ("np.save('results/K', X1)", True),
        ("open('notes.txt', 'w').close()", True),
        ("import multiprocessing.pool as p; p.ThreadPool(1).close()", True),
        ("open('{folder}/log.txt', 'w').close()", False),
        ("open('{folder}/exercise.py').close()", False),
        ("import subprocess; subprocess.run(['true'])", False),
    ],
)
def test_the_check_and_the_grading_agree_on_side_effects(tmp_path, gplab, line, passes):
    file = tmp_path / "exercise.py"
    body = f"{line.format(folder=tmp_path)}\n    {GOOD}"
    file.write_text(f"{RIGHT}\n{KERNEL.format(body)}")
    checked = run("grader", "test", "--file", file, status=0 if passes else 1).stdout
    scored = gplab("score", file, "--json")
    assert ('"score": 100.0' in scored) == passes
    assert passes or all("Remove that line" in " ".join(t.split()) for t in (checked, scored))
    assert [path.name for path in tmp_path.iterdir()] == ["exercise.py"]
