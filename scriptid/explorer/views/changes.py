"""The pages whose script changed from one model to the next."""

from fastapi import APIRouter, Request, Response

from scriptid.explorer.paging import screen_of_few
from scriptid.explorer.site import Number, TheSite, is_one_of, rows
from scriptid.index import sql

router = APIRouter()


@router.get("/changes")
def changes(
    request: Request, site: TheSite, models: str = "", move: str = "", screen: Number = 1
) -> Response:
    """`models` is two fingerprints, and `move` two scripts, each pair joined by a hyphen."""
    with sql.connect(site.store) as database:
        database.register("moved", site.changes.rows())
        pairs = rows(
            database, "SELECT models, count(*) AS pages FROM moved GROUP BY 1 ORDER BY 2 DESC, 1"
        )
        own = is_one_of("models", models := models or (pairs[0]["models"] if pairs else ""))
        moves = rows(
            database,
            f"""
            SELECT move, was_script, script, count(*) AS pages FROM moved WHERE {own}
            GROUP BY ALL ORDER BY pages DESC, move
            """,
        )
        wanted = f"{own} AND {is_one_of('move', move)}" if move else own
        cards = screen_of_few(database, "moved", wanted, screen)
    chosen = {"models": models, "move": move}
    return site.show(request, "changes", 200, pairs=pairs, moves=moves, screen=cards, **chosen)
