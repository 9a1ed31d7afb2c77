"""The file formats. Each is one module here with a `FORMAT`, and needs no edit elsewhere.

Listing an archive imports all of these modules, so each imports its decoder only to open a file.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Literal, NamedTuple, Protocol

from scriptid.archive.decoding.raster import Raster
from scriptid.registry import Registry
from scriptid.storage.blobs import Blob


class Frame(NamedTuple):
    """One page of a file, before it is opened."""

    label: str | None = None
    position: tuple[Any, ...] = ()  # numbers or strings by which `scan` finds it again
    error: str | None = None  # why it cannot be read
    span: tuple[float, float] | None = None  # a video frame's `time` and `until`


class PagedFile(Protocol):
    """An open file of some format."""

    def frames(self) -> Iterable[Frame]:
        """Yield the pages in order. A document that raises midway keeps the pages so far."""

    def scan(self, index: int, position: tuple[Any, ...]) -> Raster:
        """Open a page by its index from 0 and its `Frame.position`.

        This is called in other processes, which have not called `frames`.
        """


@dataclass(frozen=True, kw_only=True)
class Format:
    """How to recognise a file format, and how to open it."""

    name: str  # for messages
    suffixes: set[str]  # in lower case, without the dot
    signature: bytes  # a regular expression that matches from the start of the first 2 KB
    open: Callable[[Blob], PagedFile]
    # "one page": a file is a page of its folder. "pages": the same, unless it proves to hold
    # several. "a document": a file is always a document of its own.
    holds: Literal["one page", "pages", "a document"] = "one page"
    # For an XML format, a pattern that is searched for further in, if the signature does not match.
    element: bytes | None = None
    # Returns the version of whatever else, apart from a file's bytes, decides what its pages are.
    paging_version: Callable[[], str] | None = None

    @property
    def is_document(self) -> bool:
        return self.holds == "a document"


@cache
def known() -> dict[str, Format]:
    """Return every format, by the name of its module."""
    return dict(Registry(__name__, "FORMAT"))


def one_page(open_scan: Callable[[bytes], Raster]) -> Callable[[Blob], PagedFile]:
    """Make a format's `open` from a function that takes a whole file's bytes."""
    return partial(_OnePageFile, open_scan)


@dataclass(frozen=True)
class _OnePageFile:
    """A file that is one page, whose digest is that of its bytes."""

    open_scan: Callable[[bytes], Raster]
    blob: Blob

    def frames(self) -> list[Frame]:
        return [Frame()]

    def scan(self, index: int, position: tuple[Any, ...]) -> Raster:
        data = self.blob.whole()
        scan = self.open_scan(data)
        scan.digest_parts = lambda: [data]
        return scan
