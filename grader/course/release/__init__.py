"""Make a course, or add units to one, or bring it up to date with its settings."""

import json
import logging
import re
import secrets
from dataclasses import replace
from pathlib import Path

import nbformat
from nbconvert import NotebookExporter
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import SaveCells

from grader.course.core import lesson
from grader.course.core.course import CONFIG, Course, inside
from grader.course.grade.update import updating
from grader.course.release.leaks import LeakCheck
from grader.course.release.source import SourceFolder, contents, replace_files
from grader.errors import GraderFault, UserError
from grader.paths import PACK
from grader.scoring import settings
from grader.scoring.bank import SHIPPED
from grader.scoring.files import digest, write_whole
from grader.scoring.homework import course_units
from grader.tasks import Unit, known
from grader.terminal import wrap

NEW_CONFIG = """\
import os

c = get_config()
c.CourseDirectory.root = os.path.dirname(os.path.abspath(__file__))
c.CourseDirectory.course_id = "{course_id}"
"""
HOOK = """

# Added by gplab, so that nbgrader leaves the gp-* assignments to it. Others are not affected.
try:
    import grader.course.hook

    grader.course.hook.install()
except ImportError:

    def refuse_gplab_units(assignment, **_):
        if assignment.startswith("gp-"):
            raise SystemExit("Install gplab beside nbgrader to work on this assignment.")

    for step in ("GenerateAssignment", "Autograde", "GenerateFeedback"):
        get_config()[step].pre_convert_hook = refuse_gplab_units
"""


def release(root: Path, unit_name: str | None = None) -> list[str]:
    """Release the named unit, or all that the settings list. Returns what to tell the user."""
    if root.resolve() == PACK or (root.exists() and not root.is_dir()):
        raise UserError(f"{root} cannot be a course. Name a new folder, or an nbgrader course.")
    outer = [folder for folder in root.resolve().parents if (folder / settings.FILENAME).exists()]
    if outer and not (root / settings.FILENAME).exists():
        raise UserError(f"{root} would be inside a course. For that one: gplab release {outer[0]}")
    _write_configuration(root, unit_name.removeprefix("gp-") if unit_name else None)
    course = Course.open(root)
    names = [unit_name] if unit_name else course.settings.units
    unset = [name for name in course.settings.homework if name not in course.settings.units]
    return [
        *release_units(course, [course.unit(name) for name in names]),
        *(
            f"Homework {name} is not among the units. To release it, add --unit {name}"
            for name in unset
        ),
    ]


def release_units(course: Course, units: list[Unit]) -> list[str]:
    with course.locked():
        if not (seed := settings.seed_file(course.root)).exists():
            private = not course.directory.groupshared
            write_whole(seed, secrets.token_hex(16) + "\n", private=private)
        write_whole(course.state / ".gitignore", "seed\nlock\n")
        return [line for unit in units for line in _release_unit(course, unit)]


def _write_configuration(root: Path, unit: str | None) -> None:
    if not (root / settings.FILENAME).exists():
        write_whole(
            root / settings.FILENAME, settings.template([SHIPPED.unit(unit or "basics").name])
        )
    elif unit and unit not in (chosen := settings.load(root)).units:
        known("unit or homework", unit, course_units(root, chosen))
        with settings.editing(root) as document:
            document["units"] = [*chosen.units, unit]
    config = root / CONFIG
    course_id = re.sub(r"[^A-Za-z0-9_.-]+", "-", root.resolve().name).strip("-") or "gp"
    if not config.exists():
        is_new = not (root / "gradebook.db").exists() and not (root / "source").exists()
        write_whole(config, (NEW_CONFIG.format(course_id=course_id) if is_new else "") + HOOK)
    elif b"grader.course.hook" not in config.read_bytes():
        with config.open("a", encoding="ascii") as stream:
            stream.write(HOOK)


def _release_unit(course: Course, unit: Unit) -> list[str]:
    """The handout is built from a list of what may go out, and then checked against it."""
    if (
        unit.lesson
        and unit.name in course.settings.homework
        and not course.released(unit.assignment)
    ):
        raise UserError(f"gplab has a unit called {unit.name}. Give your homework another name.")
    replace(course.grading(unit), confined=False).require_all()
    source, folder = SourceFolder(course, unit), course.folder("release", ".", unit)
    told: list[str] = []
    with updating(course, unit, source.lesson, told):
        pass
    ours, theirs, withheld = source.plan()
    listed = ours | theirs | {unit.notebook: _student_version(course, unit, source.lesson)}
    check = LeakCheck(course, unit, ours.values())
    for name in (*theirs, *withheld):
        check.refuse_answers(source.path / name, (source.present | listed)[name])

    given_before = lesson.handed_out(course, unit)
    told = [*map(wrap, told), *source.write(ours, theirs)]
    told += replace_files(course, unit, "release", listed, contents(folder))
    course.remember(unit, "handout", {name: digest(data) for name, data in listed.items()})
    course.remember(unit, "issued", sorted(given_before | lesson.handed_out(course, unit)))
    if contents(folder) != listed:
        raise GraderFault(f"{folder} changed while it was being written. Release it again.")
    for name in theirs:
        what = "Kept your edits to" if name in ours else "Also handing out your file"
        told.append(f"  {what} {source.path / name}")
    if withheld:
        told.append(
            wrap(
                f"Not handed out: {', '.join(withheld)}. If students should receive one of these, "
                f'name it in gplab.toml, under [extra_files], as {unit.name} = ["{withheld[0]}"]',
                "  ",
            )
        )
    return [f"Released {unit.assignment}. The handout is {folder}", *told]


def _student_version(course: Course, unit: Unit, notebook: lesson.Notebook) -> bytes:
    """Through nbgrader's own steps, which clear answers and marking schemes, and lock cells."""
    log = logging.Logger("generate", logging.ERROR)
    converter = GenerateAssignment(coursedir=course.directory, config=course.config, log=log)
    exporter = NotebookExporter(parent=converter, config=converter.config)
    for step in converter.preprocessors:
        if step is not SaveCells:  # the gradebook is up to date already
            exporter.register_preprocessor(step)
    names = {"assignment": unit.assignment, "notebook": unit.name, "student": "."}
    try:
        with inside(course.root):
            node = nbformat.reads(json.dumps(notebook), as_version=4)
            return exporter.from_notebook_node(node, {"nbgrader": names})[0].encode()
    except Exception as error:
        raise UserError(f"nbgrader could not prepare {unit.notebook}: {error}") from None
