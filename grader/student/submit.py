"""Pack the files to hand in."""

import contextlib
import json
import zipfile
from pathlib import Path

from grader import notebooks
from grader.checks.result import STATUS_WORDS
from grader.student.check import check
from grader.student.handout import Workspace
from grader.tasks import Unit
from grader.terminal import wrap


def submit(space: Workspace, unit: Unit, work: Path) -> str:
    result, lesson = check(space, unit, work), space.lesson(unit)
    archive = Path(f"{unit.assignment}.zip")
    files = {unit.filename: work}
    if lesson.is_file():
        files[unit.notebook] = lesson
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as packed:
        for name, file in files.items():
            packed.write(file, name)
    todo = [f"{STATUS_WORDS[t.status]:<11}  {t.name}" for t in result.tasks if t.status != "passed"]
    todo += [f"{'unanswered':<11}  written question {name}" for name in _unanswered(lesson)]
    if unit.notebook not in files:
        todo.append(f"{'missing':<11}  {unit.notebook}: written answers count only under that name")
    lines = [wrap(f"Wrote {archive}, with {' and '.join(files)}. Upload that file.")]
    if not todo:
        return "\n".join([*lines, "Every task passes its public checks."])
    return "\n".join([*lines, "", "Still to do (then run this again):", *(f"  {t}" for t in todo)])


def _unanswered(lesson: Path) -> list[str]:
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        cells = json.loads(lesson.read_bytes())["cells"]
        answers = notebooks.written_answers(lesson.read_bytes(), cells)
        return [name for name in notebooks.written_ids(cells) if not answers.get(name)]
    return []
