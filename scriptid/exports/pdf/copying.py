"""Copies a page from the PDF that holds it, with all that it draws."""

import logging
from contextlib import ExitStack
from typing import Any

import pikepdf
from pikepdf import Name

from scriptid.archive import Original, PageRef
from scriptid.errors import UnreadablePage

logger = logging.getLogger(__name__)


class PageCopier:
    """Copies pages into `target`. Call `close` only after saving that, which reads the sources."""

    def __init__(self, target: pikepdf.Pdf) -> None:
        self._target = target
        self._open_files = ExitStack()
        self._sources: dict[str, pikepdf.Pdf | None] = {}  # by path. None if qpdf cannot open it

    def copy(self, ref: PageRef, original: Original) -> tuple[pikepdf.Page, int] | None:
        """Append a page, and return it with the size in bytes of its images and forms.

        Return None if its file cannot be copied from. Some that PDFium still draws are too damaged
        for qpdf.
        """
        source = self._source(ref, original)
        if source is None or original.index >= len(source.pages):
            return None
        sheet = source.pages[original.index]
        try:
            sheet.remove_unreferenced_resources()  # some files list every image on every page
            size = _stream_bytes(sheet.obj.get(Name.Resources), seen=set())
            self._target.pages.append(sheet)
            if Name.OCProperties in source.Root:  # without these, hidden layers would show
                layers = source.make_indirect(source.Root.OCProperties)
                self._target.Root.OCProperties = self._target.copy_foreign(layers)
        except pikepdf.PdfError as error:
            raise UnreadablePage(f"damaged PDF: {error}") from error
        return self._target.pages[-1], size

    def close(self) -> None:
        self._open_files.close()

    def _source(self, ref: PageRef, original: Original) -> pikepdf.Pdf | None:
        """Return the PDF that holds a page. Each is opened, or found damaged, only once."""
        if original.open and ref.source not in self._sources:
            try:
                file: Any = self._open_files.enter_context(original.open())
                self._sources[ref.source] = self._open_files.enter_context(pikepdf.open(file))
            except (pikepdf.PdfError, pikepdf.PasswordError) as error:
                logger.info(
                    "Drawing the pages of %s, which cannot be copied: %s", ref.source, error
                )
                self._sources[ref.source] = None
        return self._sources.get(ref.source)


def _stream_bytes(resources: Any, seen: set[tuple[int, int]]) -> int:
    """Add up the lengths of the images and forms in some resources, nested ones included.

    `seen` collects the numbers of their objects, so that each counts once.
    """
    total = 0
    for drawn in (resources or {}).get("/XObject", {}).values():
        if isinstance(drawn, pikepdf.Stream) and drawn.objgen not in seen:
            seen.add(drawn.objgen)
            total += int(drawn.get(Name.Length, 0)) + _stream_bytes(drawn.get(Name.Resources), seen)
    return total
