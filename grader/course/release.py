"""Make a course, or add units to one, or bring it up to date with its settings."""

import hashlib
import json
import logging
import re
import secrets
from pathlib import Path

from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.utils import temp_attrs

from grader.course import handout, lesson_source
from grader.course.course import CONFIG, Course
from grader.course.ledger import Ledger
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
    _write_configuration(root, unit, add_unit=bool(unit_name))
    course = Course.open(root)
    told = []
    with course.locked():
        if not (seed := settings.seed_file(root)).exists():
            write_whole(
                seed, secrets.token_hex(16) + "\n", private=not course.directory.groupshared
            )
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
    source = course.folder("source", ".", unit)
    manifest = course.state / f"{unit.name}-files.json"
    if source.exists() and not manifest.exists() and not course.is_released(unit):
        raise UserError(f"{source} exists and was not made by gplab. Move it away first.")
    # What we last wrote, by hash. A file that differs from that has been edited, and is kept.
    written: dict[str, str] = json.loads(manifest.read_bytes()) if manifest.exists() else {}
    lesson = lesson_source.read_notebook(unit.lesson.read_bytes(), unit.lesson)
    wording = handout.editable(unit, course.settings) | {
        unit.notebook: _fitted(course, unit, lesson)
    }
    edited = [
        name
        for name in wording
        if (source / name).exists()
        and _hash((source / name).read_bytes()) not in (written.get(name), _hash(wording[name]))
    ]
    files = handout.machinery(unit, course.settings) | {
        name: data for name, data in wording.items() if name not in edited
    }
    hashes = {name: _hash(data) for name, data in files.items()}
    if unit.notebook in edited:
        lesson = lesson_source.read_notebook(
            (source / unit.notebook).read_bytes(), source / unit.notebook
        )
        files[unit.notebook] = _fitted(course, unit, lesson, keep_answers=True)

    with course.gradebook() as gradebook:
        Ledger(course, gradebook, unit).adopt(json.loads(files[unit.notebook]))
        write_whole(manifest, json.dumps(written))
        for name in written.keys() - files.keys() - set(edited):
            (source / name).unlink(missing_ok=True)
        for name, data in files.items():
            write_whole(source / name, data)
        write_whole(manifest, json.dumps(hashes, indent=1))
    kept = _generate(course, unit, course.state / f"{unit.name}-handout.json")
    return [
        f"Released {unit.assignment}. The handout is {course.folder('release', '.', unit)}",
        *(f"  Kept your edits to {source / name}" for name in edited),
        *kept,
    ]


def _fitted(
    course: Course, unit: Unit, lesson: lesson_source.Notebook, keep_answers: bool = False
) -> bytes:
    fitted = lesson_source.fit(lesson, unit, course.settings, keep_answers)
    return json.dumps(fitted, indent=1, ensure_ascii=False).encode()


def _generate(course: Course, unit: Unit, manifest: Path) -> list[str]:
    """Have nbgrader rebuild the handout, after saving any work that was done inside it."""
    folder = course.folder("release", ".", unit)
    mine = (unit.filename, unit.notebook, "README.md")

    def hashes() -> dict[str, str]:
        return {
            name: _hash((folder / name).read_bytes()) for name in mine if (folder / name).exists()
        }

    known = json.loads(manifest.read_bytes()) if manifest.exists() else {}
    told = []
    for name, digest in hashes().items():
        if digest != known.get(name):
            copy = course.root / "saved" / unit.assignment / digest[:8] / name
            write_whole(copy, (folder / name).read_bytes())
            told.append(f"  {name} had been changed in the handout. It is saved as {copy}")
    with (
        temp_attrs(course.directory, assignment_id=unit.assignment),
        course.gradebook() as gradebook,
    ):
        log = logging.getLogger("gplab.nbgrader")
        log.setLevel(logging.ERROR)
        converter = GenerateAssignment(
            coursedir=course.directory, config=course.directory.config, log=log
        )
        converter.force = converter.create_assignment = True
        gradebook.db.close()  # so that nbgrader's own connections do not wait for ours
        try:
            converter.start()
        except NbGraderException as error:
            raise UserError(f"nbgrader could not generate {unit.assignment}: {error}") from None
    write_whole(manifest, json.dumps(hashes()))
    return told


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
