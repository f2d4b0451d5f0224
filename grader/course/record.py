"""What grading found for one submission, kept as `result.json` beside the autograded notebook.

nbgrader copies that folder into the feedback, so a record holds nothing that is secret.
"""

import json
from dataclasses import dataclass
from pathlib import Path

from grader.checks.result import Result

FILENAME = "result.json"


@dataclass
class Record:
    fingerprint: str  # of the submission and of all that decided its score
    result: Result
    code: str  # the student's file, as far as it can be shown
    answers: dict[str, str | None]  # by cell: "" if blank, None if a person must look it up
    notes: str  # what the student wrote to the marker
    attention: list[str]  # why a person should look at it

    def to_json(self) -> str:
        return json.dumps(vars(self), default=vars)

    @classmethod
    def load(cls, folder: Path) -> "Record | None":
        """None if there is no usable record, which only means that it is graded again."""
        try:
            stored = json.loads((folder / FILENAME).read_bytes())
            return cls(**stored | {"result": Result.from_dict(stored["result"])})
        except (OSError, ValueError, KeyError, TypeError):
            return None
