"""An instructor's Markdown as HTML that needs no script: the questions and the comments."""

import html
from functools import lru_cache, partial
from xml.etree.ElementTree import tostring

import mistune
from latex2mathml.converter import convert_to_element
from markupsafe import Markup

UNSAFE_ATTRIBUTES = ("href", "style", "class")


def _formula(display: str, _: object, tex: str) -> str:
    """As MathML. What cannot be typeset is shown as it was typed."""
    try:
        formula = convert_to_element(tex, display=display)
    except Exception:  # the library's errors have no common class
        return f"<code>{html.escape(tex)}</code>"
    for element in formula.iter():  # its own serialiser would let markup in a formula through
        element.text = html.unescape(element.text or "")
        element.attrib = {k: v for k, v in element.attrib.items() if k not in UNSAFE_ATTRIBUTES}
    return tostring(formula, encoding="unicode", short_empty_elements=False)


RENDERER = mistune.HTMLRenderer(escape=True)
MARKDOWN = mistune.create_markdown(renderer=RENDERER, plugins=["math", "table"])
RENDERER.register("inline_math", partial(_formula, "inline"))
RENDERER.register("block_math", partial(_formula, "block"))


@lru_cache(maxsize=256)
def prose(markdown: str) -> Markup:
    return Markup(MARKDOWN(markdown))
