"""What a user asks of a run. Plain data, so that it serves as the flow's parameter too."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self, TypedDict

from scriptid.errors import UsageError
from scriptid.pipeline.engine import Location

# A password before the host, or the parameters with which clouds and image servers sign a URL.
_SECRET = re.compile(
    r"://[^/?#]*@|://.*[?&][\w-]*(signature|sig|token|credential|key|password|secret)=", re.I
)


class Choices(TypedDict, total=False):
    """The keyword arguments of the public functions, which become `Options`."""

    model: Location | None
    expect: str | Iterable[str] | None
    words: bool | None
    include: str | Iterable[str] | None
    exclude: str | Iterable[str] | None
    workers: int | None
    scheduler: str | None
    retry_failed: bool
    allow_removals: bool
    moved: bool
    prune: bool
    only_below: float | None
    only_script: str | Iterable[str] | None
    only_document: str | Iterable[str] | None
    only_sample: int | None
    timeout: float
    rate: float
    progress: bool


@dataclass(frozen=True)
class IndexOptions:
    """For the five settings that an index remembers, None keeps what it has."""

    archive: str
    index: str
    model: str | None = None
    expect: list[str] | None = None
    words: bool | None = None
    include: list[str] | None = None
    exclude: list[str] | None = None
    workers: int | None = None
    scheduler: str | None = None
    retry_failed: bool = False
    allow_removals: bool = False
    moved: bool = False
    prune: bool = False
    only_below: float | None = None
    only_script: list[str] | None = None
    only_document: list[str] | None = None
    only_sample: int | None = None
    timeout: float = 120.0  # seconds for one page; the largest real ones take about ten
    rate: float = 5.0  # requests a second to one web server, from the whole cluster
    progress: bool = False

    @classmethod
    def of(cls, archive: Location, index: Location, choices: Choices) -> Self:
        fields: dict[str, Any] = {
            name: value for name, value in choices.items() if value is not None
        }
        for name in fields.keys() & {
            "expect",
            "include",
            "exclude",
            "only_script",
            "only_document",
        }:
            fields[name] = [fields[name]] if isinstance(fields[name], str) else [*fields[name]]
        if "model" in fields:
            fields["model"] = os.fspath(fields["model"])
        return cls(os.fspath(archive), os.fspath(index), **fields)

    @property
    def is_partial(self) -> bool:
        """Whether this is a rerun of some of the index's pages."""
        only = self.only_below, self.only_script, self.only_document, self.only_sample
        return any(choice is not None for choice in only)

    def __post_init__(self) -> None:
        if any(_SECRET.search(url or "") for url in (self.archive, self.index, self.model)):
            raise UsageError(
                "A URL holds a credential, which would end up in the index and in Prefect. "
                "Use the AWS settings or ~/.netrc instead."
            )
        if not self.archive or not self.index:
            raise UsageError("The archive and the index each need a path or URL.")
        if self.workers is not None and self.scheduler:
            raise UsageError("--workers sizes a local cluster, so it cannot go with --scheduler.")
        for name in ("workers", "timeout", "rate", "only_below", "only_sample"):
            if (value := getattr(self, name)) is not None and not value > 0:
                raise UsageError(f"--{name.replace('_', '-')} must be more than 0.")
        if (self.only_below or 0) > 1:
            raise UsageError("--only-below takes a confidence, from 0 to 1.")
        patterns = self.include is not None or self.exclude is not None
        if self.is_partial and (self.moved or self.prune or self.allow_removals or patterns):
            raise UsageError(
                "A rerun of some pages changes nothing else, so --only-* cannot go with --moved, "
                "--prune, --allow-removals, --include or --exclude."
            )
