"""Read files that students made, and write files that must never be half there."""

import hashlib
import os
import stat
from pathlib import Path


class NotAFile(Exception):
    """It is a link, a pipe or the like. The message is for the student."""


def digest(value: object) -> str:
    """Of some bytes, or of plain values such as strings, numbers and lists of them."""
    return hashlib.sha256(value if isinstance(value, bytes) else ascii(value).encode()).hexdigest()


def read_regular(path: Path, limit: int) -> bytes:
    """At most `limit` + 1 bytes. A link is never followed: it could point at the answers."""
    mode = path.lstat().st_mode
    if stat.S_ISDIR(mode):
        raise IsADirectoryError(0, "it is a folder", str(path))
    if not stat.S_ISREG(mode):
        raise NotAFile(f"{path.name} is a link or special file, so it was not read.")
    with path.open("rb") as stream:
        return stream.read(min(limit, path.lstat().st_size) + 1)


def write_whole(path: Path, content: str | bytes, private: bool = False) -> None:
    """Replace `path` in one step, so that a kill or a full disk leaves the old file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        if private:
            partial.touch(mode=0o600)
        partial.write_bytes(
            content.encode(errors="replace") if isinstance(content, str) else content
        )
        os.replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def holds(path: Path, data: bytes) -> bool:
    try:
        return read_regular(path, len(data)) == data
    except (OSError, NotAFile):
        return False


def update(path: Path, data: bytes | None) -> None:
    """Make `path` hold `data`, or remove it if there is none."""
    if data is None:
        path.unlink(missing_ok=True)
    elif not holds(path, data):
        write_whole(path, data)
