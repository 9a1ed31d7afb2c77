"""The archive's error rates, and the view in which people check the drawn pages.

A person who sees the model's answer tends to agree with it, so the browser is never sent it.
"""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from scriptid.assessment import sample
from scriptid.assessment.measuring import accuracy
from scriptid.assessment.wording import statement
from scriptid.explorer.database import Row
from scriptid.explorer.site import CurrentSite
from scriptid.explorer.views.forms import Draw, PageAddress, PageStep
from scriptid.explorer.views.page import find_page, store_step
from scriptid.index.corrections.log import PageLabels
from scriptid.scripts import NO_TEXT

router = APIRouter()

# The columns that say nothing of a page's script or writing
_NEUTRAL_COLUMNS = (
    *("document", "page", "page_id", "label", "source", "status", "error", "time", "until"),
    *("width", "height", "rotation", "tiling", "content", "model", "revision", "corrected"),
)


@router.get("/accuracy")
def show_accuracy(request: Request, site: CurrentSite) -> Response:
    measured = accuracy(site.store.url)
    return site.show(request, "accuracy", accuracy=measured, statement=statement(measured))


@router.post("/api/draw")
def draw(site: CurrentSite, asked: Draw) -> None:
    sample.draw(site.store, asked.pages)


@router.get("/check")
def show_checking(request: Request, site: CurrentSite) -> Response:
    return site.show(request, "page", mode="check")


@router.get("/api/check/queue")
def pages_to_check(site: CurrentSite, reviewer: str, page_id: str = "") -> Row:
    """Return a reviewer's next batch of drawn pages that lack an answer, and how many wait.

    They are those after `page_id`. An id is a hash, so their order is random.
    """
    waiting = {
        page.page_id: {"page_id": page.page_id, "document": page.document, "page": page.page}
        for page in sample.drawn_pages(site.store)
        if page.page_id > page_id and any(_questions(page.truth).values())
    }
    pages = [waiting[each] for each in sorted(waiting)]
    return {"pages": site.reservations.take(pages, reviewer), "waiting": len(pages)}


@router.get("/api/check/page")
def blind_record(site: CurrentSite, address: Annotated[PageAddress, Query()]) -> Row:
    """Return a page for the viewer, with only the labels that people gave it after the draw."""
    row = find_page(site, address)
    labels = sample.check_of(site.store, row["content"])
    neutral = {name: row[name] for name in _NEUTRAL_COLUMNS}
    return neutral | labels._asdict() | _questions(labels) | {"lines": [], "text": [], "hits": []}


@router.post("/api/check/correct")
def store_check(site: CurrentSite, step: PageStep) -> Row:
    """Store a person's answer on a drawn page, and return the page as it now is."""
    return store_step(site, step) | {"record": blind_record(site, step.address())}


def _questions(labels: PageLabels) -> dict[str, bool]:
    """Return what is still to be asked about a page with these labels."""
    return {
        "asks_script": labels.script is None,
        "asks_handwritten": labels.handwritten is None and labels.script != NO_TEXT,
    }
