import shutil

import pytest

from grader.cli import main


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """A course with `basics` released. Read it only; `course` is a copy to change."""
    root = tmp_path_factory.mktemp("released") / "course"
    assert main(["release", str(root)]) == 0
    return root


@pytest.fixture
def course(released, tmp_path):
    return shutil.copytree(released, tmp_path / "course")


@pytest.fixture
def gplab(capsys):
    """Run a command in this process, which saves importing nbgrader again. Returns its output."""

    def command(*args, status=0):
        capsys.readouterr()
        found = main([str(arg) for arg in args])
        output = "".join(capsys.readouterr())
        assert found == status, output
        return output

    return command
