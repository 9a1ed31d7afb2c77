"""The counts of an index. `stats`, the report and the web page all take theirs from here."""

from dataclasses import dataclass

from scriptid.index import sql
from scriptid.index.manifest import Settings, open_index
from scriptid.index.queries.documents import documents
from scriptid.index.queries.filters import (
    DOUBTFUL_HANDWRITING,
    DOUBTFUL_SCRIPT,
    Filters,
    conditions,
)
from scriptid.scripts import NO_SCRIPT, NO_TEXT
from scriptid.storage.store import Location


def page_condition(filters: Filters) -> str:
    """Return the SQL condition on a row of `pages` for some of `query`'s filters."""
    return " AND ".join(conditions("page", filters, "")) or "true"


# The kinds of page that are counted, in the terms of `query`'s own filters
HAS_TEXT = f"script != '{NO_TEXT}'"
KINDS = {
    "handwritten": page_condition({"handwritten": True}),
    "doubtful": DOUBTFUL_SCRIPT,
    "doubtful handwriting": DOUBTFUL_HANDWRITING,
    "failed": page_condition({"failed": True}),
    "unreadable": page_condition({"unreadable": True}),
}


@dataclass(frozen=True)
class MainScript:
    """The pages that have one main script. That is None for the failed ones."""

    script: str | None
    pages: int
    share: float | None  # of the pages with text, and so None for blank and failed ones
    kinds: dict[str, int]  # how many of them are of each of `KINDS`


@dataclass(frozen=True)
class ScriptCount:
    """How many of an index's pages and documents are in one script."""

    script: str
    pages: int  # with this as their main script
    pages_with: int  # with this script anywhere
    documents: int  # with this as their main script
    documents_with: int  # with this among their `scripts`, which leave out stray lines
    share: float | None  # `pages`, of all the pages with text
    pages_handwritten: int
    documents_handwritten: int


@dataclass(frozen=True)
class Stats:
    """The counts of a whole index, as `stats` returns them."""

    archive: str | None
    settings: Settings
    documents: int
    pages: int
    pages_failed: int
    scripts: tuple[ScriptCount, ...]
    models: dict[str, int]  # pages by the model that answered
    pages_with_text: int
    pages_handwritten: int
    pages_doubtful: int
    pages_unreadable: int  # that `ocr` read too badly to publish
    documents_handwritten: int
    documents_mixed: int  # in several scripts


def main_scripts(database: sql.Database, pages: str, weight: str = "1") -> list[MainScript]:
    """Count pages by main script, with the commonest first.

    `pages` is the SQL of a table. If its rows are groups of pages, `weight` is the SQL for their
    sizes.
    """
    kinds = ", ".join(f"sum(if({condition}, {weight}, 0))" for condition in KINDS.values())
    rows = database.sql(f"""
        SELECT script, sum({weight}) AS pages,
            if({HAS_TEXT}, pages / sum(if({HAS_TEXT}, pages, 0)) OVER (), NULL), {kinds}
        FROM {pages} GROUP BY script ORDER BY pages DESC, script
    """).fetchall()
    return [
        MainScript(script, count, share, kinds=dict(zip(KINDS, by_kind, strict=True)))
        for script, count, share, *by_kind in rows
    ]


def stats(index: Location) -> Stats:
    """Count an index's documents and pages, by script and by model."""
    store, manifest = open_index(index)
    pages = sql.table(store, "pages")
    with sql.connect(store) as database:
        main = main_scripts(database, pages)
        database.execute(f"""
            CREATE TEMP TABLE answers AS SELECT script, scripts, handwritten FROM {documents(pages)}
        """)
        [(in_all, handwritten, mixed)] = database.sql(f"""
            SELECT count(*), count(*) FILTER (handwritten),
                count(*) FILTER (len([s FOR s IN scripts IF s.script != '{NO_SCRIPT}']) > 1)
            FROM answers
        """).fetchall()
        scripts = _script_counts(database, pages, main)
        models = database.sql(f"""
            SELECT model, count(*) FROM {pages} WHERE model NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1
        """).fetchall()
    return Stats(
        archive=manifest.archive,
        settings=manifest.settings,
        documents=in_all,
        pages=sum(each.pages for each in main),
        pages_failed=sum(each.kinds["failed"] for each in main),
        scripts=scripts,
        models=dict(models),
        pages_with_text=sum(each.pages for each in main if each.share is not None),
        pages_handwritten=sum(each.kinds["handwritten"] for each in main),
        pages_doubtful=sum(each.kinds["doubtful"] for each in main),
        pages_unreadable=sum(each.kinds["unreadable"] for each in main),
        documents_handwritten=handwritten,
        documents_mixed=mixed,
    )


def _script_counts(
    database: sql.Database, pages: str, main: list[MainScript]
) -> tuple[ScriptCount, ...]:
    """Return the counts of each script. `stats` must have made the table `answers` of documents."""

    def count_by_script(rows: str) -> dict[str, int]:
        return dict(database.sql(f"SELECT script, count(*) FROM {rows} GROUP BY 1").fetchall())

    pages_with = count_by_script(f"(SELECT unnest(scripts).script AS script FROM {pages})")
    documents_with = count_by_script("(SELECT unnest(scripts).script AS script FROM answers)")
    as_main = count_by_script("answers")
    handwritten = count_by_script("answers WHERE handwritten")
    by_script = {each.script: each for each in main if each.script}
    counts = []
    for script in by_script.keys() | pages_with.keys():
        own = by_script.get(script) or MainScript(script, 0, 0.0, dict.fromkeys(KINDS, 0))
        counts.append(
            ScriptCount(
                script=script,
                pages=own.pages,
                pages_with=pages_with.get(script, own.pages),
                documents=as_main.get(script, 0),
                documents_with=documents_with.get(script, 0),
                share=own.share,
                pages_handwritten=own.kinds["handwritten"],
                documents_handwritten=handwritten.get(script, 0),
            )
        )
    return tuple(sorted(counts, key=lambda each: (-each.pages, -each.pages_with, each.script)))
