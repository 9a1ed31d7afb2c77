"""Refuses a run before any work, if nothing that it needs is installed."""

from functools import partial

from scriptid.errors import ScriptidError
from scriptid.execution import Pool
from scriptid.exports.pages import Patterns
from scriptid.index import sql
from scriptid.index.queries.rows import select
from scriptid.recognition.engines import ENGINES
from scriptid.recognition.options import advice
from scriptid.recognition.reading.languages import language_route, languages_of
from scriptid.recognition.routes import RouteTable
from scriptid.recognition.worker import lacking
from scriptid.scripts import NO_TEXT
from scriptid.storage.store import Store


def require_engines(pool: Pool, store: Store, table: RouteTable, document: Patterns) -> None:
    """While any page can be read the run goes on, and its summary names what the others lack."""
    with sql.connect(store) as database:
        pages = select(database, store, "page", {"document": document})
        kinds = database.sql(f"""
            SELECT DISTINCT script, coalesce(handwritten, false) FROM {pages}
            WHERE script != '{NO_TEXT}'
        """).fetchall()
    lacks, needed = pool.call(partial(lacking, table)), set[str]()
    for script, handwritten in kinds:
        if (route := table.find_reader(script, handwritten, False)).runner in ENGINES:
            languages = languages_of(script) if route.is_stock else ()
            others = filter(None, (language_route(route, script, code) for code in languages))
            if not lacks.keys() >= {route, *others}:
                return
            needed |= {lacks[route], route.package or lacks[route]}
    if needed:
        raise ScriptidError(f"Nothing that is installed can read these pages. {advice(needed)}")
