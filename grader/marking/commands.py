"""Commands that need the answers, but no course."""

import argparse
import json
from pathlib import Path
from typing import Any

from grader.errors import UserError
from grader.paths import PACK
from grader.tasks import find_unit, units


def register(add: Any) -> None:
    parser = add(score)
    parser.add_argument("files", metavar="FILE", nargs="+")
    parser.add_argument("--unit", help="by default the unit whose file has that name, or basics")
    parser.add_argument("--json", action="store_true", help="print one line of JSON per file")
    parser.add_argument("--course", type=Path, help="use this course's seed, points and limits")
    add_grading_options(parser)
    parser = add(verify)
    parser.add_argument("task", nargs="?", help="one task; by default the whole unit")
    parser.add_argument("--unit", help="by default every unit")
    parser.add_argument("--seed", type=int, default=0, help="stands in for a course's seed")
    add(stubs).add_argument("--check", action="store_true", help="write nothing")


def add_grading_options(parser: argparse.ArgumentParser) -> None:
    def positive(text: str) -> int:
        if int(text) < 1:
            raise ValueError
        return int(text)

    parser.add_argument("--workers", type=positive, help="by default one per core")
    parser.add_argument(
        "--unconfined", action="store_true", help="run students' code with your own rights"
    )


def score(args: argparse.Namespace) -> int:
    """run the hidden suite on loose files"""
    from dataclasses import replace

    from grader.checks.printing import score_sheet
    from grader.checks.result import Result
    from grader.marking.files import NotAFile, read_regular
    from grader.marking.pool import score_in_order
    from grader.marking.scheme import Scheme
    from grader.marking.settings import course_scheme
    from grader.runner.limits import MAX_SOURCE_BYTES

    by_filename = {unit.filename: unit.name for unit in units().values()}
    unit = find_unit(args.unit or by_filename.get(Path(args.files[0]).name))
    for name in args.files:
        if Path(name).suffix.lower() in (".ipynb", ".zip"):
            raise UserError(f"{name} is not a Python file. Give the student's {unit.filename}.")
    scheme = course_scheme(args.course, unit) if args.course else Scheme(unit)
    scheme = replace(scheme, confined=not args.unconfined)
    contents, refused = {}, {}
    for name in args.files:
        try:
            contents[name] = read_regular(Path(name), MAX_SOURCE_BYTES)
        except NotAFile as problem:
            refused[name] = Result.unmarked(unit.name, scheme.max_scores, str(problem))
        except OSError as error:
            raise UserError(f"Cannot read {name}: {error.strerror}.") from None
    scored = score_in_order(scheme, list(contents.values()), args.workers)
    results = refused | dict(zip(contents, scored, strict=True))
    for name in args.files:
        result = results[name]
        print(json.dumps(result.summary(name)) if args.json else score_sheet(result, name) + "\n")
    return 0


def verify(args: argparse.Namespace) -> int:
    """check that a unit passes right answers, and catches and names wrong ones"""
    from grader.marking.catalogue import specimens
    from grader.marking.scheme import Scheme
    from grader.marking.verify import verify
    from grader.runner.confine import unavailable

    chosen = [find_unit(args.unit, args.task)] if args.unit or args.task else units().values()
    sound = True
    for unit in chosen:
        scheme = Scheme(unit, args.seed, confined=not unavailable())  # the code is our own
        tasks = [unit.task(args.task)] if args.task else unit.tasks
        for task, problems in verify(scheme, tasks).items():
            right = sum(case.verdict == "right" for case in specimens(task))
            tally = f"{right} right and {len(specimens(task)) - right} wrong answers"
            print(f"{'FAILED' if problems else 'ok':<7}{task:<30}{tally}", flush=True)
            for problem in problems:
                print("  - " + problem.replace("\n", "\n      "))
            sound = sound and not problems
    return 0 if sound else 1


def stubs(args: argparse.Namespace) -> int:
    """cut missing stub files from the solutions; never overwrites"""
    from grader.marking.stubs import stub_text

    differing = []
    for unit in units().values():
        file, text = PACK / unit.path, stub_text(unit)
        if not file.exists() and not args.check:
            file.parent.mkdir(exist_ok=True)
            file.write_text(text, encoding="utf-8", newline="\n")
            print(f"Wrote {unit.path}")
        elif not file.exists() or file.read_text(encoding="utf-8", errors="replace") != text:
            differing.append(unit.path)
    for path in differing:
        print(f"{path} is not what the solutions give. To cut it afresh, move it away and rerun.")
    return 1 if differing else 0
