"""Find what a student wrote in answer to the questions, wherever they put it.

A question gets an automatic 0 only if nothing that they wrote or sent could be its answer.
"""

import ast
import json
import re
import warnings
from collections.abc import Collection

from grader import notebooks
from grader.course.core.chooser import SubmittedFiles
from grader.course.core.lesson import Notebook, line_digest
from grader.notebooks import NO_ANSWER, NOTES_CELL, Cell, grading, is_question, source
from grader.runner.source import COMPILE_ERRORS

MIN_WORDS = 8  # outside the functions of the code file; fewer are only a heading or a name
# A comment, or text in quotes with a space or a letter of another script.
WORDS_IN_CODE = re.compile(r"""#|(["'])[^"']*(\w[ ,.]+\w|[^\x00-\x7f])[^"']*\1|'''|\"\"\"""")
REMARK = re.compile(r"""(?ms)^(?:#[^\n]*|[rf]?('''|\"\"\").*?\1|print\([^\n]*)""")
NAMES_A_QUESTION = re.compile(r"(?i)\b(questions?|answers?|written|q\d)\b")


class Written:
    def __init__(
        self, files: SubmittedFiles, code: str, lesson: Notebook, handed_out: Collection[str]
    ) -> None:
        self.cells, self.handed_out = lesson["cells"], handed_out
        self.questions = notebooks.written_ids(self.cells)
        self.typed: dict[str, list[str]] = {}  # by answer cell, each different version
        self.other_text: list[str] = []
        self.unshown: list[object] = [*files.others.values(), *files.problems]
        self.problems: list[str] = []
        self.in_doubt: set[str] = set()
        for path, data in files.notebooks.items():
            try:
                self._read_notebook(data)
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                self.problems.append(f"{path} cannot be read as a notebook ({error}).")
                self.unshown.append(data)
        self._read_code(code)
        if files.others or files.problems or self.problems or self.typed.get(NOTES_CELL):
            self.in_doubt.update(self.questions)

    def answer(self, cell: str) -> str | None:
        """Empty if it is blank, and None if the marker has to look for it."""
        return "\n\n".join(self.typed.get(cell, [])) or (None if cell in self.in_doubt else "")

    def _own_lines(self, text: str) -> list[str]:
        lines = (line for line in text.splitlines() if line.replace(NO_ANSWER, "").strip())
        return [line for line in lines if line_digest(line) not in self.handed_out]

    def _read_notebook(self, data: bytes) -> None:
        answers = notebooks.written_answers(data, self.cells)
        for name, texts in answers.items():
            self.typed[name] = [*dict.fromkeys([*self.typed.get(name, []), *texts])]
        in_answers = {text for texts in answers.values() for text in texts}
        prompts = {
            grading(answer)["grade_id"]: (prompt.get("id"), source(prompt))
            for prompt, answer in zip(self.cells, self.cells[1:], strict=False)
            if is_question(prompt) and grading(answer)
        }
        lost, is_near_question = set(prompts), False
        for cell in json.loads(data)["cells"]:
            text = source(cell)
            asks = [
                n for n, (id_, prompt) in prompts.items() if cell.get("id") == id_ or text == prompt
            ]
            lost -= {*asks}
            own = "\n".join(self._own_lines(text))
            if pictures := cell.get("attachments") if own or notebooks.grading(cell) else None:
                self.unshown.append(pictures)
                self.in_doubt.update(self.questions if not own else ())
            if asks or (not own and text.strip() and not grading(cell)):
                is_near_question = bool(asks)
            if not own or text.replace(NO_ANSWER, "").strip() in in_answers:
                continue
            if cell["cell_type"] != "code" or is_near_question or _is_more_than_code(cell, own):
                self.other_text.append(own)
                self.in_doubt.update(asks or self.questions)
        if in_answers:  # without its question above it, an answer passes for part of another
            self.in_doubt |= lost

    def _read_code(self, code: str) -> None:
        outside = [line for found in REMARK.finditer(code) for line in self._own_lines(found[0])]
        named = [
            line
            for line in self._own_lines(code)
            if WORDS_IN_CODE.search(line)
            and (NAMES_A_QUESTION.search(line) or any(name in line for name in self.questions))
        ]
        if named or len(re.findall(r"[A-Za-z]+|[^\W\x00-\x7f]", " ".join(outside))) >= MIN_WORDS:
            self.other_text.append("\n".join(dict.fromkeys([*outside, *named])))
            self.in_doubt.update(self.questions)


def _is_more_than_code(cell: Cell, own: str) -> bool:
    """Whether a student's lines in a code cell may be prose, or a function of their own."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(re.sub(r"(?m)^\s*[%!].*", "", source(cell)))
    except COMPILE_ERRORS:
        return True
    return bool(WORDS_IN_CODE.search(own) or re.search(r"(?m)^def ", source(cell)))
