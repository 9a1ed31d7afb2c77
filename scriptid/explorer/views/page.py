"""One page in the viewer: its record for the browser's script, and its corrections."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from scriptid.errors import UsageError
from scriptid.explorer.site import NotFound, Row, Site, TheSite, is_one_of, rows
from scriptid.explorer.views.images import tiling
from scriptid.index.queries.filters import DOUBTFUL_HANDWRITING, DOUBTFUL_SCRIPT
from scriptid.index.queries.search import find_hits, hit_boxes
from scriptid.pipeline.correcting import correct

router = APIRouter()

_LINE = '"order", x, y, width, height, polygon, script, confidence, handwritten, corrected'


class Sought(BaseModel):
    """The text that is marked on the page."""

    text: str = ""
    partial: bool = False


class Place(Sought):
    document: str
    page: int = Field(ge=1, lt=2**31)


class Step(BaseModel):
    """What a person says, or else the name of a step of theirs to `undo`."""

    step: str = Field(pattern="^[0-9a-f]{32}$")
    undo: str | None = None
    script: str | None = None
    handwritten: bool | None = None
    rotation: int | None = None
    author: str = Field("", max_length=100)

    def arguments(self) -> dict[str, Any]:
        """Return the step as arguments of `correct`."""
        said = self.model_dump(include={"script", "handwritten", "rotation"}, exclude_none=True)
        if not said and not self.undo:
            raise UsageError("The step says nothing, and names no step to undo.")
        return said | {"step": self.step, "undo": self.undo, "author": self.author.strip() or None}


class Seen(BaseModel):
    """The scan that a step is about, with the corrections that it had."""

    document: str
    page: int
    page_id: str
    content: str | None
    revision: str | None
    model: str | None
    corrected: bool


class Line(BaseModel):
    x: int
    y: int
    width: int
    height: int
    order: int


class PageStep(Step, Sought):
    seen: Seen
    line: Line | None = None

    def place(self) -> Place:
        seen = self.seen
        return Place(document=seen.document, page=seen.page, text=self.text, partial=self.partial)


@router.get("/page")
def page(request: Request, site: TheSite, place: Annotated[Place, Query()]) -> Response:
    with site.connect() as database:
        pages = site.pages_where(database, is_one_of("document", place.document))
        numbers = [row["page"] for row in rows(database, f"SELECT page FROM {pages} ORDER BY page")]
    if place.page not in numbers:
        raise _no_such_page(place)
    return site.show(request, "page", mode="browse", place=place, numbers=numbers)


@router.get("/api/page")
def record(site: TheSite, place: Annotated[Place, Query()]) -> Row:
    """Return a page with its lines and its text, and the words in it that are sought."""
    row = find_page(site, place)
    own = is_one_of("page_id", row["page_id"])
    regions = site.table("regions", [row["shard"]])
    texts = site.table("text", [row["shard"]])
    lines = site.rows(f"SELECT {_LINE} FROM {regions} WHERE {own} AND level = 'line' ORDER BY 1")
    transcript = site.rows(f'FROM {texts} WHERE {own} ORDER BY "order"')
    is_marked = bool(place.text.strip() and transcript)
    return row | {
        "lines": lines,
        "text": [{"order": line["order"], "text": line["text"]} for line in transcript],
        "hits": hit_boxes(transcript, place.text, place.partial) if is_marked else [],
    }


@router.get("/api/hits")
def next_page_with_hits(site: TheSite, place: Annotated[Place, Query()]) -> int | None:
    """Return the document's next page that has the text. After the last comes the first."""
    hits = find_hits(site.store, place.text, document=place.document, partial=place.partial).rows
    lines = hits.select(["document", "page"]).to_pylist()
    numbers = [line["page"] for line in lines if line["document"] == place.document]
    later = [number for number in numbers if number > place.page]
    return min(later or numbers, default=None)


@router.post("/api/correct")
def correct_page(site: TheSite, step: PageStep) -> Row:
    return store_step(site, step) | {"record": record(site, step.place())}


def store_step(site: Site, step: PageStep) -> Row:
    """Return the page's `revision` after the step, and any `warning`."""
    seen = step.seen
    done = correct(
        site.store.url,
        seen.document,
        seen.page,
        line=step.line.model_dump() if step.line else None,
        seen=[seen.model_dump()],
        **step.arguments(),
    )
    return {"revision": done.revisions.get(seen.page, seen.revision), "warning": done.warning}


def find_page(site: Site, place: Place) -> Row:
    """Return a row of `pages`, with its tiles and what a reviewer has still to settle."""
    with site.connect() as database:
        pages = site.pages_where(database, is_one_of("document", place.document))
        found = rows(
            database,
            f"""
            SELECT * EXCLUDE text_amounts, {DOUBTFUL_SCRIPT} AS asks_script,
                {DOUBTFUL_HANDWRITING} AS asks_handwritten
            FROM {pages} WHERE page = {place.page}
            """,
        )
    if not found:
        raise _no_such_page(place)
    row = found[0]
    return row | {"tiling": tiling(row) if row["status"] == "ok" else None}


def _no_such_page(place: Place) -> NotFound:
    return NotFound(f"The index has no page {place.page} in {place.document}.")
