"""Make a course, or add units to one, or bring it up to date with its settings."""

import json
import logging
import re
import secrets
from pathlib import Path

from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.utils import temp_attrs

from grader.course.course import CONFIG, Course
from grader.course.source_folder import contents, digest, update_source
from grader.errors import UserError
from grader.marking import settings
from grader.marking.files import write_whole
from grader.paths import PACK
from grader.tasks import Unit, find_unit, units

NEW_CONFIG = """\
import os

c = get_config()
c.CourseDirectory.root = os.path.dirname(os.path.abspath(__file__))
c.CourseDirectory.course_id = "{course_id}"
"""
HOOK = """

# Added by gplab, so that nbgrader grades the gp-* assignments with it. Others are not affected.
try:
    import grader.course.hook

    grader.course.hook.install()
except ImportError:

    def refuse_gplab_units(assignment, **_):
        if assignment.startswith("gp-"):
            raise SystemExit("Install gplab beside nbgrader to grade this assignment.")

    get_config().Autograde.pre_convert_hook = refuse_gplab_units
"""


def release(root: Path, unit_name: str | None = None) -> list[str]:
    """Release the named unit, or all that the settings list. Returns what to tell the user."""
    unit = find_unit(unit_name)
    if root.resolve() == PACK or (root.exists() and not root.is_dir()):
        raise UserError(f"{root} cannot be a course. Name a new folder, or an nbgrader course.")
    outer = [folder for folder in root.resolve().parents if (folder / settings.FILENAME).exists()]
    if outer and not (root / settings.FILENAME).exists():
        raise UserError(f"{root} would be inside a course. For that one: gplab release {outer[0]}")
    _write_configuration(root, unit, add_unit=bool(unit_name))
    course = Course.open(root)
    told = []
    with course.locked():
        if not (seed := settings.seed_file(root)).exists():
            write_whole(
                seed, secrets.token_hex(16) + "\n", private=not course.directory.groupshared
            )
        write_whole(course.state / ".gitignore", "seed\nlock\n")
        for name in [unit.name] if unit_name else course.settings.units:
            told += _release_unit(course, units()[name])
    return told


def _write_configuration(root: Path, unit: Unit, add_unit: bool) -> None:
    file = root / settings.FILENAME
    if not file.exists():
        write_whole(file, settings.template([unit.name]))
    elif unit.name not in (listed := settings.load(root).units) and add_unit:
        line = f"units = {json.dumps([*listed, unit.name])}"
        text, found = re.subn(r"(?m)^\s*units\s*=\s*\[[^\]]*\]", line, file.read_text("utf-8-sig"))
        write_whole(file, text if found else f"{line}\n{text}")
    config = root / CONFIG
    course_id = re.sub(r"[^A-Za-z0-9_.-]+", "-", root.resolve().name).strip("-") or "gp"
    if not config.exists():
        is_new = not (root / "gradebook.db").exists() and not (root / "source").exists()
        write_whole(config, (NEW_CONFIG.format(course_id=course_id) if is_new else "") + HOOK)
    elif b"grader.course.hook" not in config.read_bytes():
        with config.open("a", encoding="ascii") as stream:
            stream.write(HOOK)


def _release_unit(course: Course, unit: Unit) -> list[str]:
    folder = course.folder("release", ".", unit)
    manifest = course.state / f"{unit.name}-handout.json"
    told = update_source(course, unit) + _save_changes(course, unit, manifest)
    _generate(course, unit)
    write_whole(manifest, json.dumps({n: digest(data) for n, data in contents(folder).items()}))
    return [f"Released {unit.assignment}. The handout is {folder}", *told]


def _save_changes(course: Course, unit: Unit, manifest: Path) -> list[str]:
    """The handout is about to be rebuilt, and someone may have worked inside it."""
    known = json.loads(manifest.read_bytes()) if manifest.exists() else {}
    source, told = contents(course.folder("source", ".", unit)), []
    for name, data in contents(course.folder("release", ".", unit)).items():
        if digest(data) != known.get(name) and data != source.get(name):
            copy = course.save_copy(unit.assignment, name, data)
            told.append(f"  {name} had been changed in the handout. It is saved as {copy}")
    return told


def _generate(course: Course, unit: Unit) -> None:
    log = logging.getLogger("gplab.nbgrader")
    log.setLevel(logging.ERROR)
    with temp_attrs(course.directory, assignment_id=unit.assignment):
        converter = GenerateAssignment(
            coursedir=course.directory, config=course.directory.config, log=log
        )
        converter.force = True
        try:
            converter.start()
        except NbGraderException as error:
            raise UserError(f"nbgrader could not generate {unit.assignment}: {error}") from None
