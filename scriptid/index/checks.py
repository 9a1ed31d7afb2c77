"""Whether an index's files agree with each other."""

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
    """Describe each fault, and what mends it."""
    numbers = shards.all_shards(store)
    old = shards.shards_in(store, old_formats.FOLDER)
    for folder in SCHEMAS:
        found = {f"{folder}/{name}" for name in store.names(folder) if not name.startswith(".")}
        for name in sorted(found - {file_name(folder, shard) for shard in numbers}):
            yield f"{name} belongs to no shard. Delete it."
        if folder in STATE:
            for shard in numbers:
                if shard not in old and file_name(folder, shard) not in found:
                    yield f"{file_name(folder, shard)} is missing. Run `scriptid index`."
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
            if not _is_published(store, folder, shard, expected, is_old=shard in old):
                name = file_name(folder, shard)
                yield f"{name} is missing, damaged or stale. Delete it, and run `scriptid index`."
    if is_readable:
        yield from _repeats(store)


def _is_published(store: Store, folder: str, shard: int, expected: pa.Table, is_old: bool) -> bool:
    """A shard that has not been upgraded may lack `text`, and some columns of the other tables."""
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


def _repeats(store: Store) -> Iterator[str]:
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
            "again. Delete that, and run `scriptid index`."
        )
