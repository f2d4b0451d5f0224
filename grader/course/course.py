"""An nbgrader course, opened as nbgrader itself would open it."""

import contextlib
import glob
import hashlib
import os
import re
import sys
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from unittest import mock

from filelock import FileLock, Timeout
from nbgrader.api import Gradebook, InvalidEntry
from nbgrader.apps.baseapp import NbGrader
from nbgrader.coursedir import CourseDirectory
from sqlalchemy.engine import make_url
from sqlalchemy.exc import DatabaseError

from grader.errors import UserError
from grader.marking import settings
from grader.marking.files import write_whole
from grader.marking.scheme import Scheme
from grader.tasks import Unit, find_unit, units

CONFIG = "nbgrader_config.py"


class Course:
    def __init__(self, directory: CourseDirectory) -> None:
        self.directory = directory
        self.root = Path(directory.root)
        self.state = self.root / settings.STATE_FOLDER
        self.saved = self.root / "saved"

    @classmethod
    def open(cls, root: Path) -> "Course":
        settings.load(root)  # says so if this is no course
        root = root.resolve()
        with contextlib.chdir(root):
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
        return cls(directory)

    @cached_property
    def settings(self) -> settings.Settings:
        return settings.load(self.root)

    def scheme(self, unit: Unit) -> Scheme:
        return settings.course_scheme(self.root, unit, self.settings)

    def is_released(self, unit: Unit) -> bool:
        return (self.folder("source", ".", unit) / "grader" / "cli.py").exists()

    def units(self, name: str | None = None) -> list[Unit]:
        """The named unit, or all that the settings list. Each must have been released."""
        chosen = [find_unit(name)] if name else [units()[name] for name in self.settings.units]
        for unit in chosen:
            if not self.is_released(unit):
                raise UserError(
                    f"Unit {unit.name} is not released. Run: "
                    f"gplab release {self.root} --unit {unit.name}"
                )
        return chosen

    def one_unit(self, name: str | None) -> Unit:
        first, *others = self.units(name) or [find_unit()]
        if others:
            raise UserError("This course has several units. Say which one with --unit.")
        return first

    def folder(self, step: str, student: str, unit: Unit) -> Path:
        """`step` is source or release (with student "."), submitted, autograded or feedback."""
        name = getattr(self.directory, f"{step}_directory")
        return Path(os.path.normpath(self.directory.format_path(name, student, unit.assignment)))

    def refuse_own(self, output: Path) -> None:
        """A report or a table written into nbgrader's folders could reach students."""
        steps = ("source", "release", "submitted", "autograded", "feedback")
        folders = (self.root / getattr(self.directory, f"{step}_directory") for step in steps)
        if any(output.resolve().is_relative_to(own.resolve()) for own in (self.state, *folders)):
            raise UserError(f"{output} is among the course's own files. Name another file.")

    def save_copy(self, kind: str, name: str, data: bytes) -> Path:
        """Keep what is about to be overwritten. Each version gets a folder of its own."""
        copy = self.saved / kind / hashlib.sha256(data).hexdigest()[:8] / name
        write_whole(copy, data)
        return copy

    def submitters(self, unit: Unit) -> list[str]:
        """The students who have a folder in submitted/, less those whom nbgrader excludes."""
        before, _, after = str(self.folder("submitted", "\0", unit)).partition("\0")
        pattern = re.compile(f"{re.escape(before)}(.*){re.escape(after)}", re.DOTALL)
        folders = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")
        found = {m[1] for f in folders if os.path.isdir(f) and (m := pattern.fullmatch(f))}
        return sorted(found - set(self.directory.student_id_exclude.split(",")))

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
    def gradebook(self) -> Iterator[Gradebook]:
        """Locks the course too. What has not been committed when this ends is rolled back."""
        url = make_url(self.directory.db_url)
        if url.get_backend_name() == "sqlite" and url.database:
            url = url.set(database=str(self.root / url.database))  # nbgrader works in the root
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
                f"The gradebook cannot be used: {getattr(error, 'orig', error)}. What it held is "
                "safe. Put that right and run the command again; it will finish the job."
            ) from None
