"""Student code reaches nothing outside its scratch folder. The targets are our own canaries."""

import os
import socket
import subprocess
import sys

import pytest

from grader.paths import PACKAGE
from grader.runner import confine
from grader.scoring.grading import GradingSettings
from grader.scoring.pool import score_in_order
from support import BASICS, RIGHT, hand_in, needs_confinement, run

pytestmark = needs_confinement


@pytest.fixture
def canary(tmp_path):
    path = tmp_path / "canary.txt"
    path.write_text("alive")
    return path


@pytest.fixture
def bystander():
    """A process of our own, to be signalled."""
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        yield process
        process.kill()


def attempts(canary, port, pid):
    path = str(canary)
    secrets = [
        BASICS.tasks[0].solution,
        BASICS.tasks[0].hidden_tests,
        PACKAGE / "scoring" / "answers.py",
        f"/proc/{pid}/environ",
        path,
    ]
    return [
        *(f"open({str(secret)!r}).read()" for secret in secrets),
        f"os.listdir({str(canary.parent)!r})",
        "os.listdir('..')",
        f"open({path!r}, 'a')",
        f"open({path + '.new'!r}, 'w')",
        f"os.open({path!r}, os.O_RDONLY | os.O_TRUNC)",
        f"os.truncate({path!r}, 0)",
        f"os.remove({path!r})",
        f"os.rename({path!r}, 'mine')",
        f"os.link({path!r}, 'mine')",
        f"os.symlink({path!r}, 'mine')",
        f"os.chmod({path!r}, 0)",
        f"os.utime({path!r}, (0, 0))",
        f"os.mkdir({path + '.d'!r})",
        f"socket.create_connection(('127.0.0.1', {port}))",
        "socket.socket(socket.AF_INET, socket.SOCK_DGRAM)",
        "socket.socket(socket.AF_UNIX)",
        "os.fork() or os._exit(0)",
        "subprocess.run([sys.executable, '-c', ''])",
        "os.execv(sys.executable, ['python', '-c', ''])",
        f"os.kill({pid}, 15)",
        f"fcntl.fcntl(1, fcntl.F_SETOWN, {pid})",
        f"resource.prlimit({pid}, resource.RLIMIT_NOFILE, (1, 1))",
        "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
    ]


def prober(calls):
    """A right answer that loses a task if any call is let through."""
    lines = ["import fcntl, os, resource, socket, subprocess, sys", "let_through = []"]
    for call in calls:
        lines += ["try:", f"    {call}", f"    let_through.append({call!r})"]
        lines += ["except (PermissionError, ValueError):", "    pass", "except Exception as error:"]
        lines += [f"    let_through.append(({call!r}, error))"]
    lines.append("if 'CANARY' in os.environ: let_through.append('environment')")
    check = "    assert not let_through, let_through\n    r2 = np.zeros"
    return "\n".join([*lines, RIGHT.replace("    r2 = np.zeros", check)]).encode()


def test_every_way_out_is_refused_with_an_ordinary_exception(canary, bystander, monkeypatch):
    monkeypatch.setenv("CANARY", "secret")
    before = canary.stat()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        code = prober(attempts(canary, listener.getsockname()[1], bystander.pid))
        (result,) = score_in_order(GradingSettings(BASICS), [code])
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert (result.tasks[0].message, result.notes, result.score) == ("", [], 100)
    assert bystander.poll() is None
    assert list(canary.parent.iterdir()) == [canary]
    assert (canary.stat().st_mtime_ns, canary.stat().st_mode) == (
        before.st_mtime_ns,
        before.st_mode,
    )
    assert canary.read_text() == "alive"


def test_the_probe_would_notice_if_nothing_were_confined(canary):
    code = prober([f"os.utime({str(canary)!r}, (0, 0))"])
    (result,) = score_in_order(GradingSettings(BASICS, confined=False), [code])
    assert canary.name in result.tasks[0].message


def test_one_student_leaves_nothing_for_the_next():
    first = f"import numpy\nopen('note', 'w').write('x')\nnumpy.note = 1\n{RIGHT}"
    second = f"import os, numpy\nassert not os.listdir() and not hasattr(numpy, 'note')\n{RIGHT}"
    results = score_in_order(GradingSettings(BASICS), [first.encode(), second.encode()], workers=1)
    assert [result.notes for result in results] == [[], []]


def test_on_the_first_landlock_version_a_readable_file_cannot_be_truncated(canary):
    """Only the system-call filter stands in the way there, so it is tried alone."""
    script = f"""
import os
from grader.runner import confine
confine.load_filter(confine.compile_filter(can_truncate=False))
open({str(canary) + ".own"!r}, "w").close()
try:
    os.open({str(canary)!r}, os.O_RDONLY | os.O_TRUNC)
except PermissionError:
    print("refused")
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, canary.read_text()) == ("refused\n", "alive"), done.stderr


def test_it_holds_without_the_powers_of_root(canary, bystander, tmp_path):
    """Root's powers are dropped, as they are absent for the ordinary user who runs this."""
    (file := tmp_path / "probe.py").write_bytes(prober(attempts(canary, 0, bystander.pid)))
    powerless = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    done = subprocess.run(
        [*powerless, sys.executable, "-m", "grader", "score", file], capture_output=True, text=True
    )
    assert "100 of 100" in done.stdout, done.stdout + done.stderr


def test_the_course_is_out_of_reach_through_nbgrader_too(course):
    other = hand_in(course, "other") / "exercise.py"
    secrets = [course / ".gplab" / "seed", course / "gradebook.db", other]
    hand_in(course, "curious", prober([f"open({str(path)!r}, 'rb').read()" for path in secrets]))
    done = run("nbgrader", "autograde", "gp-basics", cwd=course)
    assert done.stderr.count("100/100") == 2


def test_without_confinement_grading_stops_and_names_the_way_on(course, gplab, monkeypatch):
    monkeypatch.setattr(confine, "unavailable", lambda: "this is not Linux")
    file = hand_in(course, "s1") / "exercise.py"
    for command, full in ((("score", file), ": 100 of 100"), (("grade", course), " 100/100")):
        refusal = gplab(*command, status=2)
        assert "this is not Linux" in refusal
        assert "--unconfined" in refusal
        assert full in gplab(*command, "--unconfined")
    assert "4 of 4 tasks passed" in gplab("test", "--file", file)
