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
    """A page of a file, before it is opened."""

    label: str | None = None
    position: tuple[Any, ...] = ()  # numbers or strings by which `scan` finds it again
    error: str | None = None  # why it cannot be read
    span: tuple[float, float] | None = None  # a video frame's `time` and `until`


class PagedFile(Protocol):
    def frames(self) -> Iterable[Frame]:
        """Yield the pages. If a document's listing raises, a failed page follows those so far."""

    def scan(self, index: int, position: tuple[Any, ...]) -> Raster:
        """Open a page, counted from 0. Any process may, without having called `frames`."""


@dataclass(frozen=True)
class Format:
    name: str
    suffixes: set[str]  # in lower case, without the dot
    signature: bytes  # a regular expression that matches from the start of the first 2 KB
    open: Callable[[Blob], PagedFile]
    # A file is a page of its folder, unless it holds several or is always a document.
    holds: Literal["one page", "pages", "a document"] = "one page"
    # Of an XML format: a pattern that is looked for further in, where the signature does not match.
    element: bytes | None = None
    # Names what else decides a file's pages, apart from its bytes.
    finder: Callable[[], str] = str


@cache
def known() -> dict[str, Format]:
    return dict(Registry(__name__, "FORMAT"))


def one_page(open_scan: Callable[[bytes], Raster]) -> Callable[[Blob], PagedFile]:
    """Make a format's `open` from a function of a whole file's bytes."""
    return partial(_OnePage, open_scan)


@dataclass(frozen=True)
class _OnePage:
    open_scan: Callable[[bytes], Raster]
    blob: Blob

    def frames(self) -> list[Frame]:
        return [Frame()]

    def scan(self, index: int, position: tuple[Any, ...]) -> Raster:
        scan = self.open_scan(data := self.blob.whole())
        scan.content = lambda: [data]
        return scan
