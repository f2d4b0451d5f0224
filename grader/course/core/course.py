"""An nbgrader course, opened as nbgrader itself would open it."""

import contextlib
import fnmatch
import glob
import os
import sys
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar
from unittest import mock

from filelock import FileLock, Timeout
from nbgrader.api import Gradebook, InvalidEntry
from nbgrader.apps.baseapp import NbGrader
from nbgrader.coursedir import CourseDirectory
from pydantic import TypeAdapter, ValidationError
from sqlalchemy.engine import make_url
from sqlalchemy.exc import DatabaseError
from traitlets.config import Config

from grader.errors import UserError
from grader.scoring import settings
from grader.scoring.files import digest, write_whole
from grader.scoring.grading import GradingSettings
from grader.scoring.homework import course_grading, course_units
from grader.tasks import Unit, known

CONFIG = "nbgrader_config.py"
T = TypeVar("T")


@contextlib.contextmanager
def inside(root: Path) -> Iterator[None]:
    """As when nbgrader runs in the course: its configuration may name files and modules there."""
    with contextlib.chdir(root), mock.patch.object(sys, "path", [*sys.path, str(root)]):
        yield


def _wildcards(template: str) -> set[str]:
    """What stands in place of the template's null character, in each folder that fits it."""
    before, _, after = template.partition("\0")
    folders = filter(os.path.isdir, glob.glob(f"{glob.escape(before)}*{glob.escape(after)}"))
    return {folder.removeprefix(before).removesuffix(after) for folder in folders}


