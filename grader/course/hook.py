"""All that reaches into nbgrader's insides. A course's nbgrader_config.py calls `install`.

For a gplab unit, each of nbgrader's commands and buttons then runs the gplab command.
Preprocessors would not do: before any runs, nbgrader skips work that has no notebook, stops at
broken JSON, copies what links point to and deletes the folder that it is about to write.
"""

import functools
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

import nbgrader
from markupsafe import escape
from nbgrader import converters, exchange
from nbgrader.apps.api import NbGraderAPI
from nbgrader.apps.exportapp import ExportApp

from grader.course.collect.exchange import collect_exchange
from grader.course.core.course import Course
from grader.course.core.submission import Submission
from grader.course.export.nbgrader_csv import export_with
from grader.course.feedback import feedback
from grader.course.feedback.exchange import send
from grader.course.grade import Request, grade_units
from grader.course.release import release_units
from grader.errors import GraderFault, UserError
from grader.tasks import Unit

SUPPORTED = re.compile(r"0\.9\.([6-9]|\d\d)")
HANDLERS = "nbgrader.server_extensions.formgrader.base"
REFUSALS = (UserError, GraderFault, OSError)
Stock = Callable[[], None]  # what nbgrader itself would have done


def _generate(app: Any, course: Course, units: list[Unit], stock: Stock) -> None:
    _say(app, *release_units(course, units))


def _release(app: Any, course: Course, units: list[Unit], stock: Stock) -> None:
    _generate(app, course, units, stock)
    stock()


def _collect(app: Any, course: Course, units: list[Unit], stock: Stock) -> None:
    _say(app, *collect_exchange(course, units[0], app, stock))


def _autograde(app: Any, course: Course, units: list[Unit], stock: Stock) -> None:
    request = Request(app.coursedir.student_id, app.force, create_students=app.create_student)
    grade_units(course, units, request, functools.partial(_say, app))


def _generate_feedback(app: Any, course: Course, units: list[Unit], stock: Stock) -> None:
    feedback(course, units, Request(app.coursedir.student_id), say=functools.partial(_say, app))


def _release_feedback(app: Any, course: Course, units: list[Unit], stock: Stock) -> None:
    request, deliver = (
        Request(app.coursedir.student_id or "*"),
        functools.partial(send, start=stock),
    )
    feedback(course, units, request, deliver, say=functools.partial(_say, app))


COMMANDS = {
    converters.GenerateAssignment: _generate,
    converters.Autograde: _autograde,
    converters.GenerateFeedback: _generate_feedback,
    exchange.ExchangeReleaseAssignment: _release,
    exchange.ExchangeCollect: _collect,
    exchange.ExchangeReleaseFeedback: _release_feedback,
}


@functools.cache  # nbgrader loads its configuration several times
def install() -> None:
    if not SUPPORTED.match(nbgrader.__version__):
        # nbgrader would log any other exception, and go on without us.
        raise SystemExit(
            f"gplab needs nbgrader 0.9.6 or a later 0.9, but this is {nbgrader.__version__}."
        )
    for kind, command in COMMANDS.items():
        _wrap(kind, "start", functools.partial(_start, command))
    _wrap(converters.BaseConverter, "init_notebooks", _find_notebooks)
    _wrap(ExportApp, "start", _export)
    _wrap(NbGraderAPI, "get_submitted_timestamp", _timestamp)
    if HANDLERS in sys.modules:  # only in a Jupyter server, and slow to import anywhere else
        _keep_names_as_text(sys.modules[HANDLERS].BaseHandler)


def _wrap(kind: type, name: str, ours: Callable[..., Any]) -> None:
    stock = getattr(kind, name)

    def method(app: Any, *args: Any, **options: Any) -> Any:
        return ours(app, functools.partial(stock, app, *args, **options), *args, **options)

    setattr(kind, name, method)


def _say(app: Any, *lines: str) -> None:
    for line in lines:
        app.log.info("%s", line)


def _ours(app: Any, pattern: str) -> tuple[Course, list[Unit]]:
    course = Course(app.coursedir, app.config)
    return course, [course.units(name)[0] for name in course.released(pattern)]


def _start(command: Callable[..., None], app: Any, stock: Stock) -> None:
    pattern, is_converter = app.coursedir.assignment_id, isinstance(app, converters.BaseConverter)
    try:
        course, units = _ours(app, pattern)
        is_one_unit = [unit.assignment for unit in units] == [pattern]
        if units and not is_one_unit and not is_converter:
            raise UserError("Name one assignment at a time, as some of these are gplab's.")
        if units:
            command(app, course, units, stock)
    except REFUSALS as error:
        app.log.error("%s", error)
        refusal = converters.NbGraderException if is_converter else exchange.ExchangeError
        raise refusal(str(error)) from None
    if not is_one_unit:
        stock()


def _find_notebooks(app: Any, stock: Stock) -> None:
    """A pattern such as "*" leaves our units to us."""
    stock()
    if type(app) in COMMANDS:
        ours = {f"gp-{name}" for name in Course(app.coursedir, app.config).released("*")}
        root, found = Path(app.coursedir.root), app.assignments.items()
        app.assignments = {
            path: books
            for path, books in found
            if ours.isdisjoint(set(Path(path).parts) - set(root.parts))
        }


def _export(app: Any, stock: Stock) -> None:
    try:
        course, units = _ours(app, "*")
        if not units:
            return stock()
        app.init_plugin()
        return export_with(app.plugin_inst, course, units)
    except REFUSALS as error:
        return app.fail("%s", error)


def _timestamp(api: Any, stock: Callable[[], Any], assignment_id: str, student_id: str) -> Any:
    """The formgrader would misread, or stop at, a time that we can read or refuse."""
    course = Course(api.coursedir, api.config)
    try:
        for unit in (course.units(name)[0] for name in course.released(assignment_id)):
            return Submission(course, unit, course.folder("submitted", student_id, unit)).timestamp
    except UserError:
        return None  # the buttons will say what is wrong with the settings
    return stock()


def _keep_names_as_text(handler: Any) -> None:
    """The formgrader's templates write a student's name and id into the page unescaped."""
    stock_render, stock_exporter = handler.render, handler.exporter.fget

    def render(request: Any, name: str, **values: Any) -> Any:
        if "student_id" in values:  # one value serves as HTML, as a script's string and in URLs
            values["student_id"] = re.sub(
                r'[<>"&\\\n]', lambda c: quote(c[0]), values["student_id"]
            )
        return stock_render(request, name, **values)

    class Exporter:
        def __init__(self, request: Any) -> None:
            self.stock = stock_exporter(request)

        def from_filename(self, filename: str, resources: dict[str, Any]) -> Any:
            for key in ("student", "first_name", "last_name", "notebook_path"):
                resources[key] = str(escape(resources[key] or ""))
            return self.stock.from_filename(filename, resources=resources)

    handler.render, handler.exporter = render, property(Exporter)
