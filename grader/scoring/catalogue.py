"""A task's sample answers: the right ones, wrong ones and named mistakes in its TOML file."""

from dataclasses import dataclass
from typing import Any, Literal

from grader.checks.credit import BANDS
from grader.errors import UserError
from grader.scoring.bank import table_of
from grader.scoring.stubs import reference_code
from grader.tasks import Task

Verdict = Literal["right", "mistake", "wrong"]
PREAMBLE = "import numpy as np\n\n\n"


@dataclass(frozen=True)
class SampleAnswer:
    verdict: Verdict  # a "mistake" must be named as well as caught
    id: str
    says: str  # empty for a mistake that a general family explains
    code: str  # a whole file
    band: str = ""  # on the scale of credit
    credit: float = 0
    edit: tuple[str, str] | None = None  # of the plain answer, if that is how it is given


def sample_answers(task: Task) -> list[SampleAnswer]:
    table = table_of(task)
    answer = table.get("answer") or reference_code(task)
    found = [SampleAnswer("right", "plain", "", PREAMBLE + answer)]
    verdicts: tuple[Verdict, ...] = ("right", "mistake", "wrong")
    for verdict in verdicts:
        for entry in table.get(verdict, []):
            says = " ".join(entry.get("says", "").split())
            codes = _codings(task, answer, entry)
            band = entry.get("band", "slip" if says else "")
            credit = entry.get("credit", BANDS[band].usual if band else 0)
            found += [
                SampleAnswer(verdict, entry["id"], says, PREAMBLE + code, band, credit, edit)
                for code, edit in codes
            ]
    return found


def _codings(
    task: Task, answer: str, entry: dict[str, Any]
) -> list[tuple[str, tuple[str, str] | None]]:
    """An entry gives whole `code`, or a piece of the answer to `change` and what `to`."""
    texts = entry["code"] if "code" in entry else entry["to"]
    texts = [texts] if isinstance(texts, str) else texts
    if "code" in entry:
        return [(text, None) for text in texts]
    if (count := answer.count(entry["change"])) != 1:
        raise UserError(
            f"{task.table}, {entry['id']}: the text to change must occur once in the answer, but "
            f"{entry['change']!r} occurs {count} times."
        )
    return [(answer.replace(entry["change"], text), (entry["change"], text)) for text in texts]
