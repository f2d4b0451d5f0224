"""One folder of `submitted/`. Nothing in it is trusted, and no link is followed."""

import contextlib
from collections.abc import Collection
from datetime import datetime
from functools import cached_property
from pathlib import Path

from grader.course.core import archive, chooser
from grader.course.core.archive import File, UnreadableFile
from grader.course.core.chooser import COLLECT_NOTES, NOT_WORK, SECRET, TIMESTAMP, SubmittedFiles
from grader.course.core.course import Course
from grader.runner.wire import printable
from grader.scoring.files import digest
from grader.scoring.times import read_time
from grader.tasks import Unit

LATE_FLAG = "Canvas flags this as late."
MAX_NOTE_CHARACTERS = 4096


class Submission:
    def __init__(
        self, course: Course, unit: Unit, folder: Path, handed_out: Collection[str] = ()
    ) -> None:
        self.course, self.unit, self.folder, self._handed_out = course, unit, folder, handed_out
        self._listing: list[File] = []
        self._problems = []
        try:
            if folder.is_symlink():
                raise UnreadableFile("is a link to another folder")
            self._listing = archive.within(archive.walk(folder), archive.MAX_DOWNLOAD_BYTES)
        except (UnreadableFile, OSError) as problem:
            why = (
                f"cannot be opened ({problem.strerror})"
                if isinstance(problem, OSError)
                else problem
            )
            self._problems.append(f"The submitted folder {why}, so it was not read.")

    @cached_property
    def files(self) -> SubmittedFiles:
        all_units = self.course.known_units.values()
        files = chooser.choose(self._listing, self.unit, all_units, self._handed_out)
        notes = self.text(COLLECT_NOTES).splitlines()
        files.problems += [*self._problems, *(n for n in notes if not n.startswith(LATE_FLAG))]
        return files

    @cached_property
    def digest(self) -> str:
        """Of the folder as it is, and not of what was chosen: an upgrade must not change it."""
        seen: list[object] = [self._problems, self.timestamp]
        for file in self._listing:
            if str(file.path) in (TIMESTAMP, COLLECT_NOTES) or not NOT_WORK.search(str(file.path)):
                seen.append((str(file.path), file.size))
                with contextlib.suppress(UnreadableFile):
                    seen.append(digest(file.read()))
        return digest(seen)

    @property
    def undecided(self) -> str:
        """Why a person has to act before this can be graded. Usually nothing."""
        if len(self.files.code) < 2:
            return ""
        return (
            f"Several different files could be the answer: {', '.join(map(str, self.files.code))}. "
            f"Rename the one to grade to {self.unit.filename}, and move the others out of "
            f"{self.folder}."
        )

    @property
    def code(self) -> bytes | None:
        return next(iter(self.files.code.values()), None)

    @property
    def is_flagged_late(self) -> bool:
        return LATE_FLAG in self.text(COLLECT_NOTES)

    @property
    def secret(self) -> str:
        """By which nbgrader's exchange returns feedback."""
        return self.text(SECRET)

    @property
    def timestamp(self) -> datetime | None:
        return self._time[0]

    @property
    def time_problem(self) -> str:
        """Why it is not known whether this was late, where there is a sign that it may be."""
        if self.timestamp is None and not self._time[1] and self.is_flagged_late:
            return f"{LATE_FLAG} The flag has no time: give one with --times, or in {TIMESTAMP}."
        return self._time[1]

    @cached_property
    def _time(self) -> tuple[datetime | None, str]:
        text = self.text(TIMESTAMP).strip()
        try:
            return (read_time(text, self.course.settings.timezone) if text else None), ""
        except ValueError as problem:
            return None, f"{TIMESTAMP}: {text[:50]!r} {problem}."

    def text(self, name: str) -> str:
        """One of the small files that stand beside the work. A missing one is empty."""
        for file in (file for file in self._listing if str(file.path) == name):
            try:
                text = file.read().decode("utf-8-sig", "replace").replace("\r", "")
                return printable(text[:MAX_NOTE_CHARACTERS])
            except UnreadableFile as problem:
                return f"{name} {problem}"
        return ""
