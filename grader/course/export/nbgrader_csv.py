"""`nbgrader export`, with the grades that `gplab export` gives."""

import csv
from pathlib import Path
from typing import Any

from nbgrader.plugins import CsvExportPlugin

from grader.course.core.course import Course
from grader.course.core.gradebook import GradeRow, UnitGradebook
from grader.course.core.grades import GradeTable
from grader.course.core.lesson import course_lesson
from grader.course.export.table import inert
from grader.course.grade.update import write_penalties
from grader.errors import UserError
from grader.tasks import Unit


def export_with(plugin: Any, course: Course, units: list[Unit]) -> None:
    """A grade that is not final is left blank, or else the export is refused."""
    assignments, students = (list(map(str, names)) for names in (plugin.assignment, plugin.student))
    with course.gradebook() as gradebook:
        rows = [
            (table, row)
            for unit in units
            if unit.assignment in (assignments or [unit.assignment])
            for table in [
                GradeTable(UnitGradebook(course, gradebook, unit), course_lesson(course, unit))
            ]
            for row in table.rows.values()
            if row.student in (students or [row.student])
        ]
        if type(plugin) is CsvExportPlugin:
            names = assignments or [assignment.name for assignment in gradebook.assignments]
            others = set(names) - {unit.assignment for unit in units}
            plugin.assignment = list(others) or ["/"]  # with none, it would export them all
            plugin.export(gradebook)
            with Path(plugin.to or "grades.csv").open("a", encoding="utf-8", newline="") as stream:
                csv.writer(stream, lineterminator="\n").writerows(_cells(*pair) for pair in rows)
            return
        for table, row in rows:
            if row.state not in ("graded", "not submitted"):
                raise UserError(
                    f"The grade of {row.student} in {table.unit.assignment} is not final "
                    f"({row.state}), and this exporter would not say so. Finish it, or choose "
                    "what to export with --assignment or --student."
                )
        for table in {table for table, _ in rows}:  # never committed
            write_penalties(table.book, table.lateness, table.stored.values())
        plugin.export(gradebook)


def _cells(table: GradeTable, row: GradeRow) -> list[object]:
    """In nbgrader's columns."""
    texts = map(inert, (row.student, row.last_name, row.first_name, row.email))
    final = [float(row.late_penalty), row.score] if row.state == "graded" else ["", ""]
    so_far = float(row.raw_score) if row.record else ""
    dates = table.lateness.deadline, row.timestamp
    return [table.unit.assignment, *dates, *texts, so_far, *final, table.max_score]
