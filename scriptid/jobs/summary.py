"""The fields that the summaries of all jobs share."""

from dataclasses import dataclass, field

FAILURES_SHOWN = 10  # in a summary's `first_failures`


@dataclass(frozen=True)
class Failure:
    """A page that failed, and why."""

    source: str
    page: int
    error: str

    def __str__(self) -> str:
        return f"{self.source} (page {self.page} of its document): {self.error}"


@dataclass(kw_only=True)
class JobSummary:
    """The base of each job's summary, which adds its own counts and a one-line `__str__`."""

    run: str = ""
    pages_failed: int = 0
    first_failures: list[Failure] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)  # on the clock, for each step

    @property
    def has_failures(self) -> bool:
        return self.pages_failed > 0
