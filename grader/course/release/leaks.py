"""Decide which of an instructor's own files may go to students, and refuse any with answers."""

import ast
import fnmatch
import json
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from charset_normalizer import from_bytes

from grader.course.core.course import Course
from grader.errors import UserError
from grader.notebooks import source as cell_text
from grader.runner import source
from grader.scoring import settings
from grader.scoring.bank import Bank
from grader.scoring.stubs import stub_text
from grader.tasks import Task, Unit

# These go out unasked, unless their path suggests that they are for staff.
DATA_AND_TEXT = re.compile(r"\.(csv|tsv|dat|npy|npz|txt|md|png|jpe?g|gif|svg)$", re.IGNORECASE)
FOR_STAFF = re.compile(
    r"solution|solved|answer|marks|marking|grades|rubric|private|secret|backup|\bold\b",
    re.IGNORECASE,
)
PHRASE_WORDS = 12  # so many words in a row are a copy, however they were saved or wrapped


def may_go_out(course: Course, unit: Unit, name: str) -> bool:
    listed = course.settings.extra_files.get(unit.name, [])
    if any(name == pattern or fnmatch.fnmatch(name, pattern) for pattern in listed):
        return True
    ignored = (
        fnmatch.fnmatch(p, glob) for p in name.split("/") for glob in course.directory.ignore
    )
    return bool(DATA_AND_TEXT.search(name)) and not FOR_STAFF.search(name) and not any(ignored)


class LeakCheck:
    def __init__(self, course: Course, unit: Unit, ours: Iterable[bytes]) -> None:
        """`ours` are the files that gplab itself hands out."""
        self.course, self.unit, self._ours = course, unit, ours

    def refuse_answers(self, file: Path, data: bytes) -> None:
        texts = [_text(data)]
        if file.suffix == ".ipynb":
            texts = _cells(texts[0])
        seed = settings.seed_file(self.course.root).read_text(encoding="ascii").strip()
        whole = "\n".join(texts)
        if (
            "BEGIN SOLUTION" in whole
            or (len(seed) > 16 and seed in whole)
            or any(map(self._solves_a_task, texts))
            or not self._secret_phrases.isdisjoint(_phrases(whole))
        ):
            raise UserError(
                f"{file} holds answers, and students must not receive it. Take them out or move "
                "the file away, and release again."
            )

    def _solves_a_task(self, text: str) -> bool:
        """Starter code is fine, if it returns nothing and ends by saying that it is unwritten."""
        names = self.unit.task_names
        if not re.search(rf"\b({'|'.join(names)}) *=|def +({'|'.join(names)})\b", text):
            return False
        try:
            statements = source.parse(text.encode(), names).statements
        except source.UnreadableCode:
            return True
        for node in (s.node for s in statements if not s.binds.isdisjoint(names)):
            if isinstance(node, source.Function):
                returns = (part for part in ast.walk(node) if isinstance(part, ast.Return))
                steps = node.body[bool(ast.get_docstring(node)) :]
                if any(returns) or (steps and "NotImplementedError" not in ast.unparse(steps[-1])):
                    return True
            elif isinstance(getattr(node, "value", None), ast.Lambda | ast.Name):
                return True
        return False

    @cached_property
    def _secret_phrases(self) -> set[tuple[str, ...]]:
        bank = Bank(self.course.root)
        tasks = [Task(name, root=file.parents[1]) for name, file in bank.task_files.items()]
        files = (file for task in tasks for file in (task.solution, task.table, task.hidden_tests))
        secret = [file.read_text("utf-8", "replace") for file in files if file.exists()]
        units = self.course.known_units.values()
        secret += (question.guide for unit in units for question in unit.questions)
        public = [stub_text(unit) for unit in units if unit.lesson or unit.name == self.unit.name]
        public += (text for data in self._ours for text in _cells(data.decode(errors="replace")))
        return {p for text in secret for p in _phrases(text)}.difference(*map(_phrases, public))


def _text(data: bytes) -> str:
    return str(from_bytes(data).best() or "")


def _cells(text: str) -> list[str]:
    """A notebook's cells. Any other text is one cell."""
    try:
        return [cell_text(cell) for cell in json.loads(text)["cells"]]
    except (ValueError, KeyError, TypeError):
        return [text]


def _phrases(text: str) -> Iterator[tuple[str, ...]]:
    words = re.findall(r"[^\W\d]+", text.lower())
    return zip(*(words[start:] for start in range(PHRASE_WORDS)), strict=False)
