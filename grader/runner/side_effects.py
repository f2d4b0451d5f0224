"""What a student's code does besides computing: the same in their own check as in grading.

Plots, pauses and saved arrays are skipped, since they could only cost time or fail.
"""

import dis
import inspect
import os
import site
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

OUTSIDE = "code cannot use files outside its own folder, the network or other processes"
REFUSED_EVENTS = {
    "socket.__new__", "subprocess.Popen", "os.system", "os.fork", "os.exec", "os.posix_spawn",
    "_winapi.CreateProcess",
}  # fmt: skip
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


class Undrawn:
    """Stands for a figure, its axes or anything on them. It does nothing, whatever is asked."""

    def _itself(self, *_: Any, **__: Any) -> "Undrawn":
        return self

    __call__ = __getitem__ = __enter__ = __neg__ = __abs__ = _itself
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _itself
    __truediv__ = __rtruediv__ = __lt__ = __gt__ = __le__ = __ge__ = __setitem__ = _itself

    def __getattr__(self, name: str) -> "Undrawn":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __exit__(self, *_: Any) -> None:
        return None

    def __float__(self) -> float:
        return 1.0

    def __iter__(self) -> Iterator["Undrawn"]:
        """As many as the caller unpacks: `(line,) = plt.plot(...)`, `low, high = plt.ylim()`."""
        caller = sys._getframe(1)
        operation, count = caller.f_code.co_code[caller.f_lasti : caller.f_lasti + 2]
        return iter([self] * (count if dis.opname[operation] == "UNPACK_SEQUENCE" else 4))


def skip_what_nobody_sees() -> None:
    sys.breakpointhook = Undrawn()
    for name in ("save", "savez", "savez_compressed", "savetxt"):
        setattr(np, name, _only_here(getattr(np, name)))
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        functions = [name for name, _ in inspect.getmembers(pyplot, inspect.isfunction)]
        vars(pyplot).update({name: Undrawn() for name in functions if not name.startswith("_")})
        vars(pyplot)["subplots"] = _subplots
        pyplot.Figure.savefig = Undrawn()
    if contexts := sys.modules.get("multiprocessing.context"):
        # A pool of threads asks for a lock between processes, which is a file outside.
        contexts.BaseContext.Lock = lambda _: threading.Lock()


def _subplots(nrows: int = 1, ncols: int = 1, *, squeeze: bool = True, **_: Any) -> tuple[Any, Any]:
    axes = np.empty((nrows, ncols), object)
    axes.fill(Undrawn())
    return Undrawn(), axes.squeeze()[()] if squeeze else axes


def _only_here(save: Callable[..., None]) -> Callable[..., None]:
    here = os.getcwd()

    def saving(*args: Any, **options: Any) -> None:
        file = args[0] if args else options.get("file", options.get("fname"))
        if not isinstance(file, str | os.PathLike) or (
            _is_under(file, [here]) and os.path.isdir(os.path.dirname(os.path.abspath(file)))
        ):
            save(*args, **options)

    return saving


def _is_under(path: Any, folders: list[str]) -> bool:
    whole = os.path.normcase(os.path.abspath(os.fsdecode(path))) + os.sep
    return whole.startswith(tuple(os.path.normcase(folder) + os.sep for folder in folders))


def refuse_what_grading_would() -> None:
    """For a child that is not confined. This keeps nobody in; it only gives the same verdict."""
    writable = [os.getcwd(), os.path.abspath(os.devnull)]
    libraries = [sys.prefix, sys.base_prefix, site.getusersitepackages(), *filter(None, sys.path)]
    readable = [*writable, "/dev/urandom", *map(os.path.abspath, libraries)]

    def check(event: str, args: tuple[Any, ...]) -> None:
        if event in ("open", "os.mkdir", "os.remove") and not isinstance(args[0], int):
            is_reading = event == "open" and not args[2] & WRITING
            if not _is_under(args[0], readable if is_reading else writable):
                raise PermissionError(OUTSIDE)
        elif event in REFUSED_EVENTS:
            raise PermissionError(OUTSIDE)

    sys.addaudithook(check)
