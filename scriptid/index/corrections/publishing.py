"""Makes the tables show the log, whatever has happened to either."""

import logging
from collections.abc import Iterable

import pyarrow as pa

from scriptid.index import shards, sql
from scriptid.index.answers import pages_sql
from scriptid.index.corrections import log
from scriptid.index.corrections.log import Log, Row
from scriptid.storage.store import Store

logger = logging.getLogger(__name__)


def publish_corrections(store: Store) -> None:
    """Catch up with a restored backup, or with a writer that died or met a commit."""
    with sql.connect(store) as database:
        made = log.load(store)
        if pages := pages_named(database, store, made.rows):
            scans = {p["page_id"]: (p["content"], p["version"]) for p in pages if p["content"]}
            log.bind(store, scans)
            log.amend(store, lambda rows: _following_rescans(rows, pages))
        if (corrections := log.load(store)).rows != made.rows:
            pages = pages_named(database, store, corrections.rows)
        shown = database.sql(f"""
            SELECT shard, page_id, revision FROM {sql.sharded(store, "pages")}
            WHERE revision NOT NULL
        """).fetchall()
    due = {(p["shard"], p["page_id"], log.revision(corrections.on(p))) for p in pages}
    for shard in sorted({shard for shard, _, revision in due ^ {*shown} if revision}):
        logger.info("Shard %d does not show its corrections, so it is published again", shard)
        shards.publish(store, shard)


def pages_named(database: sql.Database, store: Store, corrections: Iterable[Row]) -> list[Row]:
    """Return the place of each page, in any shard, that has a corrected scan or its name."""
    keys = {row[name] for row in corrections for name in ("page_id", "content", "rescan")}
    if not keys:
        return []
    database.register("corrected", pa.table({"key": pa.array(keys - {None}, pa.string())}))
    statement = f"""
        SELECT shard, page_id, content, replaces, version, status, source, frame, document, page
        FROM {pages_sql(store)}
        WHERE status = 'ok' AND (
            content IN (FROM corrected) OR page_id IN (FROM corrected) OR len(replaces) > 0
        )
    """
    return [
        page
        for batch in database.sql(statement).to_arrow_reader(sql.BATCH_ROWS)
        for page in batch.to_pylist()
        if not keys.isdisjoint(filter(None, (page["content"], page["page_id"], *_replaced(page))))
    ]


def shards_showing(store: Store, corrections: list[Row]) -> set[int]:
    """Return the shards with a page to which these rows of the log apply."""
    named = Log(corrections)
    with sql.connect(store) as database:
        pages = pages_named(database, store, corrections)
    return {page["shard"] for page in pages if named.history(page)}


def _following_rescans(rows: list[Row], pages: list[Row]) -> list[Row]:
    """Note each rescan in the log, since an index that is built anew cannot know of it."""
    present = {page["content"] for page in pages}
    rescans = {old: page["content"] for page in pages for old in _replaced(page)}

    def rescan(row: Row) -> str | None:
        if not row["content"] or row["content"] in present:
            return None
        return rescans.get(row["content"]) or rescans.get(row["rescan"]) or row["rescan"]

    return [row | {"rescan": rescan(row)} for row in rows]


def _replaced(page: Row) -> list[str]:
    return page["replaces"] or []
