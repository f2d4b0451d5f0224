"""Put one student's work into `submitted/`. Downloads and nbgrader's exchange both come here.

Nothing is deleted: an attempt that does not count moves to `saved/`.
"""

import contextlib
import itertools
import shutil
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from grader.course.core import naming
from grader.course.core.archive import File, UnreadableFile
from grader.course.core.chooser import COLLECT_NOTES, SECRET, TIMESTAMP
from grader.course.core.course import Course
from grader.course.core.lesson import handed_out
from grader.course.core.submission import LATE_FLAG, Submission
from grader.scoring.files import digest, holds, update
from grader.tasks import Unit
from grader.terminal import Digest

OTHER_FILES = "other files"  # beside the work, for the marker


class Store:
    def __init__(self, course: Course, unit: Unit) -> None:
        self.course, self.unit, self.saved = course, unit, course.saved / unit.assignment
        self.handed_out = handed_out(course, unit)
        self.counts: Counter[str] = Counter()
        self.told = Digest()

    def submission(self, folder: Path) -> Submission:
        return Submission(self.course, self.unit, folder, self.handed_out)

    def put(
        self, student: str, staged: Path, is_repeat: bool = False, any_age: bool = False
    ) -> bool:
        """Returns whether the attempt in `staged` is now the one that counts.

        `is_repeat` says that it was collected last time too, though the instructor may have
        renamed or mended a file since. With `any_age` it replaces even a later attempt.
        """
        folder = self.course.folder("submitted", student, self.unit)
        if not folder.exists() and not folder.is_symlink():
            self.counts["new"] += 1
        else:
            old, new = self.submission(folder), self.submission(staged)
            if is_repeat or old.files.attempt == new.files.attempt:
                self._merge(student, old, new)
                return True
            if old.timestamp and new.timestamp and new.timestamp < old.timestamp and not any_age:
                self.counts["older than the one collected"] += 1
                kept = self._set_aside(student, staged)
                self.told.add(
                    "The attempt already collected is later, and stays. This one is kept",
                    f"{student}: {kept}",
                )
                return False
            self.counts["replaced"] += 1
            if old.timestamp and not new.timestamp:
                self.told.add("The earlier attempt had a time, and the new one has none", student)
            kept = self._set_aside(student, folder)
            self.told.add("Replaced. The earlier attempt is kept", f"{student}: {kept}")
        folder.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(staged, folder)  # the whole folder, so that attempts never mix
        return True

    def _merge(self, student: str, old: Submission, new: Submission) -> None:
        """The same work again counts from when it first came, unless more has come with it."""
        added = {p: d for p, d in new.files.others.items() if d not in old.files.others.values()}
        for path, data in added.items():
            write_beside(old.folder / OTHER_FILES, path.name, data)
            self.told.add("The same work, with another file", f"{student}: {path.name}")
        self.counts["with more files" if added else "unchanged"] += 1
        was, now = old.timestamp, new.timestamp
        came_later = bool(was and now and now > was) or (
            new.is_flagged_late and not old.is_flagged_late
        )
        if came_later and not added:
            self.told.add(
                f"The same work came again later. Its first time stays, in {TIMESTAMP}", student
            )
            return
        if now and now != was:
            update(old.folder / TIMESTAMP, new.text(TIMESTAMP).encode())
            if was:
                self.told.add("The time has changed", f"{student}: from {was} to {now} UTC")
        if new.secret:
            update(old.folder / SECRET, new.secret.encode())
        notes = [*old.text(COLLECT_NOTES).splitlines(), *new.text(COLLECT_NOTES).splitlines()]
        notes = [note for note in notes if not note.startswith(LATE_FLAG)]
        if (new.is_flagged_late, set(notes)) != (old.is_flagged_late, set(old.files.problems)):
            write_notes(old.folder, new.is_flagged_late, notes)

    def _set_aside(self, student: str, folder: Path) -> Path:
        slots = (self.saved / "earlier" / student / str(n) for n in itertools.count(1))
        attempt = self.submission(folder).digest
        slot = next(s for s in slots if not s.exists() or self.submission(s).digest == attempt)
        if slot.exists() and not folder.is_relative_to(self.course.state):
            slot = next(s for s in slots if not s.exists())
        if not slot.exists():  # else the same download was turned down before
            slot.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(folder, slot)
        return slot

    def keep(self, place: str, files: Iterable[File]) -> None:
        """What cannot be read stays only in the download."""
        for file in files:
            with contextlib.suppress(UnreadableFile):
                write_beside(self.saved / place, "_".join(file.path.parts), file.read())

    def lines(self, source: str) -> list[str]:
        counts = ", ".join(f"{count} {what}" for what, count in sorted(self.counts.items()))
        return [
            f"Collected {self.unit.assignment}{source}: {counts or 'nothing new'}.",
            *self.told.lines(),
        ]


def staging(course: Course) -> Path:
    """An empty folder on the course's own disk, from which work can be moved in one step."""
    shutil.rmtree(folder := course.state / "new", ignore_errors=True)
    folder.mkdir()
    return folder


def write_notes(folder: Path, is_late: bool, problems: list[str]) -> None:
    notes = dict.fromkeys([LATE_FLAG] * is_late + problems)
    update(folder / COLLECT_NOTES, "".join(f"{note}\n" for note in notes).encode() or None)


def write_beside(folder: Path, name: str, data: bytes) -> None:
    """Under a safe name, and never over a different file."""
    copy = folder / naming.safe(name[-naming.MAX_NAME_BYTES // 4 * 3 :])
    if copy.exists() and not holds(copy, data):
        copy = copy.with_name(f"{digest(data)[:8]}_{copy.name}")
    update(copy, data)
