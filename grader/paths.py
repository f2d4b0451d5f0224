"""Where the exercise pack lives, and how to load a trusted Python file."""

import sys
import traceback
from functools import cache
from pathlib import Path
from types import ModuleType

from grader.errors import UserError

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the pack inside the package; a checkout and a handout keep it alongside.
PACK = PACKAGE / "pack" if (PACKAGE / "pack").is_dir() else PACKAGE.parent
PUBLIC_TESTS = PACK / "tests" / "public"
NOTEBOOKS = PACK / "notebooks"
TASK_MODULE = "gplab_file_"  # begins the name of each module that is loaded here


def load_module(path: Path) -> ModuleType:
    """Run a solution, a test file or a lesson's figures. Never used on a student's file."""
    return _run(path, path.read_bytes())


@cache
def _run(path: Path, code: bytes) -> ModuleType:
    name = f"{TASK_MODULE}{path.parent.name}_{path.stem}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    try:
        exec(compile(code, path, "exec", dont_inherit=True), vars(module))
    except Exception as error:
        raise broken_file(path, error) from None
    return module


def broken_file(path: Path, error: BaseException) -> UserError:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [getattr(error, "lineno", 0), *(f.lineno for f in frames if f.filename == str(path))]
    where = f", line {lines[-1]}" if lines[-1] else ""
    return UserError(f"{path}{where}: {type(error).__name__}: {getattr(error, 'msg', error)}")
