"""What grading found for one submission. It is stored in the gradebook, beside the marks."""

from dataclasses import dataclass, field

from grader.checks.result import Result
from grader.notebooks import NOTES_CELL
from grader.scoring.files import digest


@dataclass
class Record:
    result: Result
    code: str  # the student's file, as far as it can be shown
    answers: dict[str, str | None]  # by question: "" if blank, None if it may be somewhere else
    notes: str  # what the student wrote to the marker
    attention: list[str]  # why a person should review it
    other_text: str = ""  # what the student wrote outside the answer cells
    unshown: str = ""  # a digest of what the marker has to open by hand, such as a PDF
    unseen_tasks: list[str] = field(default_factory=list)  # their code may be somewhere else
    time_problem: str = ""
    # Digests that tell when the record is out of date.
    fingerprint: str = ""  # of the submitted folder, the settings and the list of questions
    scored: str = ""  # of the code and the settings alone
    version: str = ""  # of the gplab that scored the code
    # By cell, for a manual mark that is in doubt: the work and the maximum that it was given for.
    marked_for: dict[str, tuple[str, float]] = field(default_factory=dict)

    @property
    def auto_scores(self) -> dict[str, float | None]:
        """By cell. None waits for a person."""
        written = {name: 0.0 if text == "" else None for name, text in self.answers.items()}
        tasks = {
            t.name: None if t.name in self.unseen_tasks else t.score for t in self.result.tasks
        }
        return written | {NOTES_CELL: 0.0} | tasks

    def work(self, cell: str) -> str:
        """A digest of all that a marker goes by when marking this cell."""
        elsewhere = self.other_text, self.unshown
        if cell in self.answers:
            return digest((self.answers[cell], elsewhere))
        if cell == NOTES_CELL:
            return digest((self.code, self.answers, self.notes, elsewhere))
        score = self.auto_scores.get(cell)
        return digest((self.code, elsewhere if score is None else float(score)))
