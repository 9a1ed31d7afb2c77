"""Copies a page from the PDF that holds it, with all that it draws."""

import logging
from contextlib import ExitStack
from typing import Any

import pikepdf
from pikepdf import Name

from scriptid.archive import Original, PageRef
from scriptid.errors import UnreadablePage

log = logging.getLogger(__name__)


class PageCopier:
    def __init__(self, target: pikepdf.Pdf) -> None:
        self._target, self._files = target, ExitStack()
        self._sources: dict[str, pikepdf.Pdf | None] = {}
        self._source = target

    def open(self, ref: PageRef, original: Original) -> bool:
        """Choose the file to copy from. Some that PDFium still draws are too damaged for qpdf."""
        if original.open and ref.source not in self._sources:
            try:
                file: Any = self._files.enter_context(original.open())
                self._sources[ref.source] = self._files.enter_context(pikepdf.open(file))
            except (pikepdf.PdfError, pikepdf.PasswordError) as error:
                log.info("Drawing the pages of %s, which cannot be copied: %s", ref.source, error)
                self._sources[ref.source] = None
        if (source := self._sources.get(ref.source)) is None or original.index >= len(source.pages):
            return False
        self._source = source
        return True

    def copy(self, index: int) -> tuple[pikepdf.Page, int]:
        """Append a page, and return it with the bytes that it holds."""
        page, root = self._source.pages[index], self._source.Root
        try:
            page.remove_unreferenced_resources()  # some files list every image on every page
            size = _stream_bytes(page.obj.get(Name.Resources), set())
            self._target.pages.append(page)
            if Name.OCProperties in root:  # or else hidden layers would show
                layers = self._source.make_indirect(root.OCProperties)
                self._target.Root.OCProperties = self._target.copy_foreign(layers)
        except pikepdf.PdfError as error:
            raise UnreadablePage(f"damaged PDF: {error}") from error
        return self._target.pages[-1], size

    def close(self) -> None:
        self._files.close()


def _stream_bytes(resources: Any, seen: set[tuple[int, int]]) -> int:
    total = 0
    for drawn in (resources or {}).get("/XObject", {}).values():
        if isinstance(drawn, pikepdf.Stream) and drawn.objgen not in seen:
            seen.add(drawn.objgen)
            total += int(drawn.get(Name.Length, 0)) + _stream_bytes(drawn.get(Name.Resources), seen)
    return total
