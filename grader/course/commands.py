"""The instructor's commands. nbgrader takes seconds to import, so only they import it."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.scoring.commands import add_grading_options

if TYPE_CHECKING:
    from grader.course.core.course import Course
    from grader.course.grade import Request


def register(add: Any) -> None:
    parsers = {run: add(run) for run in (release, collect, grade, feedback, report, export)}
    for parser in parsers.values():
        parser.add_argument("course", metavar="COURSE", type=Path)
        parser.add_argument("--unit", help="by default the units in the course's gplab.toml")
    parsers[collect].add_argument("archive", metavar="ARCHIVE", type=Path, help="a zip or a folder")
    parsers[collect].add_argument(
        "--times", metavar="SHEET", type=Path, help="Moodle's worksheet, or a CSV of id,time"
    )
    parsers[grade].add_argument("--student", default="*", help="grade only this student")
    parsers[grade].add_argument("--force", action="store_true", help="also what is up to date")
    add_grading_options(parsers[grade])
    add_grading_options(parsers[feedback])
    parsers[feedback].add_argument("--zip", type=Path, help="also pack the pages for an LMS")
    parsers[feedback].add_argument(
        "--exchange", action="store_true", help="also release them through nbgrader's exchange"
    )
    parsers[report].add_argument("-o", "--output", type=Path, help="by default COURSE/report.html")
    parsers[export].add_argument("-o", "--output", type=Path, help="by default COURSE/grades.csv")
    parsers[export].add_argument(
        "--sheet", type=Path, help="your Canvas gradebook or Moodle worksheet, to be filled in"
    )
    parsers[export].add_argument("--column", help="the Canvas column, if its name is not clear")
    parsers[export].add_argument(
        "--rescale", action="store_true", help="scale the grades to the sheet's maximum"
    )
    add(demo).add_argument("folder", nargs="?", type=Path, default=Path("gplab-demo"))


def _spare_import_time() -> None:
    # jsonschema would build this optional grammar for IRIs, which no notebook schema uses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


def _open(args: argparse.Namespace) -> "Course":
    _spare_import_time()
    from grader.course.core.course import Course

    return Course.open(args.course)


def _request(args: argparse.Namespace, **choices: Any) -> "Request":
    from grader.course.grade import Request

    return Request(confined=not args.unconfined, workers=args.workers, **choices)


def release(args: argparse.Namespace) -> int:
    """make or update an nbgrader course and its handout"""
    _spare_import_time()
    from grader.course.release import release

    print(*release(args.course, args.unit), sep="\n")
    return 0


def collect(args: argparse.Namespace) -> int:
    """put an LMS download, a zip or a folder into submitted/"""
    course = _open(args)
    from grader.course.collect import collect

    print(*collect(course, course.one_unit(args.unit), args.archive, args.times), sep="\n")
    return 0


def grade(args: argparse.Namespace) -> int:
    """grade whatever is out of date into the gradebook"""
    course = _open(args)
    from grader.course.grade import grade_units

    request = _request(args, students=args.student, force=args.force, afresh=args.force)
    grade_units(course, course.units(args.unit), request)
    return 0


def feedback(args: argparse.Namespace) -> int:
    """write a page for each student, grading first if need be"""
    course = _open(args)
    from grader.course.feedback import feedback, into_zip
    from grader.course.feedback.exchange import send

    units = [course.one_unit(args.unit)] if args.zip else course.units(args.unit)
    deliveries = [into_zip(course, args.zip)] if args.zip else []
    feedback(course, units, _request(args), *deliveries, *[send] * args.exchange)
    return 0


def report(args: argparse.Namespace) -> int:
    """write one page on how the class did"""
    course = _open(args)
    from grader.course.report import report

    print(
        *report(course, course.units(args.unit), args.output or args.course / "report.html"),
        sep="\n",
    )
    return 0


def export(args: argparse.Namespace) -> int:
    """write the grades as CSV, or fill in an LMS's own sheet"""
    course = _open(args)
    from grader.course.export import export

    output = args.output or args.course / "grades.csv"
    units = course.units(args.unit)
    print(*export(course, units, output, args.sheet, args.column, args.rescale), sep="\n")
    return 0


def demo(args: argparse.Namespace) -> int:
    """run an instructor's week on a synthetic class"""
    _spare_import_time()
    from grader.course.demo import demo

    demo(args.folder)
    return 0
