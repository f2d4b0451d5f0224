"""Find the work among the files that a student handed in, whatever they called it."""

import re
from collections.abc import Iterable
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


def is_litter(path: PurePosixPath) -> bool:
    return any(part.startswith(".") or part.lower() in NOT_WORK for part in path.parts)


def candidates(paths: Iterable[PurePosixPath], wanted: str) -> list[PurePosixPath]:
    """The files that could be `wanted`, such as exercise.py. More than one means rivals.

    Names like `Exercise (1).py` and `ada_exercise-2.py` count. Failing those, any file of the
    same type does.
    """
    stem, suffix = wanted.lower().rsplit(".", 1)
    typed = [
        path
        for path in sorted(paths)
        if re.search(rf"\.{suffix}(\.txt)?$", path.name.lower())
        and not is_litter(path)
        and path.name not in HANDOUT_SCRIPTS
    ]
    return [path for path in typed if stem in path.name.lower()] or typed
