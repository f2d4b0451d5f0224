"""Which libraries a student's file may import."""

import contextlib
import importlib
import re
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from grader.errors import UserError

ALLOWED = ("numpy", "scipy", "matplotlib", "mpl_toolkits", "pylab")
NEEDED_BY_MATPLOTLIB = (
    "PIL", "contourpy", "cycler", "dateutil", "fontTools", "kiwisolver", "packaging",
    "pyparsing", "six",
)  # fmt: skip
REFUSAL = "is not allowed here"
SCIPY_PARTS = ("linalg", "spatial", "special", "optimize", "stats", "interpolate", "integrate")


class ImportGuard:
    """Alone on `sys.meta_path`: a library that is not allowed seems not to be installed."""

    def __init__(self, extra: Sequence[str], words: str) -> None:
        self.allowed = {*ALLOWED, *NEEDED_BY_MATPLOTLIB, *sys.stdlib_module_names, *extra}
        self.words, self.finders = words, list(sys.meta_path)

    def refusal(self, name: str) -> str:
        top = name.partition(".")[0]
        is_allowed = top in self.allowed or top.startswith("_sysconfigdata")
        return "" if is_allowed else f"{top} {REFUSAL}: use only {self.words}"

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        finders = () if self.refusal(name) else self.finders
        return next(
            filter(None, (finder.find_spec(name, path, target) for finder in finders)), None
        )


def allowed_words(packages: Sequence[str]) -> str:
    return f"{', '.join(['NumPy', 'SciPy', 'Matplotlib', *packages])} and the standard library"


@cache
def package_of(name: str) -> str:
    """The name under which pip installs it: scikit-learn for sklearn."""
    from importlib import metadata

    with contextlib.suppress(metadata.PackageNotFoundError):
        return metadata.distribution(name).name
    if found := metadata.packages_distributions().get(name):
        return found[0]
    raise UserError(f"The course allows {name}, but it is not installed. Install it with pip.")


@cache
def modules_of(packages: tuple[str, ...], with_needs: bool = True) -> list[str]:
    """The top-level modules of these packages, and of those that they need."""
    if not packages:
        return []
    from importlib import metadata

    from packaging.requirements import Requirement

    modules, pending = set(), [package_of(name) for name in packages]
    for name in pending:  # it grows as it is read
        with contextlib.suppress(metadata.PackageNotFoundError):
            found = metadata.distribution(name)
            modules |= {file.parts[0].partition(".")[0] for file in found.files or ()}
            needs = map(Requirement, found.requires or ()) if with_needs else ()
            wanted = (
                need for need in needs if not need.marker or need.marker.evaluate({"extra": ""})
            )
            pending += {need.name for need in wanted} - set(pending)
    return sorted(filter(str.isidentifier, modules - {"grader", "__pycache__"}))


def slow_imports(text: str, packages: tuple[str, ...] = ()) -> list[str]:
    """The slow modules that this source seems to use, to be loaded off the student's clock."""
    words = set(re.findall(r"\w+", text))
    modules = [f"scipy.{part}" for part in SCIPY_PARTS if {"scipy", part} <= words]
    if words & {"matplotlib", "pylab"}:
        modules += ["matplotlib.pyplot", "matplotlib.backends.backend_agg"]
    modules += ["multiprocessing.pool", "multiprocessing.queues"] * ("multiprocessing" in words)
    return modules + [module for module in modules_of(packages, False) if module in words]


def preload(modules: Iterable[str]) -> None:
    for module in modules:
        # A student's environment has no Matplotlib until the lesson needs it.
        with contextlib.suppress(ModuleNotFoundError):
            importlib.import_module(module)
