"""The archive at a glance. Each figure counts by the condition of the search that it links to."""

from fastapi import APIRouter, Request, Response

from scriptid.explorer.site import TheSite
from scriptid.index.queries.statistics import KINDS, main_scripts

router = APIRouter()


@router.get("/")
def overview(request: Request, site: TheSite) -> Response:
    with site.connect() as database:
        scripts = main_scripts(database, "summary", weight="n")
    kinds = {kind: sum(each.kinds[kind] for each in scripts) for kind in KINDS}
    return site.show(request, "overview", rows=scripts, kinds=kinds)
