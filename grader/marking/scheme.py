"""Everything besides the file itself that decides a score."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from grader.errors import UserError
from grader.paths import HIDDEN_TESTS, PACKAGE, SOLUTIONS
from grader.runner import confine
from grader.runner.limits import Limits
from grader.tasks import Unit


@dataclass(frozen=True)
class Scheme:
    unit: Unit
    seed: int = 0
    limits: Limits = field(default_factory=Limits)
    points: dict[str, float] = field(default_factory=dict)  # where not the table's
    technique_points: float = 0
    confined: bool = True

    @property
    def suite(self) -> Path:
        return HIDDEN_TESTS / f"test_{self.unit.name}.py"

    @property
    def max_scores(self) -> dict[str, float]:
        return {t.name: float(self.points.get(t.name, t.points)) for t in self.unit.tasks}

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever the same file could get another result."""
        names = [task.name for task in self.unit.tasks]
        files = [
            self.suite,
            SOLUTIONS / f"{self.unit.name}.py",
            SOLUTIONS / "expected" / f"{self.unit.name}.py",
            *(SOLUTIONS / "catalogue" / f"{name}.toml" for name in names),
            *(
                f
                for part in ("runner", "checks", "marking")
                for f in sorted((PACKAGE / part).glob("*.py"))
            ),
        ]
        rows = [(t.name, t.advice, t.memory_mb, self.max_scores[t.name]) for t in self.unit.tasks]
        limits = [float(limit) for limit in vars(self.limits).values()]
        digest = hashlib.sha256(repr((self.seed, limits, self.technique_points, rows)).encode())
        for file in files:
            digest.update(file.read_bytes())
        return digest.hexdigest()

    def require_confinement(self) -> None:
        if self.confined and (reason := confine.unavailable()):
            raise UserError(
                f"Students' code cannot be confined here: {reason}.\n"
                "Grade on Linux 5.13 or newer with Landlock on and libseccomp installed "
                "(a virtual machine, Docker or WSL 2 may do).\n"
                "If you trust every file, gplab's --unconfined runs them with your own rights."
            )
