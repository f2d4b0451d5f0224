"""What grading prints."""

import sys
from collections.abc import Callable, Iterator

from grader.course.course import Course
from grader.course.grade import Request, Summary, grade, matching
from grader.errors import GraderFault, UserError
from grader.tasks import Unit
from grader.terminal import bar, wrap

MAX_LISTED = 40  # beyond this many students, scores are left to the report and the export


def grade_units(
    course: Course, units: list[Unit], request: Request, say: Callable[[str], None] = print
) -> None:
    """Grade, and tell how it went. A fault of the grader is raised once the rest is done."""
    student = request.students
    if student != "*":
        units = [unit for unit in units if matching(course.submitters(unit), student)]
        if not units:
            raise UserError(f"There is no submission from {student}.")
    faults: dict[str, str] = {}
    for unit in units:
        summary = grade(course, unit, request, _progress_bar(unit))
        for line in _summary_lines(unit, summary):
            say(line)
        faults |= summary.faults
    if faults:
        causes = "\n".join(dict.fromkeys(faults.values()))
        students = wrap(", ".join(sorted(faults)), "No score was recorded for: ", "  ")
        raise GraderFault(f"{causes}\n{students}")


def _progress_bar(unit: Unit) -> Callable[[int, int], None]:
    def show(done: int, total: int) -> None:
        live = sys.stderr.isatty()
        if live or done == total:
            line = f"{unit.assignment} {bar(done, total)} {done}/{total}"
            print("\r" * live + line, end="\n" * (done == total), file=sys.stderr, flush=True)

    return show


def _summary_lines(unit: Unit, summary: Summary) -> Iterator[str]:
    current = len(summary.scores) - len(summary.graded)
    yield f"{unit.assignment}: graded {len(summary.graded)}, up to date {current}"
    if len(summary.graded) <= MAX_LISTED:
        width = max(map(len, summary.graded), default=0)
        for student in sorted(summary.graded):
            result = summary.scores[student]
            slips = dict.fromkeys(
                task.mistake or task.status.replace("_", " ")
                for task in result.tasks
                if task.status != "passed"
            )
            score = f"{result.score:>6g}/{result.max_score:g}"
            yield wrap(", ".join(slips), line := f"  {student:<{width}} {score}  ") or line.rstrip()
    if count := summary.without_notebook:
        yield f"{count} came with no notebook, so their written answers count as blank."
    if summary.attention:
        yield f"Needs a person's eye ({len(summary.attention)}):"
        for student, reasons in sorted(summary.attention.items()):
            yield from (wrap(reason, f"  {student}: ", "      ") for reason in reasons)
