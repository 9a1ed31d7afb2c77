"""Turns a page's bytes into gray pixels, as few of them as the caller can use.

Each decoder is imported when its format is first met, so that listing an archive needs none.
"""

from typing import Protocol

from scriptid.archive.signatures import IMAGE_KINDS, kind_of
from scriptid.errors import UnreadablePage
from scriptid.records import Scan
from scriptid.storage.blobs import Blob

BOOK_KINDS = frozenset({"pdf", "djvu"})


class Book(Protocol):
    """A PDF or DjVu file."""

    def labels(self) -> list[str | None]:
        """Return each page's label, or None where it has none."""

    def scan(self, index: int) -> Scan: ...


def open_book(blob: Blob) -> Book:
    if kind_of(blob.head()) == "djvu":
        from scriptid.archive.formats.djvu import DjVu

        return DjVu(blob)
    from scriptid.archive.formats.pdf import Pdf

    return Pdf(blob)


def open_page(blob: Blob) -> Scan:
    """Open a file that is expected to hold one page."""
    kind = kind_of(blob.head())
    if kind == "TIFF":
        from scriptid.archive.formats import tiff, tiff_directories

        pages = tiff_directories.pages(blob)
        if pages[-1] == tiff_directories.LOST:
            raise UnreadablePage(tiff_directories.BROKEN)
        _expect_one(len(pages))
        return tiff.open_tiff(blob, pages[0])
    if kind in BOOK_KINDS:
        book = open_book(blob)
        _expect_one(len(book.labels()))
        return book.scan(0)
    if kind in IMAGE_KINDS:
        from scriptid.archive.formats.images import open_image

        return open_image(blob.whole(), kind)
    raise UnreadablePage("not an image in a known format" if blob.size else "the file is empty")


def _expect_one(pages: int) -> None:
    if pages != 1:
        raise UnreadablePage(f"holds {pages} pages where one was expected: index it on its own")
