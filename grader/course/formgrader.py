"""Two repairs to nbgrader's own pages. A course's hook installs them."""

import re
import sys
from typing import Any
from urllib.parse import quote

from markupsafe import escape
from nbgrader.preprocessors import GetGrades

from grader.course.pages.autograded import MARKER_ONLY
from grader.notebooks import tags

HANDLERS = "nbgrader.server_extensions.formgrader.base"


def install() -> None:
    _keep_markers_notes_out_of_feedback()
    if HANDLERS in sys.modules:  # only in a Jupyter server, and slow to import anywhere else
        _keep_names_as_text(sys.modules[HANDLERS].BaseHandler)


def _keep_markers_notes_out_of_feedback() -> None:
    stock_preprocess = GetGrades.preprocess

    def preprocess(step: Any, notebook: Any, resources: Any) -> Any:
        notebook.cells = [cell for cell in notebook.cells if MARKER_ONLY not in tags(cell)]
        return stock_preprocess(step, notebook, resources)

    GetGrades.preprocess = preprocess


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
