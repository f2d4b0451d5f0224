"""Everything besides the file itself that decides a score."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from grader.errors import UserError
from grader.marking.files import digest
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
        """Of what the course has chosen. An upgrade of gplab leaves it as it is."""
        limits = {k: float(v) for k, v in vars(self.limits).items() if v != getattr(Limits, k)}
        return digest((self.seed, limits, float(self.technique_points), self.max_scores))

    @cached_property
    def version(self) -> str:
        """Of gplab's own part in a score."""
        files = [
            self.suite,
            SOLUTIONS / f"{self.unit.name}.py",
            SOLUTIONS / "expected" / f"{self.unit.name}.py",
            *(SOLUTIONS / "catalogue" / f"{task.name}.toml" for task in self.unit.tasks),
            *sorted(PACKAGE.glob("*/*.py")),
            *sorted(PACKAGE.glob("course/*/*.py")),
        ]
        return digest(b"".join(file.read_bytes() for file in files))

    def require_confinement(self) -> None:
        if self.confined and (reason := confine.unavailable()):
            raise UserError(
                f"Students' code cannot be confined here: {reason}.\n"
                "Grade on Linux 5.13 or newer with Landlock on and libseccomp installed "
                "(a virtual machine, Docker or WSL 2 may do).\n"
                "If you trust every file, gplab's --unconfined runs them with your own rights."
            )