class Course:
    def __init__(self, directory: CourseDirectory, config: Config) -> None:
        self.directory, self.config = directory, config
        self.root = Path(directory.root)
        self.state = self.root / settings.STATE_FOLDER
        self.saved = self.root / "saved"

    @classmethod
    def open(cls, root: Path) -> "Course":
        settings.load(root)  # says so if this is no course
        root = root.resolve()
        with inside(root):
            app = NbGrader(log_level="ERROR", raise_config_file_errors=True)
            try:
                app.load_config_file()
            except Exception as error:
                raise UserError(f"{root / CONFIG} does not load: {error!r}") from None
            directory = CourseDirectory(config=app.config)
            if Path(directory.root).resolve() != root:
                raise UserError(
                    f"nbgrader is configured with CourseDirectory.root = {directory.root}, "
                    f"which is not {root}. Use that folder, or change the setting."
                )
        return cls(directory, app.config)

    @cached_property
    def settings(self) -> settings.Settings:
        return settings.load(self.root)

    @cached_property
    def known_units(self) -> dict[str, Unit]:
        """With this course's points and rules."""
        return course_units(self.root, self.settings)

    def unit(self, name: str) -> Unit:
        return self.known_units[
            known("unit or homework", name.removeprefix("gp-"), self.known_units)
        ]

    def grading(self, unit: Unit) -> GradingSettings:
        return course_grading(self.root, unit)

    def released(self, pattern: str) -> list[str]:
        """The names of the released units whose assignments fit the pattern."""
        source = self.directory.format_path(self.directory.source_directory, ".", "gp-\0")
        found = _wildcards(os.path.join(os.path.normpath(source), "grader"))
        return sorted(name for name in found if fnmatch.fnmatch(f"gp-{name}", pattern))

    def units(self, name: str | None = None) -> list[Unit]:
        """The named unit, or all that the settings list. Each must have been released."""
        chosen = [self.unit(each) for each in ([name] if name else self.settings.units)]
        for unit in chosen:
            if not self.released(unit.assignment):
                raise UserError(
                    f"Unit {unit.name} is not released. Run: "
                    f"gplab release {self.root} --unit {unit.name}"
                )
        return chosen

    def one_unit(self, name: str | None) -> Unit:
        chosen = self.units(name)
        if len(chosen) != 1:
            raise UserError(f"This course has {len(chosen)} units. Say which one with --unit.")
        return chosen[0]

    def folder(self, step: str, student: str, unit: Unit) -> Path:
        """`step` is source or release (with student "."), submitted, autograded or feedback."""
        name = getattr(self.directory, f"{step}_directory")
        return Path(os.path.normpath(self.directory.format_path(name, student, unit.assignment)))

    def students_in(self, step: str, unit: Unit) -> list[str]:
        """The students who have a folder for this step, less those whom nbgrader excludes."""
        found = _wildcards(str(self.folder(step, "\0", unit)))
        if sys.getfilesystemencoding() != "utf-8" and not "".join(found).isascii():
            raise UserError("Some students' names need UTF-8. Set PYTHONUTF8=1, and start again.")
        return sorted(found - set(self.directory.student_id_exclude.split(",")))

    def refuse_own(self, output: Path) -> None:
        """A report or a table written into nbgrader's folders could reach students."""
        steps = ("source", "release", "submitted", "autograded", "feedback")
        folders = (self.root / getattr(self.directory, f"{step}_directory") for step in steps)
        if any(output.resolve().is_relative_to(own.resolve()) for own in (self.state, *folders)):
            raise UserError(f"{output} is among the course's own files. Name another file.")

    def save_copy(self, kind: str, name: str, data: bytes) -> Path:
        """Keep what is about to be overwritten. Each version gets a folder of its own."""
        copy = self.saved / kind / digest(data)[:8] / name
        write_whole(copy, data)
        return copy

    def recall(self, unit: Unit, topic: str, kind: type[T]) -> T:
        """What `remember` stored in .gplab/, or else an empty `kind`."""
        file = self.state / f"{unit.name}-{topic}.json"
        try:
            return TypeAdapter(kind).validate_json(file.read_bytes()) if file.exists() else kind()
        except ValidationError:
            raise UserError(
                f"{file} is damaged. Restore it from a backup. If you have none, delete it, and "
                "run gplab release and gplab collect again. No mark is kept in that file."
            ) from None

    def remember(self, unit: Unit, topic: str, value: Any) -> None:
        data = TypeAdapter(Any).dump_json(value, indent=1)
        write_whole(self.state / f"{unit.name}-{topic}.json", data)

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """One gplab command at a time. The system frees the lock if its holder is killed."""
        self.state.mkdir(exist_ok=True)
        lock = FileLock(self.state / "lock", is_singleton=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            print("Waiting for another gplab command on this course to finish.", file=sys.stderr)
            lock.acquire()
        # In a course that several instructors share, each must be able to replace our files.
        umask = os.umask(0o007) if self.directory.groupshared else None
        try:
            yield
        finally:
            if umask is not None:
                os.umask(umask)
            lock.release()

    @contextlib.contextmanager
    def gradebook(self, create: bool = False) -> Iterator[Gradebook]:
        """Locks the course too. What has not been committed when this ends is rolled back."""
        url = make_url(self.directory.db_url)
        if url.get_backend_name() == "sqlite" and url.database:
            file = self.root / url.database  # nbgrader works in the root
            if not create and not file.exists():
                raise lost_gradebook(f"{file} is missing")
            url = url.set(database=str(file))
        # To make a new gradebook, nbgrader runs `alembic`, which is beside our Python.
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
        try:
            with self.locked():
                with mock.patch.dict(os.environ, PATH=path):
                    gradebook = Gradebook(url, self.directory.course_id)
                with gradebook:
                    yield gradebook
        except (DatabaseError, InvalidEntry) as error:
            raise UserError(
                f"The gradebook cannot be used: {getattr(error, 'orig', error)}. gplab has not "
                "damaged it. Put that right and run the command again; it will finish the job."
            ) from None


def lost_gradebook(symptom: str) -> UserError:
    return UserError(
        f"{symptom}, so any manual marks and comments are gone. Restore the gradebook from a "
        "backup. To start again without them, run gplab grade with --force."
    )
