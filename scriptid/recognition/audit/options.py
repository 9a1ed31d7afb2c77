"""What a run of `scriptid audit` is asked to do."""

# ruff: noqa: RUF009

from dataclasses import dataclass

from scriptid.jobs.options import DOCUMENT_HELP, JobOptions, Location, Names, option


@dataclass(frozen=True)
class AuditOptions(JobOptions):
    index: Location
    document: Names | None = option(DOCUMENT_HELP, "PATTERN")
