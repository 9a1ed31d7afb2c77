"""What the routes need installed. A run is refused before any work if it can read nothing."""

from collections.abc import Collection, Mapping, Sequence

from scriptid.errors import ScriptidError
from scriptid.index import sql
from scriptid.index.queries.rows import select
from scriptid.recognition.engines import ENGINES
from scriptid.recognition.options import advice
from scriptid.recognition.reading.languages import language_routes, routes_with_languages
from scriptid.recognition.routes import Route, RouteTable
from scriptid.scripts import NO_TEXT
from scriptid.storage.store import Store


def lacking(tables: Collection[RouteTable]) -> dict[Route, str]:
    """Return what this machine lacks for each route that it cannot run."""
    routes = {route for table in tables for route in routes_with_languages(table)}
    engines = {name: ENGINES.get(name) for name in {route.runner for route in routes}}
    lacks = {}
    for route in routes:
        if (engine := engines[route.runner]) and (lack := engine.lacks(route)):
            lacks[route] = lack
    return lacks


def require_engines(
    store: Store,
    tables: Collection[RouteTable],
    lacks: Mapping[Route, str],
    patterns: Sequence[str] | None,
) -> None:
    """Raise an error that says what to install, if none of the chosen pages can be read.

    While any page can, the run goes on, and its summary names what the others lack.
    """
    if not lacks:
        return
    with sql.connect(store) as database:
        pages = select(database, store, "page", {"document": patterns})
        kinds = database.sql(f"""
            SELECT DISTINCT script, coalesce(handwritten, false) FROM {pages}
            WHERE script != '{NO_TEXT}'
        """).fetchall()
    needed = set[str]()
    for table in tables:
        for script, handwritten in kinds:
            route = table.find_reader(script, handwritten, False)
            if route.is_server:
                return
            if route.runner not in ENGINES:
                continue
            if any(each not in lacks for each in [route, *language_routes(route, script)]):
                return
            needed |= {lacks[route], route.package or lacks[route]}
    if needed:
        raise ScriptidError(f"Nothing that is installed can read these pages. {advice(needed)}")
