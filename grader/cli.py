"""The `gplab` command."""

import argparse
import gc
import importlib
import io
import os
import sys
from collections.abc import Callable, Sequence

from grader.errors import GraderFault, UserError
from grader.paths import PACKAGE

PARTS = ("student", "scoring", "course")  # a handout has only the first


def program() -> int:
    """`main`, in a process of its own: tuned to start and to end quickly."""
    if sys.getfilesystemencoding() != "utf-8":  # names come in any script
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    gc.set_threshold(50_000)  # imports make no garbage worth collecting
    try:
        return main()
    finally:
        gc.freeze()  # nor is there any point in collecting on the way out


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="gplab", description="Gaussian-process exercises and their autograder."
    )
    commands = parser.add_subparsers(metavar="COMMAND", required=True)

    def add(run: Callable[[argparse.Namespace], int]) -> argparse.ArgumentParser:
        command = commands.add_parser(run.__name__, help=run.__doc__, description=run.__doc__)
        command.set_defaults(run=run)
        return command

    for part in PARTS:
        if (PACKAGE / part / "commands.py").exists():
            importlib.import_module(f"grader.{part}.commands").register(add)
    args = parser.parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # names and code come in any script
    try:
        return args.run(args)
    except UserError as error:
        print(error, file=sys.stderr)
        return 2
    except GraderFault as fault:
        print(f"A fault of the grader, not of the student's work: {fault}", file=sys.stderr)
        return 3
    except OSError as error:
        print(f"{error.strerror or error}: {error.filename or ''}".rstrip(": "), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
