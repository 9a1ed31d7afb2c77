"""Finds the pages that corrections apply to, and brings the public tables up to date with them."""

import logging
from collections.abc import Iterable

import pyarrow as pa

from scriptid.index import shards, sql
from scriptid.index.answers import pages_sql
from scriptid.index.corrections import log
from scriptid.index.corrections.log import Log
from scriptid.index.schema import Row
from scriptid.storage.store import Store

logger = logging.getLogger(__name__)


def publish_corrections(store: Store) -> None:
    """Publish each shard whose `pages` do not show the corrections that the log has.

    That happens when the log is restored from a backup, or a writer died before it published.
    First the log is updated with the digests and rescans that the index now knows.
    """
    with sql.connect(store) as database:
        before = log.load(store)
        if pages := corrected_pages(database, store, before.rows):
            scans = {
                page["page_id"]: (page["content"], page["version"])
                for page in pages
                if page["content"]
            }
            log.bind(store, scans)
            log.amend(store, lambda rows: _with_rescans(rows, pages))
        corrections = log.load(store)
        if corrections.rows != before.rows:
            pages = corrected_pages(database, store, corrections.rows)
        published = database.sql(f"""
            SELECT shard, page_id, revision FROM {sql.sharded(store, "pages")}
            WHERE revision NOT NULL
        """).fetchall()
    expected = {
        (page["shard"], page["page_id"], log.revision(corrections.in_effect(page)))
        for page in pages
    }
    differences = expected.symmetric_difference(published)
    for shard in sorted({shard for shard, _, revision in differences if revision}):
        logger.info("Shard %d does not show its corrections, so it is published again", shard)
        shards.publish(store, shard)


def corrected_pages(database: sql.Database, store: Store, corrections: Iterable[Row]) -> list[Row]:
    """Return the place of each page, in any shard, that these rows of the log may apply to.

    Those are the pages whose id, scan or replaced scans the rows name.
    """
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


def pages_affected(store: Store, corrections: list[Row]) -> list[Row]:
    """Return the place of each page, in any shard, to which these rows of the log apply."""
    named = Log(corrections)
    with sql.connect(store) as database:
        pages = corrected_pages(database, store, corrections)
    return [page for page in pages if named.history(page)]


def _with_rescans(rows: list[Row], pages: list[Row]) -> list[Row]:
    """Set each row's `rescan` to the scan that has replaced the corrected one, if any has.

    The log keeps this itself, so that it still applies if it is copied into a new index.
    """
    present = {page["content"] for page in pages}
    rescans = {old: page["content"] for page in pages for old in _replaced(page)}

    def rescan(row: Row) -> str | None:
        if not row["content"] or row["content"] in present:
            return None
        return rescans.get(row["content"]) or rescans.get(row["rescan"]) or row["rescan"]

    return [row | {"rescan": rescan(row)} for row in rows]


def _replaced(page: Row) -> list[str]:
    """Return the digests of the scans of which a page is a rescan."""
    return page["replaces"] or []
