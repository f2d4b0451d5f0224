"""Lay out text for a terminal."""

import textwrap
from collections import defaultdict

WIDTH = 80
BAR = 20


def bar(done: int, total: int) -> str:
    filled = BAR * done // max(total, 1)
    return f"[{'#' * filled}{'.' * (BAR - filled)}]"


def wrap(text: str, first: str = "", rest: str | None = None) -> str:
    """`first` and `rest` open the lines. Paths and ids stay whole, so that they can be copied."""
    wrapper = textwrap.TextWrapper(WIDTH, first, " " * len(first) if rest is None else rest)
    wrapper.break_long_words = wrapper.break_on_hyphens = False
    return wrapper.fill(text)


class Digest:
    """What a command has to tell, grouped under headings."""

    def __init__(self) -> None:
        self._items: dict[str, list[str]] = defaultdict(list)

    def add(self, heading: str, item: str) -> None:
        self._items[heading].append(item)

    def lines(self) -> list[str]:
        lines = []
        for heading, items in self._items.items():
            lines.append(wrap(f"{heading} ({len(items)}):"))
            lines += (wrap(item, "  ", "      ") for item in items)
        return lines
