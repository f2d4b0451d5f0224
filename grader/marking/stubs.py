"""Cut a unit's stubs from its reference solution."""

import re

from grader.paths import SOLUTIONS
from grader.tasks import Unit

SOLUTION = re.compile(
    r"^( *)### BEGIN SOLUTION\n.*?^ *### END SOLUTION\n", re.MULTILINE | re.DOTALL
)


def reference_text(unit: Unit) -> str:
    return (SOLUTIONS / f"{unit.name}.py").read_text(encoding="utf-8")


def stub_text(unit: Unit) -> str:
    """A marked block in a function becomes a placeholder; one at the top level just goes."""

    def placeholder(block: re.Match[str]) -> str:
        indent = block[1]
        return f"{indent}# YOUR CODE HERE\n{indent}raise NotImplementedError\n" if indent else ""

    text = SOLUTION.sub(placeholder, reference_text(unit))
    if "SOLUTION" in text:
        raise ValueError(f"solutions/{unit.name}.py has a solution marker without its partner")
    return re.sub(r"\n{4,}", "\n\n\n", text).rstrip() + "\n"
