"""What an export format is: a file for each page, for each document, or for the whole index."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

from scriptid.records import Page

if TYPE_CHECKING:  # the command line lists the formats, and must not wait for these
    from scriptid.archive import Archive
    from scriptid.exports.content import PageContent
    from scriptid.exports.pages import IndexedPage

FailedPage = tuple[Page, str]  # a page that could not be exported, and the cause


@dataclass(frozen=True)
class PageFormat:
    """A format with a file for each page, as `DOCUMENT/0001.SUFFIX`."""

    suffix: str
    render: Callable[[PageContent], bytes]
    # Give this only if the file names an image, whose pixels its coordinates count. Such a format
    # can be exported with `--images`, and the METS file then states this type.
    media_type: str | None = None
    needs_text: bool = False  # a page that OCR has not read gets no file
    needs_web_image: bool = False  # with a base URL, a browser must be able to load each page


class PageFiles(NamedTuple):
    """Where a page's files lie below OUT."""

    stem: str  # their path without a suffix
    image: str | None  # the path of its image, if OUT has one


@dataclass(frozen=True)
class DocumentContent:
    """All that a `DocumentFormat` is given to make one document's file."""

    # Each call yields the pages in order. They have regions and text if the format `needs_scans`.
    pages: Callable[[], Iterator[IndexedPage]]
    archive: Archive
    # The document's row of the table `documents`, unless the format `needs_scans`
    summary: dict[str, Any] = field(default_factory=dict)
    path: str = ""  # of the file, below OUT
    base_url: str | None = None  # at which OUT will be published
    replace_text: bool = False  # whether OCR's text replaces any that a source PDF has
    files: Mapping[str, PageFiles] = field(default_factory=dict)  # by page id


@dataclass(frozen=True)
class DocumentFormat:
    """A format with a file for each document, as `DOCUMENT/NAME`."""

    name: str
    # Writes the file. It may return the pages that it had to leave out.
    write: Callable[[DocumentContent, BinaryIO], Sequence[FailedPage] | None]
    needs_scans: bool = False  # the file holds the pages themselves, and not just a summary
    needs_base_url: bool = False  # without one, the file is not written


@dataclass(frozen=True)
class IndexContent:
    """All that an `IndexFormat` is given to make its file."""

    index: str
    patterns: Sequence[str] | None  # of the documents that are exported, or None for all
    base_url: str | None
    archive: str
    path: str  # of the file, below OUT
    # Takes a name such as `manifest.json`, and returns that file's path for each document with one
    documents_with: Callable[[str], dict[str, str]]


@dataclass(frozen=True)
class IndexFormat:
    """A format with one file for the whole export."""

    name: str
    write: Callable[[IndexContent, BinaryIO], None]
    needs_base_url: bool = False


FileFormat = PageFormat | DocumentFormat | IndexFormat
Format = FileFormat | tuple[FileFormat, ...]
