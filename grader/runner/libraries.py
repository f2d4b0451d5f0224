"""Which libraries a student's file may import."""

import contextlib
import importlib
import re
import sys
from collections.abc import Iterable
from typing import Any

ALLOWED = ("numpy", "scipy", "matplotlib", "mpl_toolkits", "pylab")
NEEDED_BY_MATPLOTLIB = (
    "PIL", "contourpy", "cycler", "dateutil", "fontTools", "kiwisolver", "packaging",
    "pyparsing", "six",
)  # fmt: skip
REFUSAL = "is not allowed here: use only NumPy, SciPy, Matplotlib and the standard library"
SCIPY_PARTS = ("linalg", "spatial", "special", "optimize", "stats", "interpolate", "integrate")


class ImportGuard:
    """First on `sys.meta_path`, so a library is refused whether or not it is installed."""

    def find_spec(self, name: str, *_: Any) -> None:
        top = name.partition(".")[0]
        known = top in ALLOWED or top in NEEDED_BY_MATPLOTLIB or top in sys.stdlib_module_names
        if not known and not top.startswith("_sysconfigdata"):
            raise ModuleNotFoundError(f"{top} {REFUSAL}", name=name)


def slow_imports(text: str) -> list[str]:
    """The slow modules that this source seems to use, to be loaded off the student's clock."""
    words = set(re.findall(r"\w+", text))
    modules = [f"scipy.{part}" for part in SCIPY_PARTS if {"scipy", part} <= words]
    if words & {"matplotlib", "pylab"}:
        modules += ["matplotlib.pyplot", "matplotlib.backends.backend_agg"]
    return modules


def preload(modules: Iterable[str]) -> None:
    for module in modules:
        # A student's environment has no Matplotlib until the lesson needs it.
        with contextlib.suppress(ModuleNotFoundError):
            importlib.import_module(module)
