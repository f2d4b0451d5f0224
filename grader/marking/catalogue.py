"""Specimen answers: `solutions/catalogue/<task>.toml` lists right ones and wrong ones."""

import tomllib
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from grader.errors import GraderFault
from grader.paths import SOLUTIONS

Verdict = Literal["right", "mistake", "wrong"]
PREAMBLE = "import numpy as np\n\n\n"


@dataclass(frozen=True)
class Specimen:
    verdict: Verdict  # a "mistake" must be named as well as caught
    id: str
    says: str  # empty for a mistake that a general family explains
    code: str  # a whole file


@cache
def specimens(task: str) -> list[Specimen]:
    table = tomllib.loads((SOLUTIONS / "catalogue" / f"{task}.toml").read_text(encoding="utf-8"))
    found = [Specimen("right", "plain", "", PREAMBLE + table["answer"])]
    verdicts: tuple[Verdict, ...] = ("right", "mistake", "wrong")
    for verdict in verdicts:
        for entry in table.get(verdict, []):
            says = " ".join(entry.get("says", "").split())
            codes = _codings(task, table["answer"], entry)
            found += [Specimen(verdict, entry["id"], says, PREAMBLE + code) for code in codes]
    return found


def _codings(task: str, answer: str, entry: dict[str, Any]) -> list[str]:
    """An entry gives whole `code`, or a piece of the answer to `change` and what `to`."""
    texts = entry["code"] if "code" in entry else entry["to"]
    texts = [texts] if isinstance(texts, str) else texts
    if "code" in entry:
        return texts
    if answer.count(entry["change"]) != 1:
        raise GraderFault(f"{task}.toml, {entry['id']}: `change` must occur once in `answer`")
    return [answer.replace(entry["change"], text) for text in texts]
