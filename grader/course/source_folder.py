"""A unit's folder in `source/`. nbgrader copies all of it into the handout."""

import hashlib
import json
from pathlib import Path

from grader.course import handout, lesson_source
from grader.course.course import Course
from grader.course.ledger import Ledger
from grader.errors import UserError
from grader.marking.files import write_whole
from grader.paths import HIDDEN_TESTS, SOLUTIONS
from grader.runner import source
from grader.tasks import Unit

MARKS_HEADING = b"\n## Marks"  # from here on, the README states the settings


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def contents(folder: Path) -> dict[str, bytes]:
    """A folder's files by their path in it, less what tools leave behind."""
    found = {path.relative_to(folder): path for path in folder.rglob("*") if path.is_file()}
    return {
        name.as_posix(): path.read_bytes()
        for name, path in found.items()
        if not any(part.startswith(".") or part == "__pycache__" for part in name.parts)
    }


def update_source(course: Course, unit: Unit) -> list[str]:
    """Write our files, keeping the instructor's rewording. Returns what to tell the user."""
    folder = course.folder("source", ".", unit)
    manifest = course.state / f"{unit.name}-files.json"
    if folder.exists() and not manifest.exists() and not course.is_released(unit):
        raise UserError(f"{folder} exists and was not made by gplab. Move it away first.")
    # What we last wrote, by hash. A file that differs from that has been edited.
    written: dict[str, str] = json.loads(manifest.read_bytes()) if manifest.exists() else {}
    present = contents(folder)
    wording = handout.editable(unit, course.settings)
    wording[unit.notebook] = _fitted(course, unit, unit.lesson, keep_answers=False)
    files = handout.machinery(unit, course.settings) | wording
    hashes = {name: digest(data) for name, data in files.items()}
    edited = [
        name
        for name in wording
        if name in present and digest(present[name]) not in (written.get(name), hashes[name])
    ]
    added = sorted(present.keys() - files.keys() - written.keys())
    _refuse_answers(unit, folder, {name: present[name] for name in (*edited, *added)})
    for name in edited:
        if name == unit.notebook:
            files[name] = _fitted(course, unit, folder / name, keep_answers=True)
        elif name == "README.md" and MARKS_HEADING in present[name]:
            ours = files[name][files[name].index(MARKS_HEADING) :]
            files[name] = present[name].partition(MARKS_HEADING)[0] + ours
        else:
            files[name] = present[name]

    with course.gradebook() as gradebook:
        Ledger(course, gradebook, unit).adopt(json.loads(files[unit.notebook]))
    write_whole(manifest, json.dumps(written))  # marks the folder as ours, should we be killed
    for name in written.keys() - files.keys():
        (folder / name).unlink(missing_ok=True)
    for name, data in files.items():
        write_whole(folder / name, data)
    write_whole(manifest, json.dumps(hashes, indent=1))
    return [
        *(f"  Kept your edits to {folder / name}" for name in edited),
        *(f"  Also handing out your file {folder / name}" for name in added),
    ]


def _fitted(course: Course, unit: Unit, file: Path, keep_answers: bool) -> bytes:
    lesson = lesson_source.read_notebook(file.read_bytes(), file)
    fitted = lesson_source.fit(lesson, unit, course.settings, keep_answers)
    return json.dumps(fitted, indent=1, ensure_ascii=False).encode()


def _refuse_answers(unit: Unit, folder: Path, own: dict[str, bytes]) -> None:
    secret = {*contents(SOLUTIONS).values(), *contents(HIDDEN_TESTS).values()} if own else set()
    for name, data in own.items():
        if name == unit.notebook:
            continue  # nbgrader clears its answers
        if (
            data in secret
            or b"BEGIN SOLUTION" in data
            or (name == unit.filename and _solves(unit, data))
        ):
            problem = "holds answers, and all of that folder goes to students"
        elif name.endswith(".ipynb") and "/" not in name:
            problem = "would never be graded, as a unit has one notebook"
        else:
            continue
        raise UserError(f"{folder / name} {problem}. Move it away, and release again.")


def _solves(unit: Unit, data: bytes) -> bool:
    """Starter code is fine, so long as each function still ends by saying it is unwritten."""
    names = [task.name for task in unit.tasks]
    try:
        program = source.parse(data, names)
    except source.Unreadable as problem:
        raise UserError(f"{unit.filename} in source/: {problem}") from None
    functions = filter(None, map(program.definition, names))
    return any(
        "NotImplementedError" not in program.line_text(node.end_lineno or 0) for node in functions
    )
