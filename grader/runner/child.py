"""The process that runs a student's code. It answers requests until its pipe closes.

It starts with requests on descriptor 0, replies on 1 and a channel for its last words on 2.
"""

import builtins
import contextlib
import faulthandler
import io
import marshal
import os
import pickle
import random
import signal
import sys
import traceback
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from types import FrameType, ModuleType
from typing import Any, ClassVar, NoReturn

import numpy as np
import numpy.random.bit_generator

from grader.runner import libraries, side_effects, wire
from grader.runner.kernels import Kernel
from grader.runner.limits import MB, Limits
from grader.runner.wire import FILENAME, Outcome, Raised

MISSING = "MissingFunction"
PR_SET_PDEATHSIG = 1


class _Unpickler(pickle.Unpickler):
    """Finds the grader's classes, although their modules can no longer be imported."""

    hidden: ClassVar[dict[str, ModuleType]] = {}

    def find_class(self, module: str, name: str) -> Any:
        if module in self.hidden:
            return getattr(self.hidden[module], name)
        return super().find_class(module, name)


class Workspace:
    """The student's module. Each public method is a request that the grader can make."""

    def __init__(self) -> None:
        self.module = sys.modules["submission"] = ModuleType("submission")
        vars(self.module).update(print=self._print, __file__="submission.py")
        self.printed = io.StringIO()
        self.output_limit = 0

    def _print(self, *values: Any, file: Any = None, **options: Any) -> None:
        """Keep the start of what a call prints. The rest is not even formatted."""
        if file not in (None, sys.stdout, sys.stderr):
            builtins.print(*values, file=file, **options)
        elif self.printed.tell() < self.output_limit:
            builtins.print(*values, file=self.printed, **options)

    def prepare(self, limits: Limits, modules: list[str], extra: list[str]) -> Outcome:
        libraries.preload(modules)
        self.output_limit = min(int(limits.output_kb * 1024), wire.MAX_HEADER_BYTES // 16)
        if sys.platform == "linux":
            _set_rlimits(limits)
        ours = [name for name in sys.modules if name.partition(".")[0] == "grader"]
        _Unpickler.hidden = {name: sys.modules.pop(name) for name in ours}
        sys.meta_path[:] = [libraries.ImportGuard(extra, libraries.allowed_words(limits.libraries))]
        sys.argv = ["submission"]
        side_effects.skip_what_nobody_sees()
        return self.reseed(0)

    def reseed(self, seed: int) -> Outcome:
        """Make even an unseeded generator repeat, so that a file scores the same every time."""
        entropy = random.Random(seed)
        random.seed(seed)
        np.random.seed(entropy.getrandbits(32))
        vars(numpy.random.bit_generator)["randbits"] = entropy.getrandbits
        # Whatever the file chose for itself, a warning must not become a failure.
        np.seterr(all="ignore")
        warnings.simplefilter("ignore")
        return Outcome()

    def run(self, code: bytes) -> Outcome:
        exec(marshal.loads(code), vars(self.module))
        return Outcome()

    def look_up(self, name: str) -> Outcome:
        return (
            Outcome() if callable(vars(self.module).get(name)) else Outcome(error=Raised(MISSING))
        )

    def call(self, name: str, arguments: bytes, traced: bool) -> Outcome:
        if (missing := self.look_up(name)).error:
            return missing
        function = vars(self.module)[name]
        args = _Unpickler(io.BytesIO(arguments)).load()
        before = [_snapshot(arg) for arg in args]
        self.printed = io.StringIO()
        Kernel.largest_square = 0
        lines: Counter[int] = Counter()
        value, raised = None, None
        try:
            with _counting(lines) if traced else contextlib.nullcontext():
                value = function(*args)
        except BaseException as error:
            raised = describe(error)
        return Outcome(
            value,
            raised,
            changed=tuple(i for i, arg in enumerate(args) if _snapshot(arg) != before[i]),
            printed=self.printed.getvalue()[: self.output_limit],
            kernel_square=Kernel.largest_square,
            busiest_line=max(lines.values(), default=0),
        )


@contextlib.contextmanager
def repeatable() -> Iterator[None]:
    """For trusted code in the grader's own process: unseeded generators repeat within this."""
    module, state = vars(numpy.random.bit_generator), np.random.get_state()
    entropy, module["randbits"] = module["randbits"], random.Random(0).getrandbits
    np.random.seed(0)
    try:
        yield
    finally:
        module["randbits"] = entropy
        np.random.set_state(state)


def _snapshot(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    if isinstance(value, list | tuple):
        return [_snapshot(item) for item in value]
    return value


@contextlib.contextmanager
def _counting(lines: Counter[int]) -> Iterator[None]:
    def trace(frame: FrameType, event: str, _: Any) -> Any:
        if frame.f_code.co_filename != FILENAME:
            return None
        lines[frame.f_lineno] += event == "line"
        return trace

    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(None)


def describe(error: BaseException) -> Raised:
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == FILENAME]
    # A student's own subclass is reported as the library class that it extends.
    kind = next(
        c for c in type(error).__mro__ if c.__module__ in ("builtins", "numpy.linalg", "bdb")
    )
    text = ""
    with contextlib.suppress(Exception):
        text = str(error)[: wire.MAX_TEXT]
    if kind is ModuleNotFoundError and isinstance(guard := sys.meta_path[0], libraries.ImportGuard):
        text = guard.refusal(getattr(error, "name", "") or "") or text
    return Raised(kind.__name__, text, (lines[-1] or 0) if lines else 0)


def _set_rlimits(limits: Limits) -> None:
    import resource

    for kind, value in (
        (resource.RLIMIT_AS, mapped_bytes() + int(limits.memory_mb * MB)),
        (resource.RLIMIT_FSIZE, int(limits.file_mb * MB)),
        (resource.RLIMIT_NOFILE, 64),
        (resource.RLIMIT_CORE, 0),
    ):
        hard = resource.getrlimit(kind)[1]
        value = value if hard == resource.RLIM_INFINITY else min(value, hard)
        resource.setrlimit(kind, (value, value))


def mapped_bytes() -> int:
    with open("/proc/self/statm") as statm:
        return int(statm.read().split()[0]) * os.sysconf("SC_PAGE_SIZE")


def die_with_parent() -> None:
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def _leave_last_words(descriptor: int) -> None:
    """Have a crash, a kill or `os._exit` say which line was running."""
    faulthandler.enable(descriptor, all_threads=False)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGTERM, descriptor, all_threads=False, chain=True)
    real_exit = os._exit

    def exit_with_trace(status: int) -> NoReturn:
        faulthandler.dump_traceback(descriptor, all_threads=False)
        real_exit(status)

    vars(os)["_exit"] = exit_with_trace


def serve(confine: Callable[[], None] | None = None) -> None:
    die_with_parent()
    requests, replies = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    workspace = Workspace()
    # Until the first reply no student code has run, so an error here is the grader's own.
    _, settings = pickle.loads(wire.receive(requests))
    ready = workspace.prepare(*settings)
    _leave_last_words(os.dup(2))
    with open(os.devnull, "r+b") as nothing:
        os.dup2(nothing.fileno(), 0)
        os.dup2(nothing.fileno(), 1)
        if confine:
            confine()
        else:
            side_effects.refuse_what_grading_would()
        os.dup2(nothing.fileno(), 2)
    wire.send(replies, wire.encode(ready))
    while True:
        method, args = pickle.loads(wire.receive(requests))
        try:
            reply = wire.encode(getattr(workspace, method)(*args))
        except BaseException as error:
            reply = wire.encode(Outcome(error=describe(error)))
        wire.send(replies, reply)


def main() -> None:
    libraries.preload(sys.argv[1:])
    with contextlib.suppress(EOFError):
        serve()
