"""What every job says of its run."""

from dataclasses import dataclass, field

FAILURES_SHOWN = 10


@dataclass(frozen=True)
class Failure:
    source: str
    page: int
    error: str

    def __str__(self) -> str:
        return f"{self.source}, page {self.page}: {self.error}"


@dataclass(kw_only=True)
class JobSummary:
    """A job adds its own counts, and a `__str__` that gives them in one line."""

    run: str = ""
    pages_failed: int = 0
    first_failures: list[Failure] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)  # on the clock, for each step

    @property
    def has_failures(self) -> bool:
        return self.pages_failed > 0
