"""An index at a glance."""

from dataclasses import dataclass

from scriptid.index import sql
from scriptid.index.manifest import Settings, open_index
from scriptid.storage.store import Location, Store


@dataclass(frozen=True)
class ScriptCount:
    script: str
    pages: int  # with this as their main script
    pages_with: int  # with this script anywhere
    documents: int  # with a page that has this as its main script


@dataclass(frozen=True)
class Stats:
    archive: str | None
    settings: Settings
    documents: int
    pages: int
    pages_failed: int
    scripts: tuple[ScriptCount, ...]
    models: dict[str, int]  # pages by the model that answered


def stats(index: Location) -> Stats:
    """Count an index's documents and pages, by script and by model."""
    store, manifest = open_index(index)
    with sql.connect(store) as database:
        table = sql.table(store, "pages")
        database.execute(f"""
            CREATE TEMP TABLE kinds AS
            SELECT document, status, model, script, count(*) AS pages FROM {table} GROUP BY ALL;
            CREATE TEMP TABLE found AS
            SELECT script, count(*) AS pages_with
            FROM (SELECT unnest(scripts).script AS script FROM {table}) GROUP BY script
        """)
        [(documents, pages, failed)] = database.sql("""
            SELECT count(DISTINCT document), coalesce(sum(pages), 0),
                coalesce(sum(pages) FILTER (status = 'failed'), 0)
            FROM kinds
        """).fetchall()
        scripts = database.sql("""
            SELECT script, coalesce(pages, 0), coalesce(pages_with, pages), coalesce(documents, 0)
            FROM found FULL JOIN (
                SELECT script, sum(pages) AS pages, count(DISTINCT document) AS documents
                FROM kinds WHERE script NOT NULL GROUP BY script
            ) USING (script) ORDER BY 2 DESC, 3 DESC, script
        """).fetchall()
        models = database.sql(
            "SELECT model, sum(pages) FROM kinds WHERE model NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1"
        ).fetchall()
    counts = tuple(ScriptCount(*row) for row in scripts)
    return Stats(
        manifest.archive, manifest.settings, documents, pages, failed, counts, dict(models)
    )


def tally(store: Store) -> tuple[dict[str, int], int]:
    """Return the pages by main script, and how many have changed since they were corrected."""
    with sql.connect(store) as database:
        rows = database.sql(f"""
            SELECT script, count(*), count(*) FILTER (source_changed)
            FROM {sql.table(store, "pages")} WHERE script NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1
        """).fetchall()
    return {script: pages for script, pages, _ in rows}, sum(changed for *_, changed in rows)
