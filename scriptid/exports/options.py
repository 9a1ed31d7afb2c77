"""What a run of `scriptid export` is asked to do, and what it reports."""

# ruff: noqa: RUF009

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from scriptid.errors import UsageError
from scriptid.exports.formats import FORMATS
from scriptid.jobs.options import DOCUMENT_HELP, JobOptions, Location, Names, flag, option
from scriptid.jobs.summary import Failure, JobSummary

NAMES_SHOWN = 20  # the most files or documents that a printed summary lists
_BASE_URL = re.compile(r"https?://[^\s/?#]+[^\s?#]*", re.IGNORECASE)


@dataclass(frozen=True)
class FolderOptions(JobOptions):
    """The options of every job that writes into OUT, which are `export` and `ocr`."""

    index: Location
    out: Location
    document: Names | None = option(DOCUMENT_HELP, "PATTERN")
    replace_text: bool | None = option(
        "In a PDF, replace even good text that a page already has. OUT remembers this."
    )


@dataclass(frozen=True)
class ExportOptions(FolderOptions):
    """The options of `scriptid export`. Making them checks the format and the base URL."""

    format: str = option("The format to write.", f"[{'|'.join(FORMATS)}]")
    images: bool = flag("Also write the images and a METS file: an OCR-D workspace.")
    base_url: str | None = option(
        "Where OUT will be published, which IIIF manifests need. OUT remembers this.", "URL"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.format not in FORMATS:
            problem = f"There is no format {self.format!r}" if self.format else "Give a --format"
            raise UsageError(f"{problem}. Use one of: {', '.join(FORMATS)}.")
        if self.base_url is not None and not _BASE_URL.fullmatch(self.base_url):
            raise UsageError(
                "--base-url takes the address of a folder on the web, such as "
                "https://example.org/iiif/, with no spaces, query or fragment."
            )


@dataclass(kw_only=True)
class FolderSummary(JobSummary):
    """What `export` and `ocr` both report about the files in OUT."""

    files_deleted: int = 0  # of pages that have been renamed, renumbered or pruned
    # Files below OUT that have a page's name, and are not as scriptid wrote them
    left_alone: list[str] = field(default_factory=list)

    def about_files(self) -> Iterator[str]:
        """Yield the printed lines about files that were deleted or left alone, if there are any."""
        if self.files_deleted:
            yield f"Files deleted, of pages that have moved or gone: {self.files_deleted:,}"
        if self.left_alone:
            yield (
                "Files left alone, as somebody else wrote or changed them: "
                f"{len(self.left_alone):,}. Delete one to have it written."
            )
            yield from (f"  {path}" for path in self.left_alone[:NAMES_SHOWN])
        if len(self.left_alone) > NAMES_SHOWN:
            yield "  and more, which --json lists"


@dataclass(kw_only=True)
class Exported(FolderSummary):
    """The summary of an export. Its `pages_failed` are those that had failed in the index."""

    files: int = 0  # written by this run
    pages_without_text: int = 0  # unread or unreadable, where the format is one for text
    scans_unread: int = 0  # needed from the archive, which could not give them
    first_unread: list[Failure] = field(default_factory=list)

    @property
    def has_failures(self) -> bool:
        return self.scans_unread > 0

    def __str__(self) -> str:
        return f"Files written: {self.files:,}"
