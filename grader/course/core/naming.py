"""Make the names of students and of their files fit to store and to compare."""

import re
import unicodedata

MAX_NAME_BYTES = 100


def safe(name: str) -> str:
    """A name that means the same to every file system, to a glob, a URL and nbgrader."""
    kept = (c if unicodedata.category(c)[0] in "LMN" or c in " ._@-()" else "-" for c in name)
    return "".join(kept).encode()[:MAX_NAME_BYTES].decode(errors="ignore").strip(" .-") or "x"


def words(name: str) -> list[str]:
    """A name without its case and punctuation, which systems do not agree on."""
    folded = unicodedata.normalize("NFC", name).casefold()
    kept = (c for c in folded if unicodedata.category(c)[0] in "LMNZ" or c in "-_")
    return re.findall(r"[^\s_-]+", "".join(kept))
