"""Where the student's commands run: in a handout, or in a checkout that has the solutions.

This is the one place that tells the two apart. The commands are given the result.
"""

from functools import cache

from grader.student.handout import UNIT_FILE, Handout, Workspace


@cache
def current() -> Workspace:
    if UNIT_FILE.exists():
        return Handout()
    from grader.scoring.checkout import Checkout

    return Checkout()
