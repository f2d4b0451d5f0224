"""A task's named mistakes as functions that can be run, alone or two together."""

import itertools
import os
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from types import CodeType
from typing import Any

from grader.errors import UserError
from grader.scoring.catalogue import sample_answers
from grader.tasks import Task


class Mistakes:
    """A mistake is known by its position in `named`."""

    def __init__(self, task: Task) -> None:
        plain, *others = sample_answers(task)
        self.task, self.plain = task, plain.code
        self.named = [case for case in others if case.verdict == "mistake" and case.says]

    def pairs(self) -> Iterator[tuple[int, int]]:
        """Of the slips that are separate edits of the plain answer, in their first codings."""
        first = {case.id: n for n, case in reversed([*enumerate(self.named)]) if case.edit}
        slips = sorted(n for n in first.values() if self.named[n].band in ("slip", "partial"))
        return (pair for pair in itertools.combinations(slips, 2) if self._code(pair))

    def function(self, positions: tuple[int, ...]) -> Callable[..., Any]:
        namespace: dict[str, Any] = {}
        try:
            exec(_compiled(self._code(positions)), namespace)  # a task's author is trusted
            return namespace[self.task.name]
        except Exception as error:
            where = f"{self.task.table}, {self.named[positions[0]].id}"
            raise UserError(f"{where}: its code does not load: {error!r}") from None

    def _code(self, positions: tuple[int, ...]) -> str:
        """Empty if two edits touch the same text."""
        codes, plain = [self.named[n].code for n in positions], self.plain
        if len(codes) == 1:
            return codes[0]
        spans = sorted(_changed_span(plain, code) for code in codes)
        (start, end, text), (later, last, later_text) = spans
        if end >= later:
            return ""
        return plain[:start] + text + plain[end:later] + later_text + plain[last:]


@lru_cache(maxsize=256)
def _compiled(code: str) -> CodeType:
    return compile(code, "<catalogue>", "exec")


@cache
def _changed_span(plain: str, edited: str) -> tuple[int, int, str]:
    """Where the two differ, and what the second has there."""
    start = len(os.path.commonprefix([plain, edited]))  # noqa: RUF071
    same_end = len(os.path.commonprefix([plain[start:][::-1], edited[start:][::-1]]))  # noqa: RUF071
    return start, len(plain) - same_end, edited[start : len(edited) - same_end]
