"""Checks that an index's files agree with each other, for `scriptid verify`."""

from collections.abc import Iterator

import pyarrow as pa

from scriptid.errors import ScriptidError
from scriptid.index import old_formats, shards, sql
from scriptid.index.corrections import log
from scriptid.index.projection import project
from scriptid.index.schema import FORMER
from scriptid.index.shards import SCHEMAS, STATE, file_name
from scriptid.storage.store import Store


def faults(store: Store) -> Iterator[str]:
    """Yield a message for each fault in an index's files, which says how to mend it."""
    numbers = shards.all_shards(store)
    not_upgraded = shards.shards_in(store, old_formats.FOLDER)
    yield from _stray_and_missing_files(store, numbers, not_upgraded)
    corrections = log.load(store)
    is_readable = bool(numbers)
    for shard in numbers:
        try:
            state = shards.read_state(store, shard)
        except ScriptidError as error:
            is_readable = False
            yield str(error)
            continue
        for folder, expected in project(state, corrections).items():
            if not _is_published(store, folder, shard, expected, is_old=shard in not_upgraded):
                name = file_name(folder, shard)
                yield f"{name} is missing, damaged or stale. Delete it, and run `scriptid index`."
    if is_readable:
        yield from _repeated_pages(store)


def _stray_and_missing_files(
    store: Store, numbers: list[int], not_upgraded: set[int]
) -> Iterator[str]:
    """Describe each file that belongs to none of these shards, and each state file they lack."""
    for folder in SCHEMAS:
        found = {f"{folder}/{name}" for name in store.names(folder) if not name.startswith(".")}
        for name in sorted(found - {file_name(folder, shard) for shard in numbers}):
            yield f"{name} belongs to no shard. Delete it."
        if folder in STATE:
            for shard in numbers:
                if shard not in not_upgraded and file_name(folder, shard) not in found:
                    yield f"{file_name(folder, shard)} is missing. Run `scriptid index`."


def _is_published(store: Store, folder: str, shard: int, expected: pa.Table, is_old: bool) -> bool:
    """Say whether a shard's file of a public table holds the `expected` rows.

    A shard that `is_old` has not been upgraded, so it may lack `text`, and some columns of the
    other tables.
    """
    if store.tag(file_name(folder, shard)) is None:
        return is_old and folder == "text" and not len(expected)
    try:
        stored = shards.read(store, folder, shard)
    except ScriptidError:
        return False
    absent = [name for name in stored.column_names if stored[name].null_count == len(stored)]
    ignored = absent if is_old else []
    return len(stored) == len(expected) and (
        stored.drop_columns(ignored).equals(expected.drop_columns(ignored))
    )


def _repeated_pages(store: Store) -> Iterator[str]:
    """Describe each pair of shards that hold the same pages, as when a file has been copied."""
    with sql.connect(store) as database:
        rows = database.sql(f"""
            SELECT first, last, count(*) FROM (
                SELECT min(shard) AS first, max(shard) AS last FROM {sql.sharded(store, "places")}
                WHERE presence != '{FORMER}' GROUP BY page_id HAVING count(*) > 1
            ) GROUP BY ALL ORDER BY ALL
        """).fetchall()
    for first, last, count in rows:
        yield (
            f"{count:,} pages of {file_name('places', first)} are in {file_name('places', last)} "
            "again. Delete the second file, and run `scriptid index`."
        )
