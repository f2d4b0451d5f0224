"""Read one folder of `submitted/`. Nothing in it is trusted, and no link is followed."""

import hashlib
import os
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path, PurePosixPath

from nbgrader.utils import parse_utc

from grader.course import naming
from grader.marking.files import NotAFile, read_regular
from grader.runner.limits import MAX_SOURCE_BYTES, MB
from grader.runner.wire import printable
from grader.tasks import Unit, units

MAX_NOTEBOOK_BYTES = 50 * MB
MAX_DEPTH = 3
MAX_CANDIDATES = 20
MAX_NOTE_BYTES = 4096
TIMESTAMP, SECRET = "timestamp.txt", "submission_secret.txt"  # written by nbgrader's exchange
COLLECT_NOTES = "collect_notes.txt"  # written by `gplab collect`: a line per thing to look at


@dataclass
class Handin:
    student: str
    code: bytes | None = None
    no_code: str = ""  # why there is none, in words for the student
    undecided: str = ""  # why it cannot be graded until a person chooses
    notebook: Path | None = None
    has_rival_notebooks: bool = False
    timestamp: datetime | None = None
    exchange_files: dict[str, bytes] = field(default_factory=dict)
    attention: list[str] = field(default_factory=list)
    digest: str = ""  # of everything that was read


def read_handin(student: str, folder: Path, unit: Unit) -> Handin:
    handin = Handin(student)
    notebook = b""
    try:
        if folder.is_symlink():
            handin.no_code = "The submission is a link to another folder, so it was not read."
        else:
            files = _files(folder)
            _take_code(handin, folder, files, unit)
            notebook = _take_notebook(handin, folder, files, unit)
            _take_side_files(handin, folder, files)
    except OSError as error:
        handin.undecided = f"{error.filename} cannot be read: {error.strerror}."
    handin.attention = [printable(line) for line in handin.attention]
    seen = (handin.code, handin.no_code, handin.undecided, handin.exchange_files, handin.attention)
    digest = hashlib.sha256(notebook)
    digest.update(repr(seen).encode())
    handin.digest = digest.hexdigest()
    return handin


def _files(folder: Path, under: PurePosixPath = PurePosixPath()) -> list[PurePosixPath]:  # noqa: B008
    found = []
    with os.scandir(folder / under) as entries:
        for entry in entries:
            path = under / entry.name
            if not entry.is_dir(follow_symlinks=False):
                found.append(path)
            elif len(path.parts) < MAX_DEPTH and not naming.is_litter(path):
                found += _files(folder, path)
    return found


def _distinct(
    folder: Path, paths: list[PurePosixPath], limit: int
) -> dict[PurePosixPath, bytes | NotAFile]:
    """The files' contents, in order, less exact copies."""
    contents: dict[PurePosixPath, bytes | NotAFile] = {}
    for path in paths:
        try:
            if (data := read_regular(folder / path, limit)) not in contents.values():
                contents[path] = data
        except NotAFile as problem:
            contents[path] = problem
    return contents


def _choices(files: list[PurePosixPath], wanted: str, others: set[str]) -> list[PurePosixPath]:
    """Candidates, with the rightly named one first. Other units' files are not candidates."""
    paths = naming.candidates(
        (path for path in files if path.name not in others - {wanted}), wanted
    )
    return sorted(paths, key=lambda path: str(path) != wanted)[:MAX_CANDIDATES]


def _take_code(handin: Handin, folder: Path, files: list[PurePosixPath], unit: Unit) -> None:
    paths = _choices(files, unit.filename, {other.filename for other in units().values()})
    copies = _distinct(folder, paths, MAX_SOURCE_BYTES)
    if not copies:
        handin.no_code = f"No {unit.filename} was handed in."
        return
    (path, data), *rivals = copies.items()
    names = ", ".join(str(rival) for rival, _ in rivals)
    if rivals and str(path) != unit.filename:
        handin.undecided = (
            f"Rival copies: {path}, {names}. Name the one to grade {unit.filename}, in {folder}."
        )
    elif isinstance(data, NotAFile):
        handin.no_code = str(data)
    else:
        handin.code = data
        if rivals:
            handin.attention.append(f"Graded {path}, but there is also {names}.")


def _take_notebook(handin: Handin, folder: Path, files: list[PurePosixPath], unit: Unit) -> bytes:
    paths = _choices(files, unit.notebook, {other.notebook for other in units().values()})
    copies = _distinct(folder, paths, MAX_NOTEBOOK_BYTES)
    if not copies:
        return b""
    (path, data), *rivals = copies.items()
    if isinstance(data, NotAFile):
        handin.attention.append(str(data))
        return b""
    if rivals:
        names = ", ".join(str(rival) for rival, _ in rivals)
        handin.attention.append(f"Written answers are from {path}, but there is also {names}.")
    handin.notebook, handin.has_rival_notebooks = folder / path, bool(rivals)
    return data


def _take_side_files(handin: Handin, folder: Path, files: list[PurePosixPath]) -> None:
    found = {}
    for name in (TIMESTAMP, SECRET, COLLECT_NOTES):
        try:
            if PurePosixPath(name) in files:
                found[name] = read_regular(folder / name, MAX_NOTE_BYTES)
        except NotAFile as problem:
            handin.attention.append(str(problem))
    handin.attention += found.pop(COLLECT_NOTES, b"").decode(errors="replace").splitlines()
    handin.exchange_files = found
    if stamp := found.get(TIMESTAMP, b"").strip():
        try:
            handin.timestamp = parse_utc(stamp.decode("utf-8-sig"))
        except (ValueError, OverflowError):
            del found[TIMESTAMP]
            handin.attention.append(f"{TIMESTAMP} holds no time, so lateness is not known.")
