"""The changes that only an option brings about: --moved and --prune."""

from collections.abc import Iterator

import pyarrow as pa

from scriptid.index import sql
from scriptid.index.changes import Changes
from scriptid.index.corrections import log as corrections
from scriptid.storage.store import Store


def find_moved(database: sql.Database) -> None:
    """Take a page of the same path and size for the same page, in the plan's `state`."""
    database.execute("""
        CREATE TABLE moved AS
        SELECT DISTINCT page_id, shard, state.version AS old, listing.version
        FROM state JOIN listing USING (page_id, size)
        -- A ZIP member's version is its checksum, which a copy keeps.
        WHERE state.version != listing.version AND size > 0 AND listing.version NOT LIKE '%crc%'
        ORDER BY shard;
        UPDATE state SET version = moved.version FROM moved WHERE state.page_id = moved.page_id;
    """)


def restamping(store: Store, database: sql.Database) -> Iterator[tuple[int, Changes]]:
    database.register("corrected", corrections.load(store))
    found = database.sql(
        "SELECT page_id, old, version FROM moved SEMI JOIN corrected USING (page_id)"
    )
    versions = {(page_id, old): {"version": new} for page_id, old, new in found.fetchall()}
    corrections.amend(
        store, lambda rows: [r | versions.get((r["page_id"], r["version"]), {}) for r in rows]
    )
    for shard, rows in _by_shard(database, "moved"):
        yield shard, Changes(restamped=rows)


def pruning(store: Store, database: sql.Database) -> Iterator[tuple[int, Changes]]:
    """Call this last, when every page of the archive is in the tables."""
    database.register("corrected", corrections.load(store))
    database.execute("""
        CREATE TABLE gone AS SELECT page_id, min(shard) AS shard FROM stored
        GROUP BY page_id HAVING NOT bool_or(current) ORDER BY shard
    """)
    found = database.sql("SELECT page_id FROM corrected SEMI JOIN gone USING (page_id)").fetchall()
    gone = {page_id for (page_id,) in found}
    corrections.amend(store, lambda rows: [row for row in rows if row["page_id"] not in gone])
    for shard, rows in _by_shard(database, "gone"):
        yield shard, Changes(pruned=tuple(rows["page_id"].to_pylist()))


def _by_shard(database: sql.Database, table: str) -> Iterator[tuple[int, pa.Table]]:
    for (shard,) in database.sql(f"SELECT DISTINCT shard FROM {table} ORDER BY 1").fetchall():
        yield shard, database.sql(f"FROM {table} WHERE shard = {shard}").to_arrow_table()
