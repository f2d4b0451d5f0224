"""Read a record of course format 1, which kept it as `result.json` in `autograded/`.

Its fingerprint took in gplab's own code, so the work is compared with the copies kept beside it.
"""

import json
import re
from pathlib import Path

from grader import notebooks
from grader.checks.failures import Failure, NotRun, Place, ReplacedByStub, WrongCall
from grader.course.core.chooser import SECRET, TIMESTAMP
from grader.course.core.gradebook import read_record
from grader.course.core.lesson import Notebook
from grader.course.core.record import Record
from grader.course.core.submission import Submission
from grader.runner.limits import MAX_SOURCE_BYTES
from grader.runner.wire import printable
from grader.scoring.grading import GradingSettings
from grader.tasks import Unit

FILENAME = "result.json"
CUT = "\n[The rest is in the submitted notebook.]"


def load(
    student: str, submission: Submission, grading: GradingSettings, lesson: Notebook
) -> tuple[Record | None, bool, bool]:
    """The record, whether its code score still stands, and whether all of it does."""
    folder = submission.course.folder("autograded", student, grading.unit)

    def kept(name: str) -> bytes | None:
        return (folder / name).read_bytes() if (folder / name).is_file() else None

    if not (record := _read(kept(FILENAME) or b"")):
        return None, False, False
    tasks, code = record.result.tasks, submission.code
    is_scored = (
        kept(grading.unit.filename) == (code and code[: MAX_SOURCE_BYTES + 1])
        and {task.name: task.max_score for task in tasks} == grading.unit.max_scores
        and all(
            task.technique_penalty
            == min(grading.unit.rules.technique_points, task.score + task.technique_penalty)
            for task in tasks
            if task.advice
        )
    )
    time, kept_time = submission.text(TIMESTAMP), (kept(TIMESTAMP) or b"").decode("utf-8-sig")
    is_same_time = time.split() == kept_time.split() or not (kept_time or submission.timestamp)
    return (
        record,
        is_scored,
        is_scored and is_same_time and _same_answers(record, submission, lesson),
    )


def _read(data: bytes) -> Record | None:
    try:
        stored = json.loads(data)
        for task in stored["result"]["tasks"]:
            says = task["detail"].get("Likely", "")
            task["findings"] = [{"id": task["mistake"], "says": says}] if task["mistake"] else []
            task["failure"] = _failure(task["detail"])
    except (ValueError, KeyError, TypeError, AttributeError):
        return None
    return read_record(json.dumps(stored, default=vars))


def _failure(words: dict[str, str]) -> Failure | None:
    """Format 1 stored a failure in the words that it was shown in."""
    where = re.fullmatch(r"line (\d+): (.*)", words.get("Where", ""), re.DOTALL)
    place = Place(int(where[1]), where[2]) if where else None
    if "Problem" in words:
        return NotRun("file", words["Problem"], place)
    if "Note" in words:
        written, stub = map(int, re.findall(r"line (\d+)", words["Note"]))
        return ReplacedByStub(written, stub)
    if "Given" in words:
        return WrongCall(words["Given"], words.get("Got", ""), place, words.get("Printed", ""))
    return None


def clear(folder: Path, unit: Unit) -> None:
    """Remove the files of format 1, once a new record has taken their place."""
    if (folder / FILENAME).exists():
        for name in (unit.filename, TIMESTAMP, SECRET, FILENAME):
            (folder / name).unlink(missing_ok=True)


def _same_answers(record: Record, submission: Submission, lesson: Notebook) -> bool:
    if list(record.answers) != notebooks.written_ids(lesson["cells"]):
        return False
    # Format 1 read one notebook, and knew fewer names for it.
    sent = submission.files.notebooks
    readable = [data for path, data in sent.items() if path.suffix.lower() != ".json"]
    for data in readable:
        try:
            typed = notebooks.written_answers(data, lesson["cells"])
        except ValueError:
            return not any(record.answers.values())
        found = {name: "\n\n".join(texts).replace("\r\n", "\n") for name, texts in typed.items()}
        if all(
            _is_as_recorded(printable(found.get(n, "")), old) for n, old in record.answers.items()
        ):
            return True
    return not readable and not any(record.answers.values())


def _is_as_recorded(text: str, recorded: str | None) -> bool:
    if recorded and recorded.endswith(CUT):
        return text.startswith(recorded.removesuffix(CUT))
    return text == (recorded or "")
