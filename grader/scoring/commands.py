"""Commands that need the answers, but not nbgrader."""

import argparse
import json
from pathlib import Path
from typing import Any

from grader.errors import UserError
from grader.paths import PACK
from grader.scoring.bank import SHIPPED, Bank
from grader.tasks import Unit, known


def register(add: Any) -> None:
    parser = add(score)
    parser.add_argument("files", metavar="FILE", nargs="+")
    parser.add_argument("--unit", help="by default the unit whose file has that name, or basics")
    parser.add_argument("--json", action="store_true", help="print one line of JSON per file")
    parser.add_argument("--course", type=Path, help="use this course's seed, settings and homework")
    add_grading_options(parser)
    parser = add(verify)
    parser.add_argument("task", nargs="?", help="one task")
    parser.add_argument("--unit", help="by default every task")
    parser.add_argument("--course", type=Path, help="check the tasks that this course has or sets")
    parser.add_argument("--seed", type=int, default=0, help="stands in for a course's seed")
    parser = add(new)
    parser.add_argument("course", metavar="COURSE", type=Path)
    parser.add_argument("task", metavar="TASK", help="the name of the function to write")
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
    from grader.runner.limits import MAX_SOURCE_BYTES
    from grader.scoring.files import NotAFile, read_regular
    from grader.scoring.grading import GradingSettings
    from grader.scoring.pool import score_in_order

    unit = _unit_to_score(args)
    for name in args.files:
        if Path(name).suffix.lower() in (".ipynb", ".zip"):
            raise UserError(f"{name} is not a Python file. Give the student's {unit.filename}.")
    grading = GradingSettings(unit)
    if args.course:
        from grader.scoring.homework import course_grading

        grading = course_grading(args.course, unit)
    grading = replace(grading, confined=not args.unconfined)
    contents, refused = {}, {}
    for name in args.files:
        try:
            contents[name] = read_regular(Path(name), MAX_SOURCE_BYTES)
        except NotAFile as problem:
            refused[name] = Result.unmarked(unit.name, unit.max_scores, str(problem))
        except OSError as error:
            raise UserError(f"Cannot read {name}: {error.strerror}.") from None
    scored = score_in_order(grading, list(contents.values()), args.workers)
    results = refused | dict(zip(contents, scored, strict=True))
    for name in args.files:
        result = results[name]
        print(json.dumps(result.summary(name)) if args.json else score_sheet(result, name) + "\n")
    return 0


def _units(course: Path | None) -> tuple[dict[str, Unit], list[str]]:
    """Those that can be named, and those that are set."""
    if not course:
        return SHIPPED.units(), list(SHIPPED.unit_tables)
    from grader.scoring import homework, settings

    chosen = settings.load(course)
    return homework.course_units(course, chosen), [*chosen.units, *chosen.homework]


def _unit_to_score(args: argparse.Namespace) -> Unit:
    units, in_use = _units(args.course)
    if args.unit:
        return units[known("unit", args.unit.removeprefix("gp-"), units)]
    filename = Path(args.files[0]).name
    if all(unit.filename != filename for unit in units.values()):
        filename = units[in_use[0] if in_use else "basics"].filename
    fitting = [name for name, unit in units.items() if unit.filename == filename]
    if len(chosen := [name for name in fitting if name in in_use] or fitting) > 1:
        raise UserError(f"That file could be for {' or '.join(chosen)}. Say which with --unit.")
    return units[chosen[0]]


def verify(args: argparse.Namespace) -> int:
    """check that tasks pass right answers, and catch and name wrong ones"""
    from dataclasses import replace

    from grader.runner.confine import unavailable
    from grader.scoring.catalogue import sample_answers
    from grader.scoring.grading import GradingSettings
    from grader.scoring.verify import verify

    bank, (units, in_use) = Bank(args.course), _units(args.course)
    own = [
        name
        for name, file in bank.task_files.items()
        if file.is_relative_to(bank.roots[-1] / "solutions")
    ]
    names = [*own, *(name for unit in in_use for name in units[unit].task_names)]
    if args.unit:
        names = units[known("unit", args.unit.removeprefix("gp-"), units)].task_names
    sound = True
    for task in map(bank.task, [args.task] if args.task else dict.fromkeys(names)):
        unit = Unit(task.name, task.name, (task,))
        if task.root != PACK:  # gplab's own sample answers are labelled for the default rules
            unit = replace(unit, rules=replace(units["basics"].rules, technique_points=0))
        problems = verify(GradingSettings(unit, args.seed, confined=not unavailable()), task)
        verdicts = [] if problems else [case.verdict for case in sample_answers(task)]
        right = verdicts.count("right")
        tally = f"{right} right and {len(verdicts) - right} wrong answers" * (not problems)
        print(f"{'FAILED' if problems else 'ok':<7}{task.name:<30}{tally}".rstrip(), flush=True)
        for problem in problems:
            print("  - " + problem.replace("\n", "\n      "))
        sound = sound and not problems
    return 0 if sound else 1


def new(args: argparse.Namespace) -> int:
    """write a small working task of your own into a course"""
    from grader.scoring import settings
    from grader.scoring.new_task import new_task

    is_checkout = args.course.resolve() == PACK
    if not is_checkout:
        settings.load(args.course)  # says so if this is no course
    print("Wrote these files, for you to edit:", *new_task(args.course, args.task), sep="\n  ")
    print(
        f"Then check the task: gplab verify {args.task}"
        + f" --course {args.course}" * (not is_checkout)
    )
    print(f'To set it, add "{args.task}" to the tasks of a homework in gplab.toml.')
    return 0


def stubs(args: argparse.Namespace) -> int:
    """cut missing stub files from the solutions; never overwrites"""
    from grader.scoring.stubs import stub_text

    differing = []
    for unit in SHIPPED.units().values():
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
