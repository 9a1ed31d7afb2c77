"""The archive at a glance. Each figure counts by the condition of the search that it links to."""

from fastapi import APIRouter, Request, Response

from scriptid.explorer.site import TheSite
from scriptid.explorer.views.search import KINDS

router = APIRouter()

COUNTED = ("handwritten", "doubtful", "doubtful handwriting", "failed")


@router.get("/")
def overview(request: Request, site: TheSite) -> Response:
    counts = ", ".join(f'sum(if({KINDS[kind]}, n, 0))::BIGINT AS "{kind}"' for kind in COUNTED)
    rows = site.summarised(f"""
        SELECT script, sum(n)::BIGINT AS pages, {counts} FROM summary
        GROUP BY script ORDER BY pages DESC, script
    """)
    return site.show(request, "overview", rows=rows, kinds=COUNTED)
