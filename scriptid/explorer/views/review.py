"""The queue of doubtful pages, which several people can work through at once."""

import threading
import time
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from scriptid.explorer.site import Row, Site, TheSite
from scriptid.explorer.views.search import condition_of_kind
from scriptid.index import sql

router = APIRouter()

BATCH = 12
CLAIM_SECONDS = 300  # for which a page is left to the person who was given it

_claiming = threading.Lock()


@router.get("/review")
def review(request: Request, site: TheSite) -> Response:
    return site.show(request, "page", record=None)


@router.get("/api/queue")
def queue(
    site: TheSite,
    reviewer: str,
    confidence: Annotated[float, Query(ge=-1, le=1)] = -1,
    page_id: str = "",
) -> Row:
    """Return the next pages after a `confidence` and `page_id`, and how many there are in all."""
    after = f"(confidence, page_id) > ('{confidence}'::DOUBLE, {sql.literals([page_id])})"
    found = site.summarised(f"""
        SELECT page_id, document, page, confidence, count(*) OVER () AS waiting FROM summary
        WHERE {condition_of_kind("doubtful")} AND {after}
        ORDER BY confidence, page_id LIMIT {len(site.claims) + BATCH}
    """)
    return {"pages": _claim(site, found, reviewer), "waiting": found[0]["waiting"] if found else 0}


def _claim(site: Site, pages: list[Row], reviewer: str) -> list[Row]:
    """Pass over other people's pages, unless there are no others."""
    with _claiming:
        now, claims = time.monotonic(), site.claims
        for page_id in [page_id for page_id, (_, end) in claims.items() if end < now]:
            del claims[page_id]
        free = [p for p in pages if claims.get(p["page_id"], (reviewer,))[0] == reviewer][:BATCH]
        claims.update({page["page_id"]: (reviewer, now + CLAIM_SECONDS) for page in free})
    return free or pages[:BATCH]
