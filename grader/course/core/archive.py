"""List and read the files of a zip or a folder. Nothing is unpacked, and no link is followed."""

import contextlib
import os
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from grader.errors import UserError
from grader.runner.limits import MB
from grader.scoring.files import NotAFile, read_regular

MAX_FILE_BYTES, MAX_DOWNLOAD_BYTES, MAX_FILES = 50 * MB, 2048 * MB, 200_000
LITTER = {
    *("__macosx", ".ds_store", "thumbs.db", "desktop.ini"),
    *(".git", ".venv", "site-packages", "__pycache__", ".ipynb_checkpoints"),
}
# What zipfile raises for a damaged archive.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)


class UnreadableFile(Exception):
    """The message completes a sentence that begins with the file's name."""


@dataclass(frozen=True, eq=False)
class File:
    path: PurePosixPath
    size: int
    _read: Callable[[], bytes]

    def read(self) -> bytes:
        if self.size > MAX_FILE_BYTES:
            raise UnreadableFile(f"is over {MAX_FILE_BYTES // MB} MB")
        return self._read()


@contextlib.contextmanager
def opened(archive: Path) -> Iterator[list[File]]:
    with contextlib.ExitStack() as stack:
        try:
            found = walk(archive) if archive.is_dir() else members(stack.push(archive.open("rb")))
            files = within(found, MAX_DOWNLOAD_BYTES)
        except UnreadableFile as problem:
            raise UserError(
                f"{archive} {problem}, so nothing was collected. Download it again, or unpack it "
                "and collect a folder of the students' work."
            ) from None
        yield files


def within(found: Iterator[File], max_bytes: int) -> list[File]:
    """Sizes are the declared ones, so a bomb is refused without reading it."""
    files, total = [], 0
    for file in found:
        files.append(file)
        total += file.size
        if total > max_bytes:
            raise UnreadableFile(f"holds over {max_bytes // MB} MB")
        if len(files) > MAX_FILES:
            raise UnreadableFile(f"holds over {MAX_FILES:,} files")
    return sorted(files, key=lambda file: file.path)


def members(stream: IO[bytes]) -> Iterator[File]:
    try:
        packed = zipfile.ZipFile(stream)
    except DAMAGE:
        raise UnreadableFile("is not a zip, or is damaged") from None
    for info in packed.infolist():
        name = info.filename
        if not info.flag_bits & 0x800:  # macOS writes UTF-8 names without setting this flag
            with contextlib.suppress(UnicodeError):
                name = name.encode("cp437").decode()
        path = _path(name.replace("\\", "/"))
        if path.name and not name.endswith(("/", "\\")) and not any(map(_is_litter, path.parts)):
            yield File(path, info.file_size, partial(_read_member, packed, info))


def _read_member(packed: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    if stat.S_ISLNK(info.external_attr >> 16):
        raise UnreadableFile("is a link")
    if info.flag_bits & 1:
        raise UnreadableFile("is encrypted")
    # zipfile can stop only these two at the declared size.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnreadableFile("is compressed by an unusual method")
    try:
        with packed.open(info) as stream:
            return stream.read(info.file_size + 1)
    except DAMAGE:
        raise UnreadableFile("is damaged") from None


def walk(root: Path, under: Path = Path()) -> Iterator[File]:
    with os.scandir(root / under) as entries:
        for entry in (entry for entry in entries if not _is_litter(entry.name)):
            path = under / entry.name
            if entry.is_dir(follow_symlinks=False) and os.access(entry, os.R_OK | os.X_OK):
                yield from walk(root, path)
            else:
                size = entry.stat(follow_symlinks=False).st_size
                name = path.as_posix().replace("\\", "/")  # as unzip leaves a Windows zip's names
                yield File(_path(name), size, partial(_read_file, root / path))


def _read_file(path: Path) -> bytes:
    try:
        return read_regular(path, MAX_FILE_BYTES)
    except NotAFile:
        raise UnreadableFile("is a link or special file") from None
    except OSError as error:
        raise UnreadableFile(f"cannot be read ({error.strerror})") from None


def _path(name: str) -> PurePosixPath:
    text = "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in name)
    return PurePosixPath(unicodedata.normalize("NFC", text))


def _is_litter(name: str) -> bool:
    return name.lower() in LITTER or name.startswith("._")
