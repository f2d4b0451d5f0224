"""Everything besides the file itself that decides a score."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from grader.errors import UserError
from grader.paths import PACK, PACKAGE
from grader.runner import confine, libraries
from grader.runner.limits import Limits
from grader.scoring.files import digest
from grader.tasks import DEFAULT_JITTER, Unit


@dataclass(frozen=True)
class GradingSettings:
    unit: Unit  # with the course's points and rules
    seed: int = 0
    confined: bool = True

    @cached_property
    def fingerprint(self) -> str:
        """Of what the course has chosen and written. An upgrade of gplab leaves it as it is."""
        rules = self.unit.rules
        chosen = {k: v for k, v in vars(rules.limits).items() if v != getattr(Limits, k)}
        chosen |= {"jitter": rules.jitter} if rules.jitter != DEFAULT_JITTER else {}
        chosen |= {t.name: sorted(t.credit.items()) for t in self.unit.tasks if t.credit}
        points = float(rules.technique_points), self.unit.max_scores
        return digest((self.seed, chosen, points, self._contents(shipped=False)))

    @cached_property
    def version(self) -> str:
        """Of gplab's own part in a score."""
        code = [file.read_bytes() for file in sorted(PACKAGE.glob("[!p]*/**/*.py"))]  # not pack/
        return digest(b"".join([*code, *self._contents(shipped=True)]))

    def _contents(self, shipped: bool) -> list[bytes]:
        tasks = (task for task in self.unit.tasks if (task.root == PACK) == shipped)
        files: list[Path] = [f for t in tasks for f in (t.solution, t.table, t.hidden_tests)]
        return [file.read_bytes().replace(b"\r\n", b"\n") for file in files if file.exists()]

    def require_all(self) -> None:
        """Stop, before any code runs, if grading would not be safe or fair here."""
        libraries.modules_of(self.unit.rules.limits.libraries)
        for task in (task for task in self.unit.tasks if not task.hidden_tests.exists()):
            raise UserError(
                f"{task.hidden_tests} is missing. A task needs at least one hidden test."
            )
        if self.confined and (reason := confine.unavailable()):
            raise UserError(
                f"Students' code cannot be confined here: {reason}.\n"
                "Grade on Linux 5.13 or newer with Landlock on and libseccomp installed "
                "(a virtual machine, Docker or WSL 2 may do).\n"
                "If you trust every file, gplab's --unconfined runs them with your own rights."
            )
