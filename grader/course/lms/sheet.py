"""A CSV file as an LMS or a spreadsheet saved it. Every byte stays but for the cells set."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from grader.errors import UserError
from grader.runner.limits import MB
from grader.runner.wire import printable

MAX_SHEET_BYTES = 20 * MB
MAX_TITLE_ROWS = 20
Names = Sequence[str]  # the titles that one column may have, in lower case
IDENTIFIER, FULL_NAME, EMAIL = ("identifier",), ("full name",), ("email address",)
ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)  # what a spreadsheet makes of an id


@dataclass(eq=False)
class Row:
    line: int
    cells: list[str]
    text: str  # as written, with its quotes and its line end

    def __getitem__(self, column: int | None) -> str:
        cell = self.cells[column] if column is not None and column < len(self.cells) else ""
        return printable(unicodedata.normalize("NFC", " ".join(cell.split())))

    @property
    def texts(self) -> list[str]:
        return [self[column] for column in range(len(self.cells))]


class Sheet:
    def __init__(self, path: Path, kind: str, *layouts: Sequence[Names]) -> None:
        """The header is the first row that has all the columns of one of the `layouts`."""
        self.path = path
        with path.open("rb") as stream:
            data = stream.read(MAX_SHEET_BYTES + 1)
        if len(data) > MAX_SHEET_BYTES:
            raise UserError(f"{path} is over {MAX_SHEET_BYTES // MB} MB. Give {kind}.")
        text = data.decode(errors="surrogateescape")  # so any other bytes go back as they came
        self._mark = "\ufeff" * text.startswith("\ufeff")
        for self.delimiter in ",;\t|":
            rows = _rows(text.removeprefix(self._mark), self.delimiter)
            self._above = []
            for _, row in zip(range(MAX_TITLE_ROWS), rows, strict=False):
                self._above.append(row)
                self.titles = row.texts
                self._columns = [title.lower().replace("_", " ") for title in self.titles]
                if any(map(self.has, layouts)):
                    self.rows = [self._checked(row) for row in rows]
                    return
        raise UserError(
            f"{path} does not have the header of {kind}. It must be saved as CSV in UTF-8 (not "
            "as a workbook or as UTF-16), with the column titles in English."
        )

    def has(self, layout: Sequence[Names]) -> bool:
        return all(set(names) & set(self._columns) for names in layout)

    def _checked(self, row: Row) -> Row:
        extra = range(len(self.titles), len(row.cells))
        if any(row[column] for column in extra):
            raise UserError(
                f"{self.path}, line {row.line}, has more cells than the header. Put quotes round "
                f"any text with {self.delimiter!r} in it."
            )
        if row.text.count('"') % 2 and any("\n" in cell or "\r" in cell for cell in row.cells):
            raise UserError(f"{self.path}, line {row.line}, has a quote that is never closed.")
        return row

    def column(self, names: Names) -> int | None:
        for name in names:
            if self._columns.count(name) > 1:
                raise UserError(f"{self.path} has several columns called {name!r}. Keep one.")
            if name in self._columns:
                return self._columns.index(name)
        return None

    def text(self, row: Row, names: Names) -> str:
        return row[self.column(names)]

    def id(self, row: Row, names: Names) -> str:
        """An id that rows are told apart by, so one that has lost digits is refused."""
        text = self.text(row, names)
        if ROUNDED.fullmatch(text):
            raise self.rounded(row, text)
        return plain_id(text)

    def rounded(self, row: Row, text: str) -> UserError:
        return UserError(
            f"{self.path}, line {row.line}: a spreadsheet has rounded an id to {text}. "
            "Download the sheet again, and use it without saving it from a spreadsheet."
        )

    def participant(self, row: Row) -> str:
        found = re.fullmatch(r"\D*(\d+)", self.text(row, IDENTIFIER))
        return found[1] if found else ""

    def set(self, row: Row, column: int, text: str) -> None:
        """Writing the row through the csv module would change how its other cells are quoted."""
        body = row.text.rstrip("\r\n")
        pieces = body.split(self.delimiter) + [""] * (column + 1 - len(row.cells))
        row.cells += [""] * (column + 1 - len(row.cells))
        widths = [cell.count(self.delimiter) + 1 for cell in row.cells]
        start = sum(widths[:column])
        quote = '"' * (self.delimiter in text or pieces[start].startswith('"'))
        pieces[start : start + widths[column]] = [f"{quote}{text}{quote}"]
        row.cells[column], row.text = text, self.delimiter.join(pieces) + row.text[len(body) :]

    def to_bytes(self) -> bytes:
        rows = (row.text for row in (*self._above, *self.rows))
        return "".join([self._mark, *rows]).encode(errors="surrogateescape")


def number(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")


def plain_id(text: str) -> str:
    """Without what spreadsheets add: '0042, ="0042", 42.0 and 12,345."""
    text = re.sub(r"""^(?:'|="(?=.*"$))|"$""", "", text)
    if found := re.fullmatch(r"(\d+|\d{1,3}(?:[,. ']\d{3})+)(?:[.,]00?)?", text):
        return re.sub(r"\D", "", found[1])
    return text


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    lines, start = io.StringIO(text, newline="").readlines(), 0
    csv.field_size_limit(MAX_SHEET_BYTES)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        yield Row(start + 1, cells, "".join(lines[start : reader.line_num]))
        start = reader.line_num
