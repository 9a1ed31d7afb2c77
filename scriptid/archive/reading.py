from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from scriptid.archive.discovery import discover
from scriptid.archive.errors import Unavailable, parsing
from scriptid.archive.expansion import expand
from scriptid.archive.references import Archive, Document, PageRef
from scriptid.errors import UnreadablePage
from scriptid.records import Scan

Opened = tuple[PageRef, Scan | UnreadablePage | Unavailable]


@dataclass
class _Scan:
    width: int
    height: int
    dpi: float | None
    gray: Any

    def pixels(self, scale: float) -> Any:
        return self.gray


def read(archive: Archive, pages: Iterable[PageRef]) -> Iterator[Opened]:
    """Yield each page with its scan, or with the error that it met, in the order given."""
    import numpy
    import pypdfium2
    from PIL import Image

    for page in pages:
        try:
            with parsing("image"):
                url = archive.url_of(page.source)
                if page.frame:
                    image = pypdfium2.PdfDocument(url)[page.frame - 1].render(300 / 72).to_pil()
                else:
                    image = Image.open(url)
                scan = _Scan(image.width, image.height, None, numpy.asarray(image.convert("L")))
            yield page, scan
        except UnreadablePage as error:
            yield page, error


def read_file(place: object) -> Iterator[Opened]:
    """Yield the pages of one file, whose `source` starts with the name as it was given."""
    archive = Archive.at(place)
    for document in discover(archive):
        if isinstance(document, Document):
            pages = (page for page in expand(archive, document) if isinstance(page, PageRef))
            for page, scan in read(archive, pages):
                yield replace(page, document=str(place), source=str(place)), scan
