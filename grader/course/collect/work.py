"""Pick one unit's work out of what one student sent, and name it for `submitted/`."""

import hashlib
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.course import naming
from grader.course.collect.download import File, Unreadable, members, within
from grader.runner.limits import MB
from grader.tasks import Unit, units

MAX_STUDENT_BYTES = 200 * MB  # all of a student's zips together, unpacked
MAX_ZIP_DEPTH = 2
MAX_RIVALS = 20

Contents = dict[PurePosixPath, bytes]


@dataclass
class Work:
    files: dict[str, bytes] = field(default_factory=dict)  # by the name to store them under
    rivals: list[str] = field(default_factory=list)  # as the student named them
    problems: list[str] = field(default_factory=list)
    unused: dict[PurePosixPath, File] = field(default_factory=dict)  # and the upload that has each

    @property
    def has_code(self) -> bool:
        return any(name.endswith(".py") for name in self.files)

    @property
    def digest(self) -> str:
        hashes = sorted(hashlib.sha256(data).digest() for data in self.files.values())
        return hashlib.sha256(b"".join(hashes)).hexdigest()[:16]


def pick(uploads: list[File], unit: Unit) -> Work:
    work = Work()
    read: Contents = {}
    for upload, path, data in _unpacked(uploads, unit, work.problems):
        while path in work.unused:  # two uploads may have one name
            path = path.with_stem(f"{path.stem}+")
        work.unused[path] = upload
        if data is not None:
            read[path] = data
    for kind in ("filename", "notebook"):
        copies: dict[bytes, PurePosixPath] = {}
        for path in _candidates(read, unit, kind):
            copies.setdefault(read[path], path)
            del work.unused[path]
        if len(copies) > MAX_RIVALS:
            problem = f"There are {len(copies)} rival copies of {getattr(unit, kind)}."
            return Work(problems=[problem])
        if len(copies) == 1:
            work.files[getattr(unit, kind)] = next(iter(copies))
        else:
            work.rivals += map(str, copies.values())
            for data, path in copies.items():
                work.files[_rival_name(path, getattr(unit, kind), work.files)] = data
    if work.problems and not work.has_code:  # the code may be in what could not be read
        return Work(problems=work.problems)
    return work


def _unpacked(
    uploads: list[File], unit: Unit, problems: list[str]
) -> Iterator[tuple[File, PurePosixPath, bytes | None]]:
    """Each file, also inside zips, with its upload and, if it could be work, its contents."""
    room = MAX_STUDENT_BYTES
    pending = [(upload, upload, upload.path, 0) for upload in reversed(uploads)]
    while pending:
        upload, file, path, depth = pending.pop()
        data = None
        try:
            if naming.is_litter(PurePosixPath(*(part for part in path.parts if part != ".."))):
                continue
            if path.suffix.lower() == ".zip":
                if depth == MAX_ZIP_DEPTH:
                    raise Unreadable("is too deep inside other zips")
                inner = within(members(io.BytesIO(file.read())), room)
                room -= sum(member.size for member in inner)
                pending += [(upload, m, _inside(path, m.path), depth + 1) for m in reversed(inner)]
                continue
            if any(naming.is_typed_like(path, name) for name in (unit.filename, unit.notebook)):
                data = file.read()
        except Unreadable as problem:
            problems.append(f"{path} {problem}.")
        yield upload, path, data


def _inside(archive: PurePosixPath, member: PurePosixPath) -> PurePosixPath:
    return archive.joinpath(*(part for part in member.parts if part.strip("/.")))


class _Likeness(NamedTuple):
    """The evidence that a file belongs to a unit, strongest first."""

    is_named_and_filled: bool  # it may also hold copies of an earlier unit's functions
    tasks: int
    is_named: bool
    in_folder: bool


def _candidates(read: Contents, unit: Unit, kind: str) -> list[PurePosixPath]:
    """Files named like the unit's or defining its tasks. Failing those, any of the type."""
    ours = {}
    for path, data in read.items():
        if naming.is_typed_like(path, getattr(unit, kind)):
            found = {other.name: _likeness(path, data, other, kind) for other in units().values()}
            if found[unit.name] == max(found.values()):
                ours[path] = found[unit.name]
    # An nbgrader tree has other assignments' files beside the unit's folder.
    is_tree = any(path.parts[0] == unit.assignment for path in read)
    return [path for path, found in ours.items() if found.tasks or found.is_named] or [
        path for path, found in ours.items() if found.in_folder or not is_tree
    ]


def _likeness(path: PurePosixPath, data: bytes, unit: Unit, kind: str) -> _Likeness:
    defined = set(re.findall(rb"^def (\w+)", data, re.MULTILINE)) if kind == "filename" else set()
    tasks = sum(task.name.encode() in defined for task in unit.tasks)
    is_test = path.name.lower().startswith("test_")
    is_named = naming.is_named_like(path, getattr(unit, kind)) and not is_test
    in_folder = any(part.lower().removesuffix(".zip") == unit.assignment for part in path.parts)
    return _Likeness(is_named and tasks > 0, tasks, is_named, in_folder)


def _rival_name(path: PurePosixPath, wanted: str, taken: dict[str, bytes]) -> str:
    """Like `wanted`, so that grading sees a rival, but never `wanted`, which would win."""
    stem, suffix = wanted.rsplit(".", 1)
    own = naming.safe(re.sub(rf"\.{suffix}(\.txt)?$", "", path.name, flags=re.IGNORECASE))
    if stem not in own.lower():
        own = f"{stem} - {own}"
    used = {name.casefold() for name in (wanted, *taken)}
    marks = ("", " (as sent)", *(f" (as sent, {n})" for n in range(2, MAX_RIVALS + 1)))
    return next(n for mark in marks if (n := f"{own}{mark}.{suffix}").casefold() not in used)
