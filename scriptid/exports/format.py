"""What an export format is: a file for each page, for each document, or for the whole index."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, BinaryIO

if TYPE_CHECKING:  # the command line lists the formats, and must not wait for these
    from scriptid.archive import Archive
    from scriptid.exports.content import PageContent
    from scriptid.exports.pages import Indexed
    from scriptid.records import Page


@dataclass(frozen=True)
class PageFormat:
    """A file for each page, as `DOCUMENT/0001.SUFFIX`."""

    suffix: str
    render: Callable[[PageContent], bytes]
    media_type: str | None = None  # of a format whose coordinates count the pixels of an image file
    needs_text: bool = False


@dataclass(frozen=True)
class DocumentContent:
    pages: Callable[[], Iterator[Indexed]]  # with regions and text if the format `needs_scans`
    archive: Archive
    summary: dict[str, Any] = field(default_factory=dict)  # its row of `documents`
    path: str = ""  # of the file, below OUT
    base_url: str | None = None  # at which OUT will be published
    replace_text: bool = False  # a source's own text gives way to what OCR has read


@dataclass(frozen=True)
class DocumentFormat:
    """A file for each document, as `DOCUMENT/NAME`."""

    name: str
    # It may return the pages whose scans it could not read, each with the cause.
    write: Callable[[DocumentContent, BinaryIO], Sequence[tuple[Page, str]] | None]
    needs_scans: bool = False


@dataclass(frozen=True)
class IndexContent:
    index: str
    patterns: Sequence[str] | None  # of the documents that are exported
    base_url: str | None = None


@dataclass(frozen=True)
class IndexFormat:
    """One file for the whole export."""

    name: str
    write: Callable[[IndexContent, BinaryIO], None]


FileFormat = PageFormat | DocumentFormat | IndexFormat
Format = FileFormat | tuple[FileFormat, ...]
