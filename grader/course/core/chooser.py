"""Find a unit's work among the files that one student sent. Every route chooses by these rules."""

import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from grader.course.core.archive import File, UnreadableFile, members, within
from grader.runner.limits import MB
from grader.scoring.files import digest
from grader.tasks import Unit

MAX_STUDENT_BYTES = 200 * MB  # all of a student's zips together, unpacked
MAX_ZIP_DEPTH = 2
TIMESTAMP, SECRET = "timestamp.txt", "submission_secret.txt"  # written by nbgrader's exchange
COLLECT_NOTES = "collect_notes.txt"  # written by `gplab collect`: a line per thing to review
AS_SENT = " (as sent"  # in the names that `gplab collect` gives to several versions of a file
# The folders and files of tools, of earlier feedback and of the handout itself.
NOT_WORK = re.compile(
    r"(^|/)(\.[^/.]|(venv|feedback|grader|tests|notebooks/figures)/|(run|conftest)\.py$"
    rf"|({TIMESTAMP}|{SECRET}|{COLLECT_NOTES})$)",
    re.IGNORECASE,
)
CODE = re.compile(r"\.py(\.txt)?$", re.IGNORECASE)  # editors and browsers add an ending
NOTEBOOK = re.compile(r"\.ipynb(\.txt|\.json)?$", re.IGNORECASE)

Contents = dict[PurePosixPath, bytes]


@dataclass
class SubmittedFiles:
    code: Contents = field(default_factory=dict)  # with more than one, a person has to choose
    notebooks: Contents = field(default_factory=dict)
    others: Contents = field(default_factory=dict)  # whatever else could hold an answer
    problems: list[str] = field(default_factory=list)  # about files that could not be read
    unused: dict[PurePosixPath, File] = field(default_factory=dict)  # and the upload that has each

    @property
    def attempt(self) -> str:
        """The same for the same code and notebooks, whatever their names."""
        work = (*self.code.values(), *self.notebooks.values())
        return digest(b"".join(sorted(bytes.fromhex(digest(data)) for data in work)))[:16]


def choose(
    uploads: list[File], unit: Unit, all_units: Collection[Unit], handed_out: Collection[str]
) -> SubmittedFiles:
    chosen, read = SubmittedFiles(), Contents()
    for upload, path, data in _unpacked(uploads, chosen.problems):
        while path in chosen.unused:  # two uploads may have one name
            path = path.with_stem(f"{path.stem}+")
        chosen.unused[path] = upload
        if data is not None:
            read[path] = data
    # An nbgrader tree has other assignments' folders beside the unit's.
    is_tree = any(file.path.parts == (unit.assignment, TIMESTAMP) for file in uploads)
    ours = {
        path: data
        for path, data in read.items()
        if not (is_tree and path.parts[0] not in (unit.assignment, path.name))
        and not _is_another_units(path, data, unit, all_units)
    }
    scripts = [path for path in ours if CODE.search(path.name)]
    code = [path for path in scripts if any(_likeness(path, ours[path], unit))] or scripts
    notebooks = [path for path in ours if NOTEBOOK.search(path.name)]
    chosen.code = _versions(ours, code, unit.filename)
    chosen.notebooks = _versions(ours, notebooks, unit.notebook)
    if any(str(path) == unit.filename for path in code):  # the instructor has named one
        chosen.code = {p: data for p, data in chosen.code.items() if AS_SENT not in p.name}
    for path, data in ours.items():
        if path in code or path in notebooks or digest(data.replace(b"\r\n", b"\n")) in handed_out:
            del chosen.unused[path]
        elif data.strip() and not _is_test(path) and digest(data) not in handed_out:
            chosen.others[path] = data
    return chosen


def _unpacked(
    uploads: list[File], problems: list[str]
) -> Iterator[tuple[File, PurePosixPath, bytes | None]]:
    """Each file, also inside zips, with its upload and, if it can be read, its contents."""
    room = MAX_STUDENT_BYTES
    pending = [(upload, upload, upload.path, 0) for upload in reversed(uploads)]
    while pending:
        upload, file, path, depth = pending.pop()
        try:
            if NOT_WORK.search(str(path)):
                continue
            if path.suffix.lower() != ".zip":
                yield upload, path, file.read()
                continue
            if depth == MAX_ZIP_DEPTH:
                raise UnreadableFile("is too deep inside other zips")
            inner = within(members(io.BytesIO(file.read())), room)
            room -= sum(member.size for member in inner)
            pending += [(upload, m, _inside(path, m.path), depth + 1) for m in reversed(inner)]
        except UnreadableFile as problem:
            problems.append(f"{path} {problem}, so it was not read.")
            yield upload, path, None


def _inside(archive: PurePosixPath, member: PurePosixPath) -> PurePosixPath:
    return archive.joinpath(*(part for part in member.parts if part.strip("/.")))


def _versions(read: Contents, paths: list[PurePosixPath], wanted: str) -> Contents:
    """The different contents, the rightly named one first. An empty file counts only alone."""
    found: dict[bytes, PurePosixPath] = {}
    for path in sorted(paths, key=lambda path: (not read[path].strip(), str(path) != wanted)):
        if read[path].strip() or not found:
            found.setdefault(read[path], path)
    return {path: data for data, path in found.items()}


def _is_test(path: PurePosixPath) -> bool:
    return path.name.lower().startswith("test_") and bool(CODE.search(path.name))


def _likeness(path: PurePosixPath, data: bytes, unit: Unit) -> tuple[bool, int, bool]:
    """The evidence that a Python file is a unit's, strongest first."""
    defined = set(re.findall(rb"^(?:\xef\xbb\xbf)?def (\w+)", data, re.MULTILINE))
    tasks = sum(task.name.encode() in defined for task in unit.tasks)
    is_named = unit.filename.removesuffix(".py") in path.name.lower() and not _is_test(path)
    return is_named and tasks > 0, tasks, is_named


def _is_another_units(
    path: PurePosixPath, data: bytes, unit: Unit, all_units: Collection[Unit]
) -> bool:
    if NOTEBOOK.search(path.name):
        lessons = re.findall(rb'Lesson\(\\"([\w-]+)\\"\)', data)
        return bool(lessons) and unit.name.encode() not in lessons
    if not CODE.search(path.name) or (likeness := _likeness(path, data, unit))[0]:
        return False
    return any(_likeness(path, data, other) > likeness for other in all_units)
