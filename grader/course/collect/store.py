"""Put work into `submitted/`, and whatever is not or no longer used into `saved/`."""

import contextlib
import hashlib
import itertools
import shutil
from collections.abc import Iterable
from pathlib import Path

from grader.course import naming
from grader.course.collect.download import File, Unreadable
from grader.course.course import Course
from grader.marking.files import holds, update
from grader.tasks import Unit


def saved(course: Course, unit: Unit, kind: str) -> Path:
    return course.saved / unit.assignment / kind


def install(course: Course, unit: Unit, student: str, files: dict[str, bytes]) -> Path | None:
    """Swap in the whole folder, so that attempts never mix. Returns where the earlier one is."""
    folder, staged, earlier = course.folder("submitted", student, unit), course.state / "new", None
    shutil.rmtree(staged, ignore_errors=True)
    staged.mkdir()
    for name, data in files.items():
        (staged / name).write_bytes(data)
    if folder.exists() or folder.is_symlink():
        slots = (saved(course, unit, "earlier") / student / str(n) for n in itertools.count(1))
        earlier = next(slot for slot in slots if not slot.exists())
        earlier.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(folder, earlier)
    folder.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(staged, folder)
    return earlier


def keep(folder: Path, files: Iterable[File]) -> None:
    """What cannot be read stays only in the download."""
    for file in files:
        with contextlib.suppress(Unreadable):
            data = file.read()
            copy = folder / naming.safe("_".join(file.path.parts)[-naming.MAX_NAME_BYTES :])
            if copy.exists() and not holds(copy, data):
                copy = copy.with_name(f"{hashlib.sha256(data).hexdigest()[:8]}_{copy.name}")
            update(copy, data)
