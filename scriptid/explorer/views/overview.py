"""The archive at a glance. Each figure counts by the condition of the search that it links to."""

from fastapi import APIRouter, Request, Response

from scriptid.explorer.site import CurrentSite
from scriptid.index.queries.statistics import KINDS

router = APIRouter()


@router.get("/")
def show_overview(request: Request, site: CurrentSite) -> Response:
    scripts = site.main_scripts()
    kinds = {kind: sum(each.kinds[kind] for each in scripts) for kind in KINDS}
    return site.show(request, "overview", rows=scripts, kinds=kinds)
