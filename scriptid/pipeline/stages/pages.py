"""From an opened page to its record."""

from collections.abc import Callable
from typing import Any

from scriptid.archive import PageRef
from scriptid.errors import UnreadablePage
from scriptid.records import Analysis, Page, Scan, fields_of


def label_page(
    ref: PageRef, scan: Scan | Exception, analyse: Callable[[Scan], Analysis], model: str
) -> tuple[Page, Analysis | None]:
    """Return a page's record and analysis. Trouble fails the page, or raises if it may pass."""
    try:
        if isinstance(scan, Exception):
            raise scan
        size = {"width": scan.width, "height": scan.height, "dpi": scan.dpi}
        answer = fields_of(analysis := analyse(scan))
        del answer["segmentation"], answer["sample"]
        answer["handwritten"] = analysis.handwritten
        return _page(ref, **size, **answer, model=model), analysis
    except UnreadablePage as error:
        return failed_page(ref, str(error)), None


def failed_page(ref: PageRef, error: str) -> Page:
    return _page(ref, status="failed", error=error)


def _page(ref: PageRef, **answer: Any) -> Page:
    names = "document", "page", "item", "label", "canvas", "source", "time", "until"
    return Page(**{name: getattr(ref, name) for name in names}, **answer)
