"""Shut a child in: Landlock decides which files it sees, seccomp which calls it makes."""

import ctypes
import errno
import importlib.util
import os
import site
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from pathlib import Path

from grader.paths import PACK, PACKAGE
from grader.runner.libraries import ALLOWED, NEEDED_BY_MATPLOTLIB

# Anything not listed fails with an ordinary PermissionError. That covers sockets, new
# processes, signals, chmod, utime, truncate by name, links and changes to the limits.
SYSCALLS = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 pipe pipe2 fsync fdatasync
    ftruncate
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    brk mmap munmap mremap mprotect futex sched_yield sched_getaffinity
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall pause alarm setitimer
    set_robust_list rseq exit exit_group poll ppoll select pselect6
    clock_gettime clock_getres gettimeofday time times nanosleep clock_nanosleep getrusage
    getpid gettid getuid geteuid getgid getegid getrandom uname sysinfo getrlimit
""".split()  # noqa: SIM905
CLONE_THREAD = 0x10000
MADV_HWPOISON = 100
HARMLESS_FCNTL = range(5)  # F_DUPFD to F_SETFL; F_SETOWN would let it aim SIGIO at a process
F_DUPFD_CLOEXEC = 1030
HARMLESS_IOCTL = (0x5450, 0x5451)  # FIONCLEX, FIOCLEX
PR_SET_SECCOMP, SECCOMP_MODE_FILTER, BPF_INSTRUCTION_BYTES = 22, 2, 8


class _FilterProgram(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("code", ctypes.c_char_p))


def unavailable() -> str | None:
    """Why confinement cannot be had on this machine, or None if it can."""
    if sys.platform != "linux":
        return "this is not Linux"
    try:
        import py_landlock
        import pyseccomp  # noqa: F401
    except (ImportError, RuntimeError) as error:
        return f"a library is missing ({error})"
    try:
        py_landlock.get_abi_version()
    except py_landlock.LandlockError as error:
        return str(error)
    return None


class Confinement:
    """Prepared once in the fork server, applied in each child."""

    def __init__(self, extra_modules: Sequence[str] = ()) -> None:
        import py_landlock as landlock
        from py_landlock.abi import get_supported_fs

        access = landlock.AccessFs
        self.handled = get_supported_fs(landlock.get_abi_version())
        self.scratch_access = self.handled & (
            access.READ_FILE | access.READ_DIR | access.WRITE_FILE | access.TRUNCATE
            | access.MAKE_REG | access.MAKE_DIR | access.REMOVE_FILE | access.REMOVE_DIR
        )  # fmt: skip
        rules = [
            (path, access.READ_FILE | (access.READ_DIR if path.is_dir() else 0))
            for path in sorted(set(_readable(extra_modules)))
        ]
        rules += [
            (Path(sysconfig.get_path("stdlib")), access.READ_DIR),
            (Path(os.devnull), access.READ_FILE | access.WRITE_FILE),
        ]
        self.filter = compile_filter(can_truncate=bool(self.handled & access.TRUNCATE))
        self.paths = [(str(path), int(allowed)) for path, allowed in rules]

    def ruleset(self, scratch: str) -> int:
        """A descriptor for the file rules of any child that works in `scratch`."""
        import py_landlock as landlock

        ruleset = landlock.create_ruleset(landlock.RulesetAttr(handled_access_fs=self.handled))
        for path, allowed in (*self.paths, (scratch, self.scratch_access)):
            descriptor = os.open(path, os.O_PATH)
            landlock.add_rule(ruleset, landlock.PathBeneathAttr(allowed, descriptor))
            os.close(descriptor)
        return ruleset

    def apply(self, ruleset: int) -> None:
        import py_landlock as landlock
        from py_landlock.prctl import set_no_new_privs

        set_no_new_privs()
        landlock.restrict_self(landlock.RulesetFd(ruleset), None)
        os.close(ruleset)
        load_filter(self.filter)


def load_filter(code: bytes) -> None:
    """pyseccomp would compile the filter again for every child, so its bytes are loaded here."""
    from py_landlock.prctl import set_no_new_privs

    set_no_new_privs()
    program = _FilterProgram(len(code) // BPF_INSTRUCTION_BYTES, code)
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.prctl(PR_SET_SECCOMP, ctypes.c_ulong(SECCOMP_MODE_FILTER), ctypes.byref(program)):
        raise OSError(ctypes.get_errno(), "the kernel refused the seccomp filter")


def _readable(extra_modules: Sequence[str]) -> Iterator[Path]:
    """The standard library, the allowed packages and the shared libraries they load."""
    roots = {Path(sysconfig.get_path("stdlib"))}
    for name in (*ALLOWED, *NEEDED_BY_MATPLOTLIB, *extra_modules):
        if spec := importlib.util.find_spec(name):
            for place in map(Path, spec.submodule_search_locations or [str(spec.origin)]):
                roots |= {place, *place.parent.glob("*.libs")}
    mapped = [line.split(maxsplit=5) for line in Path("/proc/self/maps").read_text().splitlines()]
    roots |= {Path(row[5]).parent for row in mapped if len(row) == 6 and ".so" in row[5]}
    roots |= {Path("/etc/ld.so.cache"), Path("/dev/urandom")}
    # Any site-packages may hold a copy of the answers, so none is opened as a whole.
    secret = [PACK, PACKAGE, *map(Path, site.getsitepackages([sys.prefix, sys.base_prefix]))]
    secret = [path.resolve() for path in secret if path.exists()]
    for root in roots:
        yield from _around(root.resolve(), secret)


def _around(path: Path, secret: list[Path]) -> Iterator[Path]:
    """`path`, or as much of it as leaves the secret folders out."""
    if path in secret or not path.exists():
        return
    if not any(folder.is_relative_to(path) for folder in secret):
        yield path
        return
    for entry in path.iterdir():
        if not entry.is_symlink():
            yield from _around(entry, secret)


def compile_filter(can_truncate: bool) -> bytes:
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(name: str, *conditions: seccomp.Arg) -> None:
        rules.add_rule(seccomp.ALLOW, name, *conditions)

    def masked(argument: int, mask: int, value: int) -> seccomp.Arg:
        return seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value)

    for name in SYSCALLS:
        allow(name)
    for name, flags in (("open", 1), ("openat", 2)):
        if can_truncate:
            allow(name)
            continue
        # Before Linux 6.2 Landlock misses O_TRUNC unless the file is opened for writing.
        allow(name, masked(flags, os.O_TRUNC, 0))
        allow(name, masked(flags, os.O_ACCMODE, os.O_WRONLY))
        allow(name, masked(flags, os.O_ACCMODE, os.O_RDWR))
    for command in (*HARMLESS_FCNTL, F_DUPFD_CLOEXEC):
        allow("fcntl", seccomp.Arg(1, seccomp.EQ, command))
    for command in HARMLESS_IOCTL:
        allow("ioctl", seccomp.Arg(1, seccomp.EQ, command))
    allow("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))  # reading
    allow("madvise", seccomp.Arg(2, seccomp.LT, MADV_HWPOISON))  # which root could misuse
    allow("clone", masked(0, CLONE_THREAD, CLONE_THREAD))
    # clone3 hides its flags from a filter; ENOSYS makes the C library fall back to clone.
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    with open(os.memfd_create("filter"), "w+b") as compiled:
        rules.export_bpf(compiled)
        compiled.seek(0)
        return compiled.read()
