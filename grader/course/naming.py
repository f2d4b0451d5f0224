"""Find the work among the files that a student handed in, whatever they called it.

Also make their names fit to store and to compare.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from pathlib import PurePosixPath

# Folders of tools, of earlier feedback and of the handout itself.
NOT_WORK = {
    "__macosx",
    "__pycache__",
    "venv",
    "site-packages",
    "feedback",
    "grader",
    "tests",
    "figures",
}
HANDOUT_SCRIPTS = {"run.py", "conftest.py"}
MAX_NAME_BYTES = 100


def is_litter(path: PurePosixPath) -> bool:
    return any(part.startswith(".") or part.lower() in NOT_WORK for part in path.parts)


@lru_cache(maxsize=1024)  # a class hands in the same few names
def is_typed_like(path: PurePosixPath, wanted: str) -> bool:
    """Whether this is a student's own file of the type of `wanted`. Editors may add .txt."""
    name = path.name.lower()
    return (
        name.removesuffix(".txt").endswith(PurePosixPath(wanted).suffix)
        and not is_litter(path)
        and name not in HANDOUT_SCRIPTS
    )


def is_named_like(path: PurePosixPath, wanted: str) -> bool:
    return PurePosixPath(wanted).stem.lower() in path.name.lower()


def candidates(paths: Iterable[PurePosixPath], wanted: str) -> list[PurePosixPath]:
    """The files that could be `wanted`, such as exercise.py. More than one means rivals.

    Names like `Exercise (1).py` and `ada_exercise-2.py` count. Failing those, any file of the
    same type does.
    """
    typed = [path for path in sorted(paths) if is_typed_like(path, wanted)]
    return [path for path in typed if is_named_like(path, wanted)] or typed


def safe(name: str) -> str:
    """A name that means the same to every file system, to a glob, a URL and nbgrader."""
    kept = (c if unicodedata.category(c)[0] in "LMN" or c in " ._@-()" else "-" for c in name)
    return "".join(kept).encode()[:MAX_NAME_BYTES].decode(errors="ignore").strip(" .-") or "x"


def words(name: str) -> list[str]:
    """A name without its case and punctuation, which systems do not agree on."""
    folded = unicodedata.normalize("NFC", name).casefold()
    kept = (c for c in folded if unicodedata.category(c)[0] in "LMNZ" or c in "-_")
    return re.findall(r"[^\s_-]+", "".join(kept))
