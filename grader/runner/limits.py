"""What a student's code may use."""

from dataclasses import dataclass

MB = 2**20
MAX_SOURCE_BYTES = MB // 2


@dataclass(frozen=True)
class Limits:
    cpu_seconds: float = 8  # per task, over all of its checks
    wall_seconds: float = 12  # likewise; time spent queueing for a core is not counted
    memory_mb: float = 1024  # on top of Python and the libraries
    output_kb: float = 2  # printing kept per call; the rest is dropped at no cost
    result_mb: float = 16
    file_mb: float = 32  # all files in the scratch folder together
    libraries: tuple[str, ...] = ()  # packages that the course allows beyond the usual ones


@dataclass
class Budget:
    """Time that one task, or one top-level statement, has had and may have."""

    cpu_limit: float
    wall_limit: float
    cpu: float = 0
    wall: float = 0

    @classmethod
    def of(cls, limits: Limits, share: float = 1) -> "Budget":
        return cls(limits.cpu_seconds * share, limits.wall_seconds * share)

    def overrun(self) -> str | None:
        if self.cpu > self.cpu_limit:
            return f"was still running after {self.cpu_limit:g} s of CPU time"
        if self.wall > self.wall_limit:
            return f"was still running or waiting after {self.wall_limit:g} s"
        return None
