"""What a command has to tell the instructor, grouped under headings."""

import textwrap
from collections import defaultdict

from grader.student.scoreboard import WIDTH


def wrapped(text: str, first: str = "", rest: str = "") -> str:
    """Paths and ids stay whole, so that they can be copied."""
    wrapper = textwrap.TextWrapper(WIDTH, first, rest)
    wrapper.break_long_words = wrapper.break_on_hyphens = False
    return wrapper.fill(text)


class Listing:
    def __init__(self) -> None:
        self._items: dict[str, list[str]] = defaultdict(list)

    def add(self, heading: str, item: str) -> None:
        self._items[heading].append(item)

    def lines(self) -> list[str]:
        lines = []
        for heading, items in self._items.items():
            lines.append(wrapped(f"{heading} ({len(items)}):"))
            lines += (wrapped(item, "  ", "      ") for item in items)
        return lines
