"""Write the grades as CSV, or fill in an LMS's own sheet."""

from collections import Counter
from pathlib import Path

from grader.course import roster
from grader.course.course import Course
from grader.course.export.lms import LmsSheet
from grader.course.export.table import FIRST, table
from grader.course.standings import Standings, standings
from grader.errors import UserError
from grader.marking.files import write_whole
from grader.tasks import Unit


def export(
    course: Course,
    units: list[Unit],
    output: Path,
    sheet: Path | None = None,
    column: str | None = None,
    rescale: bool = False,
) -> list[str]:
    if not sheet and (column or rescale):
        raise UserError("--column and --rescale are for an LMS's sheet. Give it with --sheet.")
    lms = LmsSheet(sheet) if sheet else None
    _check_output(course, output, sheet)
    with course.locked():
        classes = [standings(course, unit) for unit in units]
        if lms:
            with_rosters = [(each, roster.load(course, each.unit)) for each in classes]
            lines, data = lms.fill(with_rosters, column, rescale), lms.sheet.to_bytes()
        else:
            lines, data = [_tally(each) for each in classes], table(classes)
        lines += _save_foreign(course, output, data)
        write_whole(output, data)
    return [*lines, f"Wrote {output}"]


def _tally(standings: Standings) -> str:
    counts = Counter(standing.state for standing in standings.students)
    states = ", ".join(f"{count} {state}" for state, count in sorted(counts.items()))
    return f"{standings.unit.assignment}: {states or 'no students yet'}"


def _check_output(course: Course, output: Path, sheet: Path | None) -> None:
    course.refuse_own(output)
    if sheet and output.exists() and output.samefile(sheet):
        problem = "is the sheet itself, which stays as it is"
    elif output.exists() and not (output.is_file() and output.suffix.lower() in (".csv", ".tsv")):
        problem = "exists and is not a CSV file"
    else:
        return
    raise UserError(f"{output} {problem}. Name another file with -o.")


def _save_foreign(course: Course, output: Path, data: bytes) -> list[str]:
    """Only our own table can be made again. Anything else may be the instructor's work."""
    old = output.read_bytes() if output.exists() else b""
    if old in (b"", data) or ",".join(FIRST).encode() in old[:200]:
        return []
    copy = course.save_copy("exports", output.name, old)
    return [f"What {output} held before is kept as {copy}"]
