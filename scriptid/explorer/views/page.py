"""One page in the viewer: its record for the browser's JavaScript, and its corrections."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from scriptid.explorer.database import Row, is_one_of, rows
from scriptid.explorer.site import CurrentSite, NotFound, Site
from scriptid.explorer.views.forms import PageAddress, PageStep
from scriptid.explorer.views.images import tiling
from scriptid.index.queries.filters import DOUBTFUL_HANDWRITING, DOUBTFUL_SCRIPT
from scriptid.index.queries.search import find_hits, hit_boxes
from scriptid.pipeline.correcting import correct

router = APIRouter()

_LINE_COLUMNS = '"order", x, y, width, height, polygon, script, confidence, handwritten, corrected'


@router.get("/page")
def show_page(
    request: Request, site: CurrentSite, address: Annotated[PageAddress, Query()]
) -> Response:
    """Show the viewer, set to browse a document from this page. It fetches each record itself."""
    with site.connect() as database:
        pages = site.pages_where(database, is_one_of("document", address.document))
        numbers = [row["page"] for row in rows(database, f"SELECT page FROM {pages} ORDER BY page")]
    if address.page not in numbers:
        raise _no_such_page(address)
    return site.show(request, "page", mode="browse", place=address, numbers=numbers)


@router.get("/api/page")
def page_record(site: CurrentSite, address: Annotated[PageAddress, Query()]) -> Row:
    """Return a page with its `lines`, its `text`, and the boxes of the sought words as `hits`."""
    row = find_page(site, address)
    is_on_page = is_one_of("page_id", row["page_id"])
    regions = site.table("regions", [row["shard"]])
    texts = site.table("text", [row["shard"]])
    lines = site.rows(f"""
        SELECT {_LINE_COLUMNS} FROM {regions} WHERE {is_on_page} AND level = 'line' ORDER BY "order"
    """)
    transcript = site.rows(f'FROM {texts} WHERE {is_on_page} ORDER BY "order"')
    may_have_hits = bool(address.text.strip() and transcript)
    return row | {
        "lines": lines,
        "text": [{"order": line["order"], "text": line["text"]} for line in transcript],
        "hits": hit_boxes(transcript, address.text, address.partial) if may_have_hits else [],
    }


@router.get("/api/hits")
def next_page_with_hits(site: CurrentSite, address: Annotated[PageAddress, Query()]) -> int | None:
    """Return the document's next page that has the text. After the last comes the first."""
    hits = find_hits(
        site.store, address.text, document=address.document, partial=address.partial
    ).rows
    lines = hits.select(["document", "page"]).to_pylist()
    # The name was taken as a pattern, which also matches the documents below it.
    numbers = [line["page"] for line in lines if line["document"] == address.document]
    later = [number for number in numbers if number > address.page]
    return min(later or numbers, default=None)


@router.post("/api/correct")
def correct_page(site: CurrentSite, step: PageStep) -> Row:
    """Store a step, and return its outcome with the page's new `record`."""
    return store_step(site, step) | {"record": page_record(site, step.address())}


def store_step(site: Site, step: PageStep) -> Row:
    """Store a step as a correction. Return the page's new `revision`, and any `warning`.

    This raises `StaleCorrection` if the page has changed since the person saw it.
    """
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


def find_page(site: Site, address: PageAddress) -> Row:
    """Return a row of `pages`, with its tiles and what a reviewer has still to settle."""
    with site.connect() as database:
        pages = site.pages_where(database, is_one_of("document", address.document))
        found = rows(
            database,
            f"""
            SELECT * EXCLUDE text_amounts, {DOUBTFUL_SCRIPT} AS asks_script,
                {DOUBTFUL_HANDWRITING} AS asks_handwritten
            FROM {pages} WHERE page = {address.page}
            """,
        )
    if not found:
        raise _no_such_page(address)
    row = found[0]
    return row | {"tiling": tiling(row) if row["status"] == "ok" else None}


def _no_such_page(address: PageAddress) -> NotFound:
    return NotFound(f"The index has no page {address.page} in {address.document}.")
