"""Whether an index's files agree with each other."""

from collections.abc import Iterator

from scriptid.errors import ScriptidError
from scriptid.index import sql
from scriptid.index.corrections import log as corrections
from scriptid.index.manifest import Manifest
from scriptid.index.projection import project
from scriptid.index.schema import FORMAT
from scriptid.index.shards import SCHEMAS, file_name, parse, shards_in
from scriptid.storage.store import Store


def faults(store: Store, manifest: Manifest) -> Iterator[str]:
    """Describe each fault, and what mends it."""
    shards = shards_in(store, "state")
    is_old = manifest.tables < FORMAT  # and so lacks some tables and columns
    for folder in SCHEMAS:
        found = {f"{folder}/{name}" for name in store.names(folder) if not name.startswith(".")}
        for name in sorted(found - {file_name(folder, shard) for shard in shards}):
            yield f"{name} belongs to no shard. Delete it."
    is_readable, corrected = bool(shards), corrections.load(store)
    for shard in sorted(shards):
        data = store.read(file_name("state", shard))
        try:
            state = parse(store, "state", shard, data)
        except ScriptidError as error:
            is_readable = False
            yield str(error)
            continue
        for folder, expected in project(state, corrected).items():
            data = store.read(name := file_name(folder, shard))
            if is_old and not data and folder == "text":
                continue
            try:
                stored = parse(store, folder, shard, data)
                absent = [n for n in stored.column_names if stored[n].null_count == len(stored)]
                ignored = absent if is_old else []
                is_sound = data is not None and stored.drop_columns(ignored).equals(
                    expected.drop_columns(ignored)
                )
            except ScriptidError:
                is_sound = False
            if not is_sound:
                yield f"{name} is missing, damaged or stale. Delete it, and run `scriptid index`."
    if is_readable:
        yield from _repeats(store)


def _repeats(store: Store) -> Iterator[str]:
    with sql.connect(store) as database:
        rows = database.sql(f"""
            SELECT first, last, count(*) FROM (
                SELECT min(shard) AS first, max(shard) AS last FROM {sql.sharded(store, "state")}
                WHERE '~' NOT IN page_id GROUP BY page_id
                HAVING first != last OR count(*) FILTER (current) > 1
            ) GROUP BY ALL ORDER BY ALL
        """).fetchall()
    for first, last, count in rows:
        yield (
            f"{count:,} pages of {file_name('state', first)} are in {file_name('state', last)} "
            "again. Delete that, and run `scriptid index`."
        )
