"""The student's loop: test, hint, watch and submit."""

import json
import signal
import subprocess
import sys
import zipfile

import pytest

from support import BASICS, RIGHT, ROOT, STUBS, TASKS, answers_to, run, with_mistake

MEAN_RETURN = "return kernel_fn(X_test, X_train) @ alpha"


@pytest.fixture
def work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "exercise.py").write_text(STUBS)
    return tmp_path / "exercise.py"


def test_the_board_goes_from_not_started_to_passed(work, gplab):
    board = gplab("test", status=1)
    assert board.count("not started") == 4
    assert "Traceback" not in board
    assert "Next: write rbf_kernel_manual" in board
    work.write_text(STUBS + answers_to(TASKS[0])[0].code)
    assert "1 of 4 tasks passed" in gplab("test", status=1)
    assert "1 of 1 tasks passed" in gplab("test", TASKS[0])
    work.write_text(RIGHT)
    assert "4 of 4 tasks passed" in gplab("test")
    assert json.loads(gplab("test", "--json"))["score"] == 100


def test_a_named_mistake_is_explained_within_80_columns(work, gplab):
    work.write_text(with_mistake("gp_predict_mean", "noise-left-out"))
    board = gplab("test", status=1)
    assert "1.647955, expected 1.637761" in board
    assert "Your numbers match a GP with no noise" in board
    assert max(map(len, board.splitlines())) <= 80


def test_an_unknown_mistake_gets_no_name_and_a_call_that_can_be_pasted(work, gplab):
    work.write_text(
        RIGHT.replace(
            MEAN_RETURN, f"print('here', len(y_train)); {MEAN_RETURN}**3 * noise_var**0.1"
        )
    )
    board = gplab("test", status=1)
    assert "Likely" not in board
    assert "Printed  here 2" in board
    paste = board[board.index("from numpy") : board.index("\n[#")]
    done = subprocess.run(
        [sys.executable, "-c", f"import sys; sys.path.append({str(ROOT)!r})\n{paste}"],
        capture_output=True,
        text=True,
    )
    assert (done.stdout, done.stderr) == ("here 2\n", "")


@pytest.mark.parametrize(
    ("change", "to", "mistake"),
    [
        (MEAN_RETURN, f"{MEAN_RETURN} * 1.5", "constant-factor"),
        (MEAN_RETURN, f"{MEAN_RETURN} * noise_var", "argument-factor"),
        (MEAN_RETURN, f"{MEAN_RETURN} - noise_var", "argument-offset"),
        (MEAN_RETURN, "return kernel_fn(X_test * 0, X_train) @ alpha", "argument-ignored"),
        (
            MEAN_RETURN,
            "return kernel_fn(X_test[:, :1], X_train[:, :1]) @ alpha",
            "only-one-dimension",
        ),
        (MEAN_RETURN, f"assert len(X_test) == len(X_train); {MEAN_RETURN}", "only-equal-sizes"),
        (
            MEAN_RETURN,
            "return vars(np).setdefault(f'{len(X_test)}', kernel_fn(X_test, X_train) @ alpha)",
            "stale-result",
        ),
        (MEAN_RETURN, f"{MEAN_RETURN} + np.ones(17)", "broadcasting"),
        (MEAN_RETURN, f"{MEAN_RETURN}s", "undefined-name"),
        ("cho_factor(Ky,", "cho_factor(-Ky,", "cholesky-failed"),
        (
            "return variance * np.exp(-r2 / (2 * lengthscale**2))",
            "return np.sqrt(variance * np.exp(-r2 / (2 * lengthscale**2)))",
            "square-root",
        ),
    ],
)
def test_families_are_recognised_beyond_the_catalogue(change, to, mistake, work, gplab):
    work.write_text(RIGHT.replace(change, to))
    tasks = json.loads(gplab("test", "--json", status=1))["tasks"]
    assert [task["mistake"] for task in tasks if task["status"] != "passed"] == [mistake]


