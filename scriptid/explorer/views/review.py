"""The queue of pages whose script or handwriting is in doubt, the least sure first."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from scriptid.explorer.site import Row, TheSite
from scriptid.index import sql
from scriptid.index.queries.filters import DOUBTFUL_HANDWRITING, DOUBTFUL_SCRIPT

router = APIRouter()

# Doubts of the script come before doubts of handwriting alone, which cost an archive less.
# A correction holds for every copy of a scan, so only one of them is queued.
_QUEUE = f"""
    SELECT page_id, document, page,
        if({DOUBTFUL_SCRIPT}, confidence, 1 + handwritten_confidence) AS rank
    FROM summary WHERE {DOUBTFUL_SCRIPT} OR {DOUBTFUL_HANDWRITING}
    QUALIFY row_number() OVER (PARTITION BY coalesce(content, page_id) ORDER BY page_id) = 1
"""


@router.get("/review")
def review(request: Request, site: TheSite) -> Response:
    return site.show(request, "page", mode="review")


@router.get("/api/queue")
def queue(
    site: TheSite,
    reviewer: str,
    rank: Annotated[float, Query(ge=-1, le=2)] = -1,
    page_id: str = "",
) -> Row:
    """Return the pages that follow a `rank` and `page_id`, and how many follow in all."""
    found = site.summarised(f"""
        SELECT *, count(*) OVER () AS waiting FROM ({_QUEUE})
        WHERE (rank, page_id) > ('{rank}'::DOUBLE, {sql.literals([page_id])})
        ORDER BY rank, page_id LIMIT {site.claims.enough()}
    """)
    waiting = found[0]["waiting"] if found else 0
    return {"pages": site.claims.take(found, reviewer), "waiting": waiting}
