"""What the routes need installed. A run is refused before any work if it can read nothing."""

from collections.abc import Collection, Mapping, Sequence

from scriptid.errors import ScriptidError
from scriptid.index import sql
from scriptid.index.queries.rows import select
from scriptid.recognition.engines import ENGINES
from scriptid.recognition.options import advice
from scriptid.recognition.reading.languages import (
    language_route,
    languages_of,
    routes_with_languages,
)
from scriptid.recognition.routes import Route, RouteTable
from scriptid.scripts import NO_TEXT
from scriptid.storage.store import Store


def lacking(tables: Collection[RouteTable]) -> dict[Route, str]:
    """Return what this machine lacks for each route that it cannot run."""
    routes = {route for table in tables for route in routes_with_languages(table)}
    engines = {name: ENGINES.get(name) for name in {route.runner for route in routes}}
    pairs = ((route, engines[route.runner]) for route in routes)
    return {route: lack for route, engine in pairs if engine and (lack := engine.lacks(route))}


def require_engines(
    store: Store,
    tables: Collection[RouteTable],
    lacks: Mapping[Route, str],
    patterns: Sequence[str] | None,
) -> None:
    """While any page can be read the run goes on, and its summary names what the others lack."""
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
            if route.runner in ENGINES:
                languages = languages_of(script) if route.is_stock else ()
                others = filter(None, (language_route(route, script, code) for code in languages))
                if not lacks.keys() >= {route, *others}:
                    return
                needed |= {lacks[route], route.package or lacks[route]}
    if needed:
        raise ScriptidError(f"Nothing that is installed can read these pages. {advice(needed)}")
