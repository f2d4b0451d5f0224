"""A synthetic class in which every file is different."""

import random
import re
from collections.abc import Iterator

from grader.scoring.catalogue import PREAMBLE, sample_answers
from grader.scoring.stubs import stub_text
from grader.tasks import Unit

RIGHT_SHARE, UNWRITTEN_SHARE = 0.7, 0.05  # of the functions; the rest are wrong
SCIPY_IMPORTS = [
    "import scipy.linalg",
    "from scipy.spatial.distance import cdist",
    "from scipy import linalg, stats",
]
PLOTTING_SHARE = 0.1  # of the files import pyplot too
ENDLESS_LOOP = "\n\ndef {task}(*args):\n    while True:\n        pass\n"


def cohort(unit: Unit, size: int, seed: int = 1) -> Iterator[str]:
    """Each file is the stubs, filled in from the catalogue with their docstrings kept."""
    rng = random.Random(seed)
    for number in range(size):
        text = stub_text(unit)
        imports = [rng.choice(SCIPY_IMPORTS)] * (rng.random() < 0.5)
        imports += ["import matplotlib.pyplot as plt"] * (rng.random() < PLOTTING_SHARE)
        for task in unit.tasks:
            luck = rng.random()
            if luck < 1 - UNWRITTEN_SHARE:
                is_right = luck < RIGHT_SHARE
                pool = [s for s in sample_answers(task) if (s.verdict == "right") == is_right]
                text = _fill(text, task.name, rng.choice(pool).code.removeprefix(PREAMBLE))
        extra = "".join(f"\n{line}" for line in imports)
        yield text.replace(
            "import numpy as np", f"import numpy as np{extra}\nSTUDENT = {number}", 1
        )


def _fill(text: str, task: str, code: str) -> str:
    stub = re.search(rf'(?s)def {task}\(.*?:\n( +""".*?"""\n).*?NotImplementedError\n', text)
    assert stub
    documented = re.sub(
        rf"(?s)def {task}\(.*?\):\n", lambda header: header[0] + stub[1], code, count=1
    )
    return text.replace(stub[0], documented)
