"""An instructor's Markdown as HTML that needs no script: the questions and the comments."""

import html
import re
from functools import lru_cache
from html.entities import html5

import mistune
from markupsafe import Markup

# HTML has an entity of the same name for the Greek letters and most other symbols of TeX.
OTHER_COMMANDS = {
    ",": "\u2009", ";": " ", " ": " ", "!": "", "quad": "\u2003", "%": "%", "|": "‖",
    "left": "", "right": "", "infty": "∞", "cdot": "⋅", "to": "→", "partial": "∂",
    "neq": "≠", "ldots": "…", "dots": "…", "propto": "∝", "lt": "&lt;", "gt": "&gt;",
} | {name: name for name in ("log", "exp", "sin", "cos", "det", "max", "min")}  # fmt: skip
GROUP = r"\{([^{}]*)\}"
STRUCTURES = {
    rf"\\(?:text|math[a-z]+|operatorname) *{GROUP}": r"\1",
    rf"\\sqrt{GROUP}": r"√(\1)",
    rf"\\[td]?frac{GROUP}{GROUP}": r"(\1)/(\2)",
    rf"\^(?:{GROUP}|(\\[A-Za-z]+|[\w*]))": r"<sup>\1\2</sup>",
    rf"_(?:{GROUP}|(\\[A-Za-z]+|[\w*]))": r"<sub>\1\2</sub>",
}
MAX_NESTING = 3


def _symbol(command: re.Match[str]) -> str:
    return OTHER_COMMANDS.get(command[1], html5.get(f"{command[1]};", command[0]))


def _formula(_: object, tex: str) -> str:
    """Typeset a simple formula as text. Any other is shown as it was typed."""
    text = typed = html.escape(tex, quote=False)
    for pattern, replacement in list(STRUCTURES.items()) * MAX_NESTING:
        text = re.sub(pattern, replacement, text)
    text = re.sub(r"\\([A-Za-z]+|.)", _symbol, text)
    if re.search(r"[\\{}^_]", text):
        return f"<code>{typed}</code>"
    return f'<span class="formula">{text}</span>'


RENDERER = mistune.HTMLRenderer(escape=True)
MARKDOWN = mistune.create_markdown(renderer=RENDERER, plugins=["math", "table"])
RENDERER.register("inline_math", _formula)
RENDERER.register("block_math", _formula)


@lru_cache(maxsize=256)
def prose(markdown: str) -> Markup:
    return Markup(MARKDOWN(markdown))
