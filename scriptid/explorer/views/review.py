"""The queue of pages whose script or handwriting is in doubt, the least sure first."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from scriptid.explorer.database import Row, rows
from scriptid.explorer.site import CurrentSite
from scriptid.index import sql
from scriptid.index.queries.filters import DOUBTFUL_HANDWRITING, DOUBTFUL_SCRIPT

router = APIRouter()

# A doubtful script has a `rank` from 0 to 1. Doubtful handwriting matters less, and has 1 to 2.
# A correction holds for every copy of a scan, so only one of them is queued.
_QUEUE = f"""
    SELECT page_id, document, page,
        if({DOUBTFUL_SCRIPT}, confidence, 1 + handwritten_confidence) AS rank
    FROM summary WHERE {DOUBTFUL_SCRIPT} OR {DOUBTFUL_HANDWRITING}
    QUALIFY row_number() OVER (PARTITION BY coalesce(content, page_id) ORDER BY page_id) = 1
"""


@router.get("/review")
def show_review(request: Request, site: CurrentSite) -> Response:
    return site.show(request, "page", mode="review")


@router.get("/api/queue")
def pages_to_review(
    site: CurrentSite,
    reviewer: str,
    rank: Annotated[float, Query(ge=-1, le=2)] = -1,
    page_id: str = "",
) -> Row:
    """Return a reviewer's next batch of doubtful `pages`, and how many are `waiting` in all.

    Both start after the `rank` and `page_id` of the last page that the reviewer was given.
    The batch is reserved for this reviewer, and avoids the pages that others have reserved.
    `waiting` counts those too.
    """
    statement = f"""
        SELECT *, count(*) OVER () AS waiting FROM ({_QUEUE})
        WHERE (rank, page_id) > ('{rank}'::DOUBLE, {sql.literals([page_id])})
        ORDER BY rank, page_id LIMIT {site.reservations.pages_to_fetch()}
    """
    with site.connect() as database:
        pages = rows(database, statement)
    waiting = pages[0]["waiting"] if pages else 0
    return {"pages": site.reservations.take(pages, reviewer), "waiting": waiting}
