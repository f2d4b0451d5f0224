"""One page on how the class did."""

from datetime import UTC, datetime
from pathlib import Path

from grader.course.core.course import Course
from grader.course.core.gradebook import GradeRow
from grader.course.core.grades import read_grades
from grader.course.pages import markup
from grader.course.pages.markup import counted
from grader.course.report.overview import LOW, MISSING, Overview
from grader.errors import UserError
from grader.scoring.files import write_whole
from grader.tasks import Unit
from grader.terminal import wrap

MISTAKES_PRINTED = 3


def report(course: Course, units: list[Unit], output: Path) -> list[str]:
    """Grades nothing. Returns what to tell the user."""
    course.refuse_own(output)
    if output.is_dir() or (output.exists() and output.suffix.lower() not in (".html", ".htm")):
        raise UserError(
            f"{output} exists and is not a web page. Give -o a name that ends in .html."
        )
    with course.locked():
        overviews = [Overview(read_grades(course, unit)) for unit in units]
        html = markup.render(
            "report.html",
            course=course.directory.course_id or course.root.name,
            now=datetime.now(course.settings.timezone or UTC),
            overviews=overviews,
            behind=_behind_in_several(overviews),
        )
        write_whole(output, html)
    return [*(line for overview in overviews for line in _summary(overview)), f"Wrote {output}"]


def _behind_in_several(overviews: list[Overview]) -> list[tuple[GradeRow, str]]:
    """Missing work counts only in a unit that someone has been graded in."""
    found: dict[str, tuple[GradeRow, list[str]]] = {}
    for overview in (overview for overview in overviews if overview.graded):
        for concern in (LOW, MISSING):
            for row, _ in overview.concerns[concern]:
                _, reasons = found.setdefault(row.student, (row, []))
                reasons.append(f"{overview.unit.name}: {concern.lower()}")
    return [(row, "; ".join(why)) for row, why in found.values() if len(why) > 1]


def _summary(overview: Overview) -> list[str]:
    states = ", ".join(f"{count:,} {state}" for state, count in overview.states.most_common())
    lines = [wrap(f"{overview.unit.assignment}: {states or 'no students yet'}", rest="  ")]
    if overview.median is not None:
        so_far = " so far" * ("awaiting marks" in overview.states)
        lines.append(f"  Median{so_far}: {overview.median:g} of {overview.table.max_score:g}")
    for mistake in overview.mistakes()[:MISTAKES_PRINTED]:
        students = counted(len(mistake.students), "student")
        lines.append(f"  {mistake.name} in {mistake.task}: {students}")
    return lines
