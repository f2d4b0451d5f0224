"""Join a result with the written answers, and note what a person should review."""

import contextlib
from collections.abc import Iterator

from grader.checks.failures import NotRun, ReplacedByStub
from grader.checks.result import Result
from grader.course.core.grades import GradeTable
from grader.course.core.record import Record
from grader.course.core.submission import Submission
from grader.course.grade.written import Written
from grader.notebooks import NOTES_CELL
from grader.runner import source
from grader.runner.wire import printable
from grader.scoring.files import digest

MAX_ANSWER_CHARACTERS = 20_000
SUSPECT_MISTAKES = {
    "forbidden-library": "uses a library that is not allowed",
    "refused": "tried to reach outside files, the network or other processes",
}


def make_record(table: GradeTable, submission: Submission, result: Result, version: str) -> Record:
    files, code = submission.files, None
    with contextlib.suppress(source.UnreadableCode):
        code = None if submission.code is None else printable(source.decode(submission.code))
    written = Written(files, code or "", table.lesson, table.handed_out)

    def shown(text: str) -> str:
        if len(text) > MAX_ANSWER_CHARACTERS:
            written.unshown.append(text)
            text = text[:MAX_ANSWER_CHARACTERS] + "\n[The rest is in the submitted notebook.]"
        return printable(text.replace("\r\n", "\n"))

    answers = {name: (text := written.answer(name)) and shown(text) for name in table.questions}
    notes, other_text = shown(written.answer(NOTES_CELL) or ""), "\n\n".join(written.other_text)
    # Code that was sent, but could not be run, is for a person to mark.
    unread = [*files.code.values(), *files.others, *files.problems] if code is None else []
    unseen = [
        task.name
        for task in result.tasks
        if unread or (not task.score and f"def {task.name}(" in other_text)
    ]
    record = Record(result, code or "", answers, notes, [], shown(other_text), unseen_tasks=unseen)
    attention = [*files.problems, *written.problems, *_about_code(result)]
    record.attention = [*map(printable, (*attention, *_about_answers(record, submission)))]
    record.unshown = digest([*written.unshown, *unread]) if written.unshown or unread else ""
    record.time_problem, record.version = submission.time_problem, version
    record.fingerprint, record.scored = table.fingerprint(submission), table.scored(submission)
    return record


def _about_answers(record: Record, submission: Submission) -> Iterator[str]:
    files = submission.files
    if files.others:
        yield f"Also sent, and not read by gplab: {', '.join(map(str, files.others))}."
    if len(files.notebooks) > 1 and record.answers:
        yield f"The answers are from several notebooks: {', '.join(map(str, files.notebooks))}."
    if missing := [name for name, text in record.answers.items() if text is None]:
        yield (
            f"Nothing is in the answer cell of {', '.join(missing)}, but the answer may be in "
            "other text or files. Look, and mark it."
        )
    if record.unseen_tasks:
        yield f"The code of {', '.join(record.unseen_tasks)} may be elsewhere. Look, and mark it."
    if record.notes:
        yield "The student left a note for the marker."


def _about_code(result: Result) -> Iterator[str]:
    problems: dict[str, list[str]] = {}
    for task in result.tasks:
        if isinstance(task.failure, NotRun):
            problems.setdefault(task.failure.sentence(task.name), []).append(task.name)
        elif task.mistake in SUSPECT_MISTAKES:
            yield f"{task.name} {SUSPECT_MISTAKES[task.mistake]}."
    for problem, names in problems.items():
        is_clear = len(names) > 1 or names[0] in problem
        yield problem if is_clear else f"{names[0]}: {problem}"
    if replaced := [
        t.failure.sentence(t.name) for t in result.tasks if isinstance(t.failure, ReplacedByStub)
    ]:
        yield from replaced
    elif all(task.status == "not_started" for task in result.tasks):
        yield "The file is the untouched stubs. Was it the wrong one?"
    elif not problems and not any(
        criterion.passed for t in result.tasks for criterion in t.criteria
    ):
        yield "Code was written, but it meets no criterion. Is there one cause?"
