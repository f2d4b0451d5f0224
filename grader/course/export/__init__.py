"""Write the grades as CSV, or fill in an LMS's own sheet."""

from collections import Counter
from pathlib import Path

from grader.course.core.course import Course
from grader.course.core.grades import GradeTable, read_grades
from grader.course.export.table import FIRST, own_table
from grader.course.lms import SHEETS
from grader.course.lms.gradesheet import GradeSheet
from grader.course.lms.sheet import Sheet
from grader.errors import UserError
from grader.scoring.files import write_whole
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
    lms = _open_sheet(sheet) if sheet else None
    _check_output(course, output, sheet)
    with course.locked():
        classes = [read_grades(course, unit) for unit in units]
        if lms:
            lines, data = lms.fill(classes, column, rescale), lms.sheet.to_bytes()
        else:
            lines, data = [_tally(each) for each in classes], own_table(classes)
        lines += _save_foreign(course, output, data)
        write_whole(output, data)
    return [*lines, f"Wrote {output}"]


def _open_sheet(path: Path) -> GradeSheet:
    sheet = Sheet(path, " or ".join(lms.description for lms in SHEETS), *(s.layout for s in SHEETS))
    return next(lms for lms in SHEETS if sheet.has(lms.layout))(sheet)


def _tally(table: GradeTable) -> str:
    counts = Counter(row.state for row in table.rows.values())
    states = ", ".join(f"{count} {state}" for state, count in sorted(counts.items()))
    return f"{table.unit.assignment}: {states or 'no students yet'}"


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
