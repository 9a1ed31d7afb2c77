"""Finds a page's existing text: in its PDF, or in a file that is named after it or its book."""

import re
from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from scriptid.archive import Archive, PageRef
from scriptid.archive.containers.opener import Opener
from scriptid.archive.references import File
from scriptid.errors import CHANGED, Unavailable, UnreadablePage
from scriptid.recognition.audit.folders import Folders
from scriptid.recognition.audit.text_files import PageText, pages_in
from scriptid.storage.names import printable, stem_of, suffix_of
from scriptid.storage.urls import is_web

if TYPE_CHECKING:
    from scriptid.archive.formats.pdf.file import PdfFile

# The Internet Archive keeps the text of `ID_jp2.zip` in `ID_hocr.html` and `ID_djvu.xml`.
_IMAGE_SET = re.compile(r"(.+?)_(?:(?:orig_|raw_)?(?:jp2|tif|jpg)|images)(?:\.zip|\.tar)?/")


class Text(NamedTuple):
    text: str
    source: str  # the file that it is in


class TextFinder:
    def __init__(self, archive: Archive) -> None:
        self._opener = Opener(archive)
        self._folders = Folders(self._opener)
        self._parsed = lru_cache(4)(self._parse)
        self._pdf = lru_cache(1)(self._open_pdf)

    def find(self, ref: PageRef) -> Text | None:
        """Return a page's existing text, from the first place that has any."""
        return next(self._texts(ref), None)

    def _texts(self, ref: PageRef) -> Iterator[Text]:
        scan = ref.file
        index = max(ref.frame - 1, 0)  # of the page in its file
        count = None if ref.frame > 0 else 1  # the pages of the scan's file, where known
        if suffix_of(scan.path) == "pdf":
            count, layer = self._layer(scan, index)
            if layer.strip():
                yield Text(layer, ref.source)
        if is_web(self._opener.archive.url_of(scan.steps[0])):
            return  # a web server lists no folders
        for file in self._folders.texts_of(scan):
            pages = self._pages(file)
            # A book's text with other page breaks, or none, says nothing of any one page.
            if len(pages) == count or (count is None and len(pages) > max(index, 1)):
                yield _text(pages[index], file)
        yield from self._in_text_of_book(scan)

    def _in_text_of_book(self, scan: File) -> Iterator[Text]:
        """Yield the pages with the scan's leaf number, of a book from the Internet Archive."""
        book = _IMAGE_SET.match(scan.path)
        leaf = _leaf(scan.path)
        if not (book and leaf):
            return
        for file in self._folders.texts_named(book[1], scan):
            for page in self._pages(file):
                if _leaf(page.image) == leaf:
                    yield _text(page, file)

    def _layer(self, scan: File, index: int) -> tuple[int, str]:
        """Return a PDF's number of pages, and the text of one of them."""
        with self._pdf(scan._replace(label=None, detail=())).document() as document:
            if index >= len(document):
                raise Unavailable(CHANGED)
            with closing(document[index]) as page, closing(page.get_textpage()) as text:
                return len(document), text.get_text_range()

    def _open_pdf(self, scan: File) -> "PdfFile":
        from scriptid.archive.formats.pdf.file import PdfFile

        return PdfFile(self._opener.blob(scan))

    def _pages(self, file: File) -> list[PageText]:
        if isinstance(pages := self._parsed(file), str):
            raise UnreadablePage(f"{printable(file.path)}: {pages}")
        return pages

    def _parse(self, file: File) -> list[PageText] | str:
        """Return a damaged file's error, so that it is not parsed again for each of its pages."""
        try:
            return pages_in(file.path, self._opener.blob(file))
        except UnreadablePage as error:
            return str(error)


def _text(page: PageText, file: File) -> Text:
    return Text(" ".join(page.parts), printable(file.path))


def _leaf(path: str) -> str:
    """Return the number that ends a file's name, at a fixed width, or else an empty string."""
    number = re.search(r"\d+$", stem_of(path))
    return number[0].zfill(8) if number else ""
