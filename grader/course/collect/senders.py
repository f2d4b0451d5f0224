"""Tell from its name whose each file of a download is."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import PurePosixPath

from grader.course import naming
from grader.course.collect.download import File
from grader.course.roster import CANVAS, FOLDER, MOODLE
from grader.tasks import Unit, units

MOODLE_NAME = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
# With anonymous marking there is no name. A text or link entry has no attachment.
CANVAS_NAME = re.compile(
    r"(?:(?P<name>.*?)_)??(?P<late>LATE_)?(?P<id>\d+|anon_[a-z0-9]{5})_"
    r"(?:(?P<attachment>\d+)_|(?=(?:text|link)\.html$))(?P<file>.+)",
    re.IGNORECASE,
)


@dataclass
class Sender:
    source: str
    key: str  # a Canvas user id, a Moodle participant id, or a folder's name
    name: str = ""
    feedback_path: str = ""
    is_late: bool = False
    files: list[File] = field(default_factory=list)  # with paths as the student gave them

    @property
    def label(self) -> str:
        return f"{self.name} ({self.key})" if self.name else self.key


Claim = tuple[Sender, PurePosixPath] | None  # whose a file is, and its path in their upload


def sort_out(
    files: list[File], unit: Unit, known: Collection[str]
) -> tuple[list[Sender], list[File]]:
    """The senders, and the files that are nobody's. `known` has the course's student ids."""
    inside = [file for file in files if not file.path.is_absolute() and ".." not in file.path.parts]
    paths = {file: file.path for file in inside}
    while not (read := _lms(paths.values())) and (wrapper := _wrapper(paths.values(), known)):
        paths = {
            file: path.relative_to(wrapper)
            for file, path in paths.items()
            if path.parts[0] == wrapper and len(path.parts) > 1
        }
    senders: dict[str, Sender] = {}
    unmatched = []
    for file in files:
        if claim := file in paths and (read or _plain)(paths[file], unit):
            sender = senders.setdefault(claim[0].key, claim[0])
            sender.feedback_path = sender.feedback_path or claim[0].feedback_path
            sender.is_late |= claim[0].is_late
            sender.files.append(replace(file, path=claim[1]))
        else:
            unmatched.append(file)
    return list(senders.values()), unmatched


def _lms(paths: Collection[PurePosixPath]) -> Callable[[PurePosixPath, Unit], Claim] | None:
    tops = {path.parts[0] for path in paths}
    if any(map(MOODLE_NAME.fullmatch, tops)):
        return _moodle
    # Canvas's pattern is loose enough to fit ada_2027_03_exercise.py, so ask more of it.
    found = [match for match in map(CANVAS_NAME.fullmatch, tops) if match]
    one_name_each = len({m["id"] for m in found}) == len({(m["id"], m["name"]) for m in found})
    others = {path.parts[0] for path in paths if _may_be_work(path)} - {m[0] for m in found}
    return _canvas if found and one_name_each and len(found) >= len(others) else None


def _moodle(path: PurePosixPath, unit: Unit) -> Claim:
    if not (found := MOODLE_NAME.fullmatch(path.parts[0])):
        return None
    # Moodle splits this at its underscores, and takes the second part as the participant.
    prefix = f"{naming.safe(found['name'].replace('_', ' '))}_{found['id']}"
    feedback = f"{prefix}_assignsubmission_file_{unit.assignment}-feedback.html"
    own = PurePosixPath(found["file"] or "", *path.parts[1:])
    return Sender(MOODLE, found["id"], found["name"].strip(), feedback), own


def _canvas(path: PurePosixPath, unit: Unit) -> Claim:
    if not (found := CANVAS_NAME.fullmatch(path.parts[0])):
        return None
    sender = Sender(CANVAS, found["id"], found["name"] or "", is_late=bool(found["late"]))
    if found["attachment"]:  # Canvas ignores a file that names none of the student's uploads
        prefix = naming.safe(sender.name) + "_" if sender.name else ""
        sender.feedback_path = f"{prefix}{found['id']}_{found['attachment']}_feedback.html"
    return sender, PurePosixPath(found["file"], *path.parts[1:])


def _plain(path: PurePosixPath, unit: Unit) -> Claim:
    if not (owner := _owner(path)):
        return None
    return Sender(FOLDER, owner), PurePosixPath(*path.parts[1:] or path.parts)


def _owner(path: PurePosixPath) -> str:
    """The student that a top folder or file is named after. exercise (1).py names nobody."""
    name = path.parts[0]
    if len(path.parts) == 1:
        name = re.sub(r"( ?\(\d+\)| - copy| copy)*(\.py|\.ipynb)?\.\w+$", "", name, flags=re.I)
    elif not _unit_words().fullmatch(name):
        # A handout's own folders, such as tests/, are not students.
        is_work = any(path.name == unit.filename for unit in units().values())
        return "" if name.startswith(".") or (name in naming.NOT_WORK and not is_work) else name
    return "" if name.startswith(".") else _unit_words().sub("", name).strip()


@cache
def _unit_words() -> re.Pattern[str]:
    names = {n for u in units().values() for n in (u.name, PurePosixPath(u.filename).stem)}
    word = rf"(?:gp-)?(?:{'|'.join(sorted(names))})(?:[-_ ]?\d\d?)?"
    return re.compile(rf"^{word}(?:[-_ .]+|$)|[-_ .]+{word}$", re.IGNORECASE)


def _may_be_work(path: PurePosixPath) -> bool:
    return path.suffix.lower() == ".zip" or any(
        naming.is_typed_like(path, kind) for kind in ("a.py", "a.ipynb")
    )


def _wrapper(paths: Collection[PurePosixPath], known: Collection[str]) -> str | None:
    """The one folder that holds all the work, unless it is a lone student's."""
    work = [path for path in paths if _may_be_work(path)] or list(paths)
    tops = {path.parts[0] for path in work}
    if len(tops) != 1 or any(len(path.parts) == 1 for path in work):
        return None
    top = tops.pop()
    owners = {_owner(path.relative_to(top)) for path in work}
    is_student = top in known or ("" in owners and len(owners) <= 2)
    return None if is_student and _owner(work[0]) else top
