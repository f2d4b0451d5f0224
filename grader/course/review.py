"""Join a result with the written answers, and note what needs a person's eye."""

from collections.abc import Iterator

from grader import notebooks
from grader.checks.result import Result
from grader.course.assignment import Assignment, Paper
from grader.course.handin import MAX_NOTEBOOK_BYTES
from grader.course.record import Record
from grader.marking.files import NotAFile, read_regular
from grader.runner import source
from grader.runner.wire import printable

MAX_ANSWER_CHARACTERS = 20_000
SUSPECT_MISTAKES = {
    "forbidden-library": "uses a library that is not allowed",
    "refused": "tried to reach outside files, the network or other processes",
}


def make_record(assignment: Assignment, paper: Paper, result: Result) -> Record:
    handin = paper.handin
    attention = [*handin.attention, *_about_code(result)]
    cells = assignment.lesson["cells"]
    questions = notebooks.written_ids(cells)
    answers: dict[str, str | None] = dict.fromkeys(questions, "")
    typed: dict[str, list[str]] = {}
    try:
        if handin.notebook:
            typed = _typed(read_regular(handin.notebook, MAX_NOTEBOOK_BYTES), cells)
            blank = None if handin.has_rival_notebooks else ""  # the other copy may have it
            answers = {name: _joined(typed.get(name, [])) or blank for name in questions}
            attention += _about_answers(questions, typed)
    except (ValueError, OSError, NotAFile) as error:
        answers = dict.fromkeys(questions)
        if questions:
            attention.append(printable(f"The notebook cannot be read ({error}). Mark it by hand."))
    try:
        code = printable(source.decode(handin.code or b""))
    except source.Unreadable:
        code = ""
    notes = _joined(typed.get(notebooks.NOTES_CELL, []))
    if notes:
        attention.append("The student left a note for the marker.")
    return Record(paper.fingerprint, result, code, answers, notes, attention)


def _typed(data: bytes, cells: list[notebooks.Cell]) -> dict[str, list[str]]:
    if len(data) > MAX_NOTEBOOK_BYTES:
        raise ValueError(f"it is over {MAX_NOTEBOOK_BYTES // 2**20} MB")
    return notebooks.written_answers(data, cells)


def _joined(versions: list[str]) -> str:
    text = "\n\n".join(versions)
    if len(text) > MAX_ANSWER_CHARACTERS:
        text = text[:MAX_ANSWER_CHARACTERS] + "\n[The rest is in the submitted notebook.]"
    return printable(text.replace("\r\n", "\n"))


def _about_answers(questions: list[str], typed: dict[str, list[str]]) -> Iterator[str]:
    for name in questions:
        if name not in typed:
            yield f"The answer cell {name} is gone from the notebook, and counts as blank."


def _about_code(result: Result) -> Iterator[str]:
    problems: dict[str, list[str]] = {}
    for task in result.tasks:
        if problem := task.detail.get("Problem"):
            problems.setdefault(problem, []).append(task.name)
        elif task.mistake in SUSPECT_MISTAKES:
            yield f"{task.name} {SUSPECT_MISTAKES[task.mistake]}."
    for problem, names in problems.items():
        is_clear = len(names) > 1 or names[0] in problem
        yield problem if is_clear else f"{names[0]}: {problem}"
    if replaced := [task.detail["Note"] for task in result.tasks if "Note" in task.detail]:
        yield from replaced
    elif all(task.status == "not_started" for task in result.tasks):
        yield "The file is the untouched stubs. Was it the wrong one?"
    elif not problems and not any(
        criterion.passed for t in result.tasks for criterion in t.criteria
    ):
        yield "Code was written, but it meets no criterion. Is there one cause?"
