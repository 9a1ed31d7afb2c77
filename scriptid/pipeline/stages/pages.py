"""Turns an opened page into its record, for `identify` and for `index` alike."""

from collections.abc import Callable
from typing import Any

from scriptid.archive import PageRef
from scriptid.errors import UnreadablePage
from scriptid.records import Analysis, Page, Scan, fields_of


def label_page(
    ref: PageRef, scan: Scan | Exception, analyse: Callable[[Scan], Analysis], model: str
) -> tuple[Page, Analysis | None]:
    """Analyse a page, and return its record with the analysis. `model` is a fingerprint.

    `scan` may be the error that opening the page gave. A damaged page gets a failed record and no
    analysis. Any other error is raised, since it may be temporary.
    """
    try:
        if isinstance(scan, Exception):
            raise scan
        size = {"width": scan.width, "height": scan.height, "dpi": scan.dpi}
        analysis = analyse(scan)
        answer = fields_of(analysis)
        del answer["segmentation"], answer["sample"]
        answer["handwritten"] = analysis.handwritten
        return _page(ref, **size, **answer, model=model), analysis
    except UnreadablePage as error:
        return failed_page(ref, str(error)), None


def failed_page(ref: PageRef, error: str) -> Page:
    return _page(ref, status="failed", error=error)


def _page(ref: PageRef, **answer: Any) -> Page:
    """Return a record with the fields that name a page, and those of an `answer`."""
    names = "document", "page", "item", "label", "canvas", "source", "time", "until"
    return Page(**{name: getattr(ref, name) for name in names}, **answer)
