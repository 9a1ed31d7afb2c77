"""From an opened page to its record."""

from collections.abc import Callable, Sequence
from typing import Any

from scriptid.archive import PageRef, Unavailable
from scriptid.errors import ScriptidError
from scriptid.records import Analysis, Page, Region, Scan, fields_of


def label_page(
    ref: PageRef, scan: Scan | Exception, analyse: Callable[[Scan], Analysis], model: str
) -> tuple[Page, bytes | None]:
    """Return a page's record and segmentation. Trouble fails the page, or raises if it may pass."""
    try:
        if isinstance(scan, Exception):
            raise scan
        size = {"width": scan.width, "height": scan.height, "dpi": scan.dpi}
        answer = fields_of(analyse(scan))
        segmentation = answer.pop("segmentation")
        del answer["sample"]
        answer["handwritten"] = _is_handwritten(answer["regions"])
        return _page(ref, **size, **answer, model=model), segmentation
    except Unavailable:
        raise
    except MemoryError as error:
        raise Unavailable("not enough memory to analyse this page") from error
    except Exception as error:  # whatever one page provokes, it costs no other page
        return failed_page(ref, cause_of(error)), None


def failed_page(ref: PageRef, error: str) -> Page:
    return _page(ref, status="failed", error=error)


def cause_of(error: Exception) -> str:
    expected = isinstance(error, ScriptidError)
    return str(error) if expected else f"unexpected {type(error).__name__}: {error}"


def _is_handwritten(regions: Sequence[Region]) -> bool:
    lines = (region for region in regions if region.level == "line")
    return sum(max(r.width, r.height) * (1 if r.handwritten else -1) for r in lines) > 0


def _page(ref: PageRef, **answer: Any) -> Page:
    place = {
        name: getattr(ref, name)
        for name in ("document", "page", "item", "label", "canvas", "source", "time", "until")
    }
    return Page(**place, **answer)
