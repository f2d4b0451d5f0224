"""A unit's folder in `source/`: gplab's files, the instructor's rewording and their own files."""

import json
from dataclasses import dataclass
from pathlib import Path

from grader.course.core import lesson
from grader.course.core.course import Course
from grader.course.release import handout
from grader.course.release.leaks import may_go_out
from grader.errors import UserError
from grader.scoring.files import digest, update
from grader.tasks import Unit

MARKS_HEADING = b"\n## Marks"  # from here on, the README states the settings
Files = dict[str, bytes]  # by their path in the folder


def contents(folder: Path) -> Files:
    found = (path for path in folder.rglob("*") if path.is_file())
    names = {path: path.relative_to(folder) for path in found}
    return {n.as_posix(): p.read_bytes() for p, n in names.items() if "__pycache__" not in n.parts}


def replace_files(
    course: Course, unit: Unit, step: str, files: Files, removable: Files
) -> list[str]:
    """Write `files` and remove the rest of `removable`. What we did not write is saved first."""
    folder, told = course.folder(step, ".", unit), []
    written = course.recall(unit, {"source": "files", "release": "handout"}[step], dict[str, str])
    for name, data in removable.items():
        if data != files.get(name) and digest(data) != written.get(name):
            copy = course.save_copy(unit.assignment, name, data)
            told.append(f"  {folder / name} was not as gplab wrote it. It is saved as {copy}")
    for name in [*removable.keys() - files.keys(), *files]:
        update(folder / name, files.get(name))
    return told


@dataclass
class SourceFolder:
    course: Course
    unit: Unit

    def __post_init__(self) -> None:
        course, unit = self.course, self.unit
        self.path = course.folder("source", ".", unit)
        # What we last wrote, by digest. A file that differs from that has been edited.
        self.written = course.recall(unit, "files", dict[str, str])
        self.present = contents(self.path)
        if self.present and not self.written and not course.released(unit.assignment):
            raise UserError(f"{self.path} exists and was not made by gplab. Move it away first.")
        self.shipped = lesson.fit(lesson.first_lesson(unit), unit, course.settings)
        self.lesson = self.shipped
        if self._is_edited(unit.notebook):
            own = lesson.read_notebook(self.path / unit.notebook)
            self.lesson = lesson.fit(own, unit, course.settings, keep_answers=True)

    def _is_edited(self, name: str) -> bool:
        return name in self.present and digest(self.present[name]) != self.written.get(name)

    def plan(self) -> tuple[Files, Files, list[str]]:
        """gplab's own files, the instructor's that go out over or beside them, and the rest."""
        course, unit, present = self.course, self.unit, self.present
        ours = handout.editable(unit, course.settings) | {unit.notebook: _json(self.shipped)}
        theirs = {name: present[name] for name in ours if self._is_edited(name)}
        theirs[unit.notebook] = _json(self.lesson)
        if MARKS_HEADING in theirs.get("README.md", b""):
            marks = ours["README.md"][ours["README.md"].index(MARKS_HEADING) :]
            theirs["README.md"] = theirs["README.md"].partition(MARKS_HEADING)[0] + marks
        theirs = {name: data for name, data in theirs.items() if data != ours[name]}
        ours |= handout.machinery(unit)
        added = sorted(present.keys() - ours.keys() - self.written.keys())
        added = [name for name in added if "/." not in f"/{name}"]
        theirs |= {name: present[name] for name in added if may_go_out(course, unit, name)}
        return ours, theirs, [name for name in added if name not in theirs]

    def write(self, ours: Files, theirs: Files) -> list[str]:
        course, unit, names = self.course, self.unit, ours.keys() | self.written.keys()
        digests = {name: digest(data) for name, data in ours.items()}
        course.remember(unit, "files", digests | self.written)  # it is ours, should we be killed
        replaced = {n: data for n, data in self.present.items() if n in names and n not in theirs}
        told = replace_files(course, unit, "source", ours | theirs, replaced)
        course.remember(unit, "files", digests)
        return told


def _json(notebook: lesson.Notebook) -> bytes:
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode()
