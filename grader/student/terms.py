"""The course's own limits and points, which a handout carries so that checks match grading."""

import dataclasses
import json
from typing import Any

from grader.paths import PUBLIC_TESTS
from grader.runner.limits import Limits

TERMS = PUBLIC_TESTS / "terms.json"


def terms_text(limits: Limits, points: dict[str, float], technique_points: float) -> str:
    terms = {"limits": dataclasses.asdict(limits), "points": points}
    return json.dumps(terms | {"technique_points": technique_points}, indent=1) + "\n"


def course_terms() -> dict[str, Any]:
    """Arguments for an Examiner. A checkout belongs to no course, and keeps the defaults."""
    if not TERMS.exists():
        return {}
    terms = json.loads(TERMS.read_text(encoding="utf-8"))
    return terms | {"limits": Limits(**terms["limits"])}
