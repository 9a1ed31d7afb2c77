"""One page in the viewer: its record for the page's script, and its corrections."""

from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from scriptid.explorer.palette import name_of
from scriptid.explorer.site import NotFound, Number, Row, Site, TheSite, is_one_of, rows
from scriptid.explorer.views.images import tiling
from scriptid.index.queries.search import hit_boxes
from scriptid.pipeline.correcting import correct

router = APIRouter()

_LINE = '"order", x, y, width, height, polygon, script, confidence, handwritten, corrected'


class Labels(BaseModel):
    """What a person says. Nothing at all undoes a step."""

    script: str | None = None
    handwritten: bool | None = None
    rotation: int | None = None
    author: str = Field("", max_length=100)

    def labels(self) -> dict[str, Any]:
        said = self.model_dump(include={"script", "handwritten", "rotation"})
        return said | {"author": self.author.strip() or None}


class Seen(BaseModel):
    document: str
    page: int
    page_id: str
    content: str | None
    revision: str | None
    model: str | None
    corrected: bool


class Correction(Labels):
    seen: Seen
    line: int | None = None
    text: str = ""


@router.get("/page")
def page(request: Request, site: TheSite, document: str, page: Number, text: str = "") -> Response:
    found = record(site, document, page, text)
    return site.show(request, "page", record=found)


@router.get("/api/page")
def record(site: TheSite, document: str, page: Number, text: str = "") -> Row:
    """Return a page with its neighbours, lines and text, and the words in it that match `text`."""
    with site.connect() as database:
        pages = site.pages_where(database, is_one_of("document", document))
        found = rows(
            database,
            f"""
            SELECT * EXCLUDE text_amounts, lag(page) OVER (ORDER BY page) AS previous,
                lead(page) OVER (ORDER BY page) AS next
            FROM {pages} QUALIFY page = {page}
            """,
        )
        if not found:
            raise NotFound(f"The index has no page {page} in {document}.")
        row = found[0]
        own, order = is_one_of("page_id", row["page_id"]), 'ORDER BY "order"'
        regions, texts = (site.table(name, [row["shard"]]) for name in ("regions", "text"))
        lines = rows(
            database, f"SELECT {_LINE} FROM {regions} WHERE {own} AND level = 'line' {order}"
        )
        transcript = rows(database, f"FROM {texts} WHERE {own} {order}")
    for labelled in (row, *lines, *(row["scripts"] or ())):
        labelled |= _shown(site, labelled["script"])
    return row | {
        "lines": lines,
        "text": [{name: line[name] for name in ("order", "text")} for line in transcript],
        "hits": hit_boxes(transcript, text) if text.strip() and transcript else [],
        "tiling": tiling(row) if row["status"] == "ok" else None,
    }


@router.post("/api/correct")
def correct_page(site: TheSite, said: Correction) -> Row:
    """Return the page as it now is, under the revision that this step gave it."""
    seen = said.seen
    done = correct(
        site.store.url, seen.document, seen.page, **said.labels(), line=said.line, seen=[dict(seen)]
    )
    revision = done.revisions.get(seen.page, seen.revision)
    news = {"revision": revision, "warning": done.warning, "is_changed": bool(done.revisions)}
    return record(site, seen.document, seen.page, said.text) | news


def _shown(site: Site, script: str | None) -> Row:
    return {"name": name_of(script), "colour": site.palette.colour(script)}
