"""Copies a page from the PDF that holds it, with all that it draws."""

import logging
from contextlib import ExitStack
from typing import Any

import pikepdf
from pikepdf import Name

from scriptid.archive import Original, PageRef
from scriptid.errors import UnreadablePage

log = logging.getLogger(__name__)
INVISIBLE = 3  # the text rendering mode of recognised text
_SHOWS_TEXT = {"Tj", "TJ", "'", '"'}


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

    def copy(self, index: int, drop_hidden_text: bool) -> tuple[pikepdf.Page, int]:
        """Append a page, and return it with the bytes that it holds."""
        page, root = self._source.pages[index], self._source.Root
        try:
            page.remove_unreferenced_resources()  # some files list every image on every page
            size = _stream_bytes(page.obj.get(Name.Resources), set())
            if drop_hidden_text:
                _drop_hidden_text(self._source, page.obj, False, set())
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


def _drop_hidden_text(
    pdf: pikepdf.Pdf, holder: Any, is_hidden: bool, seen: set[tuple[int, int]]
) -> None:
    """Take earlier OCR out of a page or form, so that each word is found once."""
    seen.add(holder.objgen)
    forms = holder.get(Name.Resources, {}).get("/XObject", {})
    steps, kept, saved = pikepdf.parse_content_stream(holder), [], []
    for step in steps:
        match str(step.operator), [*step.operands]:
            case "q", _:
                saved.append(is_hidden)
            case "Q", _ if saved:
                is_hidden = saved.pop()
            case "Tr", [mode]:
                is_hidden = mode == INVISIBLE
            case "Do", [Name() as name] if isinstance(form := forms.get(name), pikepdf.Stream):
                if form.get(Name.Subtype) == Name.Form and form.objgen not in seen:
                    _drop_hidden_text(pdf, form, is_hidden, seen)
            case operator, _ if is_hidden and operator in _SHOWS_TEXT:
                continue
        kept.append(step)
    if len(kept) < len(steps):
        content = pikepdf.unparse_content_stream(kept)
        if isinstance(holder, pikepdf.Stream):
            holder.write(content)
        else:
            holder.Contents = pdf.make_stream(content)
