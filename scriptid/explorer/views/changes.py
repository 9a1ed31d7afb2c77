"""What changes from any of the index's models to any other, and the verdict on the newer."""

from fastapi import APIRouter, Request, Response

from scriptid.assessment.models import model_names
from scriptid.assessment.verdict import judge
from scriptid.assessment.wording import verdict_in_words
from scriptid.explorer.paging import screen_of_few
from scriptid.explorer.site import NotFound, Number, TheSite, is_one_of, rows
from scriptid.index import sql
from scriptid.index.manifest import Manifest

router = APIRouter()

MOST_JUDGED = 100  # of the pages that are fixed or broken. `diff --json` has them all


@router.get("/changes")
def changes(
    request: Request,
    site: TheSite,
    old: str = "",
    new: str = "",
    move: str = "",
    screen: Number = 1,
) -> Response:
    """`move` is one kind of change, as the summary of changes words it."""
    manifest = Manifest.load(site.store)
    names = model_names(site.store, manifest)
    if len(names) < 2:
        return site.show(request, "changes", names=names)
    # By default, the newest model is held against the one in use, or else the one before it.
    *earlier, newest = names
    new = new or newest
    old = old or (manifest.settings.model if manifest.settings.model in earlier else earlier[-1])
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
        one_a_page = f"""(
            FROM changed WHERE {is_one_of("move", move) if move else "true"}
            QUALIFY row_number() OVER (PARTITION BY page_id ORDER BY change != 'script') = 1
        )"""
        cards = screen_of_few(database, one_a_page, "true", screen)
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
