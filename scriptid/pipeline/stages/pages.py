"""From an opened page to its record."""

from collections.abc import Callable, Sequence
from typing import Any

from scriptid.archive import PageRef
from scriptid.errors import UnreadablePage
from scriptid.records import Analysis, Page, Region, Scan, fields_of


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
        answer["handwritten"] = _is_handwritten(analysis.regions)
        return _page(ref, **size, **answer, model=model), analysis
    except UnreadablePage as error:
        return failed_page(ref, str(error)), None


def failed_page(ref: PageRef, error: str) -> Page:
    return _page(ref, status="failed", error=error)


def _is_handwritten(regions: Sequence[Region]) -> bool:
    lines = (region for region in regions if region.level == "line")
    return sum(max(r.width, r.height) * (1 if r.handwritten else -1) for r in lines) > 0


def _page(ref: PageRef, **answer: Any) -> Page:
    names = "document", "page", "item", "label", "canvas", "source", "time", "until"
    return Page(**{name: getattr(ref, name) for name in names}, **answer)
