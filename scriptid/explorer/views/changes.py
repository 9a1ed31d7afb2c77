"""What changes from any of the index's models to any other, and the verdict on the newer."""

from fastapi import APIRouter, Request, Response

from scriptid.assessment.models import model_names
from scriptid.assessment.verdict import judge
from scriptid.assessment.wording import verdict_in_words
from scriptid.explorer.database import is_one_of, rows
from scriptid.explorer.paging import screen_of_few
from scriptid.explorer.site import CurrentSite, NotFound, ScreenNumber
from scriptid.index import sql
from scriptid.index.manifest import Manifest

router = APIRouter()

MOST_JUDGED = 100  # fixed or broken pages that are listed. `diff --json` has them all


@router.get("/changes")
def show_changes(
    request: Request,
    site: CurrentSite,
    old: str = "",
    new: str = "",
    move: str = "",
    screen: ScreenNumber = 1,
) -> Response:
    """Show the verdict on two models, their kinds of change, and a screen of the changed pages.

    `old` and `new` are fingerprints. `move` keeps the pages to one kind of change: see
    `changes_summary`.
    """
    manifest = Manifest.load(site.store)
    names = model_names(site.store, manifest)
    if len(names) < 2:
        return site.show(request, "changes", names=names)
    # By default, the newest model is held against the one in use, or else the one before it.
    *earlier, newest = names
    new = new or newest
    in_use = manifest.settings.model
    old = old or (in_use if in_use in earlier else earlier[-1])
    if unknown := {old, new} - names.keys():
        raise NotFound(f"The index has no model {min(unknown)}.")
    with sql.connect(site.store) as database:
        database.register("changed", site.changes(old, new).rows())
        moves = rows(
            database,
            """
            SELECT move, change, was, becomes, count(*) AS pages FROM changed
            GROUP BY move, change, was, becomes
            ORDER BY change != 'script', change, pages DESC, move
            """,
        )
        # A page that changes in several ways gets one card, for its script if that changes.
        changed_pages = f"""(
            FROM changed WHERE {is_one_of("move", move) if move else "true"}
            QUALIFY row_number() OVER (PARTITION BY page_id ORDER BY change != 'script') = 1
        )"""
        cards = screen_of_few(database, changed_pages, screen)
    verdict = judge(site.store, manifest, old, new)
    return site.show(
        request,
        "changes",
        names=names,
        old=old,
        new=new,
        move=move,
        moves=moves,
        screen=cards,
        verdict=verdict_in_words(verdict),
        judged=verdict.pages[:MOST_JUDGED].to_pylist(),
        judged_in_all=len(verdict.pages),
    )
