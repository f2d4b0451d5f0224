"""Why a task did not pass, as records. `describe` puts one into words when it is shown."""

from dataclasses import dataclass
from typing import Literal

HIDDEN_FAULTS = {
    "raised": "an exception",
    "type": "a result of the wrong type",
    "shape": "a result of the wrong shape",
    "form": "the right numbers, but not in the stated form, or with an argument changed",
    "nan": "nan or inf",
    "values": "wrong values",
}


@dataclass(frozen=True)
class Place:
    line: int
    text: str


@dataclass(frozen=True)
class WrongCall:
    """A public call went wrong."""

    given: str
    got: str  # empty if the result is right, and the fault is that an argument was changed
    place: Place | None = None
    printed: str = ""
    kind: Literal["call"] = "call"


@dataclass(frozen=True)
class WrongHiddenCall:
    """It holds no text from the child, which has seen hidden inputs and could repeat them."""

    criterion: str
    fault: str = "values"  # one of HIDDEN_FAULTS
    exception: str = ""  # its class, if that is a well-known one
    place: Place | None = None
    kind: Literal["hidden"] = "hidden"


@dataclass(frozen=True)
class BrokenProperty:
    check: str
    got: str
    place: None = None
    kind: Literal["property"] = "property"


@dataclass(frozen=True)
class NotRun:
    """The function could not be called, or did not come back."""

    cause: Literal["file", "syntax", "missing", "stopped"]
    reason: str
    place: Place | None = None
    kind: Literal["not run"] = "not run"

    def sentence(self, task: str) -> str:
        if self.cause == "syntax" and self.place:
            return f"Line {self.place.line} {self.reason}."
        return f"{task} {self.reason}." if self.cause == "stopped" else self.reason


@dataclass(frozen=True)
class ReplacedByStub:
    written_line: int
    stub_line: int
    place: None = None
    kind: Literal["replaced"] = "replaced"

    def sentence(self, task: str) -> str:
        return (
            f"{task} is written at line {self.written_line}, but the stub at line "
            f"{self.stub_line} replaces it."
        )


Failure = WrongCall | WrongHiddenCall | BrokenProperty | NotRun | ReplacedByStub


def describe(failure: Failure, task: str) -> dict[str, str]:
    """Lines to show, by their labels."""
    where = f"line {failure.place.line}: {failure.place.text}" if failure.place else ""
    match failure:
        case WrongCall(given, got, _, printed):
            lines = {"Given": given, "Got": got, "Where": where, "Printed": printed}
        case WrongHiddenCall(criterion, fault, exception):
            given = f"hidden inputs that check: {criterion}"
            lines = {"Given": given, "Got": exception or HIDDEN_FAULTS[fault], "Where": where}
        case BrokenProperty(check, got):
            lines = {"Check": check, "Got": got or "a result that breaks it"}
        case NotRun():
            lines = {"Problem": failure.sentence(task), "Where": where}
        case ReplacedByStub():
            lines = {"Note": failure.sentence(task)}
    return {label: text for label, text in lines.items() if text}
