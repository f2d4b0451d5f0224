"""Where the exercise pack lives, and how to load one of its Python files."""

import importlib.util
import sys
from functools import cache
from pathlib import Path
from types import ModuleType

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the pack inside the package; a checkout and a handout keep it alongside.
PACK = PACKAGE / "pack" if (PACKAGE / "pack").is_dir() else PACKAGE.parent
SOLUTIONS = PACK / "solutions"
PUBLIC_TESTS = PACK / "tests" / "public"
HIDDEN_TESTS = PACK / "tests" / "hidden"
NOTEBOOKS = PACK / "notebooks"


@cache
def pack_module(path: Path) -> ModuleType:
    """Import a trusted file of the pack. Never used on a student's file."""
    name = "_".join(("gplab", *path.relative_to(PACK).with_suffix("").parts))
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