def test_poor_technique_passes_with_advice(work, gplab):
    def code(task, name):
        return next(case.code for case in answers_to(task) if case.id == name)

    styles = zip(TASKS, ["loops", "solvers", "plain", "generators"], strict=True)
    work.write_text("\n".join(code(*style) for style in styles))
    tasks = json.loads(gplab("test", "--json"))["tasks"]
    for task, words in zip(
        tasks, ["loops over pairs", "inverse", "M x M", "random_state"], strict=True
    ):
        (advice,) = task["advice"]
        assert words in advice


def test_a_hang_is_stopped_and_the_other_tasks_are_checked(released, tmp_path):
    (handout := tmp_path / "handout").mkdir()
    subprocess.run(["cp", "-r", f"{released}/release/gp-basics/.", handout], check=True)
    terms = handout / "tests/public/unit.json"
    terms.write_text(terms.read_text().replace('"cpu_seconds": 8', '"cpu_seconds": 1'))
    (handout / "exercise.py").write_text(RIGHT.replace(MEAN_RETURN, "while True: pass"))
    board = run("grader", "test", cwd=handout, status=1).stdout
    assert "after 1 s of CPU time" in board
    assert "3 of 4 tasks passed" in board


def test_hints_come_one_at_a_time_for_the_task_in_hand(work, gplab):
    work.write_text(with_mistake("gp_predict_variance", "noise-added"))
    gplab("test", status=1)
    for shown in (1, 2, 3, 3):
        text = " ".join(gplab("hint").split())
        hints = BASICS.task("gp_predict_variance").hints
        assert [hint in text for hint in hints] == [i < shown for i in range(3)]
    assert "Hint 2" not in gplab("hint", "sample_gp_prior")
    assert "Did you mean sample_gp_prior?" in gplab("hint", "sample_prior", status=2)


def test_watch_reruns_on_save(work):
    command = [sys.executable, "-m", "grader", "watch", "--file", work]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as watching:
        tallies = (line for line in watching.stdout if "tasks passed" in line)
        assert "0 of 4" in next(tallies)
        work.write_text(RIGHT)
        assert "4 of 4" in next(tallies)
        watching.send_signal(signal.SIGINT)
        assert watching.wait() == 0


def test_submit_packs_the_work_and_says_what_is_missing(work, gplab):
    work.write_text(with_mistake("sample_gp_prior", "wrong-triangle"))
    (work.parent / "notes.txt").write_text("private")
    assert "not yet      sample_gp_prior" in gplab("submit")
    with zipfile.ZipFile("gp-basics.zip") as packed:
        assert packed.namelist() == ["exercise.py", "basics.ipynb"]
        assert packed.read("exercise.py") == work.read_bytes()


def test_the_suites_run_under_plain_pytest(work):
    work.write_text(with_mistake("gp_predict_mean", "noise-left-out"))
    for suite, failed in (("public", 4), ("hidden", 4)):
        done = run(
            "pytest",
            "-q",
            *(f"tests/{suite}/test_{task}.py" for task in TASKS),
            f"--exercise={work}",
            cwd=ROOT,
            status=1,
        )
        assert f"{failed} failed" in done.stdout


@pytest.mark.parametrize(
    "line",
    [
        "from grader.runner.kernels import *",
        "from grader.student.inputs import Smooth",
        "import sys; Smooth = sys.modules['grader.runner.kernels'].Smooth",
    ],
)
def test_the_graders_own_kernel_cannot_be_borrowed(line, work, gplab):
    body = "def rbf_kernel_manual(A, B, s=1.0, v=1.0):\n    return Smooth(s, v)(A, B)\n"
    work.write_text(f"{RIGHT}\n{line}\n{body}")
    for output in (gplab("test", "--json", status=1), gplab("score", work, "--json")):
        kernel, *others = json.loads(output)["tasks"]
        assert (kernel["score"], {task["status"] for task in others}) == (0, {"passed"})
        assert (kernel["mistake"] == "forbidden-library") == line.startswith("from")
