"""What an export format is: a file for each page, for each document, or for the whole index."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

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
    is_published: bool = False  # under a base URL, OUT must have a picture of each page


class PageFiles(NamedTuple):
    stem: str  # the path of a page's files below OUT, without their suffix
    picture: str | None  # its path, if OUT has one


@dataclass(frozen=True)
class DocumentContent:
    pages: Callable[[], Iterator[Indexed]]  # with regions and text if the format `needs_scans`
    archive: Archive
    summary: dict[str, Any] = field(default_factory=dict)  # its row of `documents`
    path: str = ""  # of the file, below OUT
    base_url: str | None = None  # at which OUT will be published
    replace_text: bool = False  # a source's own text gives way to what OCR has read
    files: Mapping[str, PageFiles] = field(default_factory=dict)  # by page id


@dataclass(frozen=True)
class DocumentFormat:
    """A file for each document, as `DOCUMENT/NAME`."""

    name: str
    # It may return the pages whose scans it could not read, each with the cause.
    write: Callable[[DocumentContent, BinaryIO], Sequence[tuple[Page, str]] | None]
    needs_scans: bool = False
    needs_base_url: bool = False  # without one, it is not written


@dataclass(frozen=True)
class IndexContent:
    index: str
    patterns: Sequence[str] | None  # of the documents that are exported
    base_url: str | None
    archive: str
    path: str  # of the file, below OUT
    # Given the name of a document's own file, returns its path for each document that OUT has it of
    documents_with: Callable[[str], dict[str, str]]


@dataclass(frozen=True)
class IndexFormat:
    """One file for the whole export."""

    name: str
    write: Callable[[IndexContent, BinaryIO], None]
    needs_base_url: bool = False


FileFormat = PageFormat | DocumentFormat | IndexFormat
Format = FileFormat | tuple[FileFormat, ...]
