"""The archive's error rates, and the view in which people check the drawn pages.

A person who sees the model's answer tends to agree with it, so the browser is never sent it.
"""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from scriptid.assessment import sample
from scriptid.assessment.measuring import accuracy
from scriptid.assessment.wording import statement
from scriptid.explorer.site import Row, TheSite
from scriptid.explorer.views.page import PageStep, Place, find_page, store_step
from scriptid.index.corrections.log import PageLabels
from scriptid.scripts import NO_TEXT

router = APIRouter()

# The columns that say nothing of a page's script or writing
_NEUTRAL = (
    *("document", "page", "page_id", "label", "source", "status", "error", "time", "until"),
    *("width", "height", "rotation", "tiling", "content", "model", "revision", "corrected"),
)


class Draw(BaseModel):
    pages: int = Field(ge=1, le=100_000)


@router.get("/accuracy")
def rates(request: Request, site: TheSite) -> Response:
    found = accuracy(site.store.url)
    return site.show(request, "accuracy", found=found, statement=statement(found))


@router.post("/api/draw")
def draw(site: TheSite, asked: Draw) -> None:
    sample.draw(site.store, asked.pages)


@router.get("/check")
def check(request: Request, site: TheSite) -> Response:
    return site.show(request, "page", mode="check")


@router.get("/api/check/queue")
def queue(site: TheSite, reviewer: str, page_id: str = "") -> Row:
    """Return the pages that follow a `page_id`. An id is a hash, so their order is random."""
    waiting = {
        page.page_id: {"page_id": page.page_id, "document": page.document, "page": page.page}
        for page in sample.drawn_pages(site.store)
        if page.page_id > page_id and any(_questions(page.truth).values())
    }
    pages = [waiting[each] for each in sorted(waiting)]
    return {"pages": site.claims.take(pages, reviewer), "waiting": len(pages)}


@router.get("/api/check/page")
def record(site: TheSite, place: Annotated[Place, Query()]) -> Row:
    """Return a page with only those labels that people have given it since it was drawn."""
    row = find_page(site, place)
    said = sample.check_of(site.store, row["content"])
    neutral = {name: row[name] for name in _NEUTRAL}
    return neutral | said._asdict() | _questions(said) | {"lines": [], "text": [], "hits": []}


@router.post("/api/check/correct")
def correct_page(site: TheSite, step: PageStep) -> Row:
    return store_step(site, step) | {"record": record(site, step.place())}


def _questions(said: PageLabels) -> dict[str, bool]:
    return {
        "asks_script": said.script is None,
        "asks_handwritten": said.handwritten is None and said.script != NO_TEXT,
    }
