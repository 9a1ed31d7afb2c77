"""Commits. Replacing a shard's state file is the commit; its public files follow from it."""

import re
import uuid
from contextlib import suppress

import pyarrow as pa

from scriptid.errors import ScriptidError
from scriptid.index.changes import Changes, apply, project
from scriptid.index.lease import Lease, require_holder
from scriptid.index.outages import patiently
from scriptid.index.schema import PAGES, REGIONS, STATE, from_parquet, to_parquet
from scriptid.index.store import Conflict, Store

# Five million pages then lie in a thousand files, which a query scans in a fraction of a second.
SHARD_PAGES = 5_000
SCHEMAS = {"state": STATE, "regions": REGIONS, "pages": PAGES}
_FILE = re.compile(r"(\d{5})\.parquet")


def file_name(folder: str, shard: int) -> str:
    return f"{folder}/{shard:05}.parquet"


def shards_in(store: Store, folder: str) -> set[int]:
    return {int(found[1]) for name in store.names(folder) if (found := _FILE.fullmatch(name))}


def commit(store: Store, run: str, shard: int, changes: Changes) -> None:
    """Apply changes to a shard and publish it, provided that `run` still holds the index."""

    def attempt() -> None:
        while True:
            with suppress(Conflict):
                return _commit_once(store, run, shard, changes)

    patiently(attempt)


def recover(lease: Lease) -> None:
    """Publish again each shard that the last run may have been writing, or that lacks a file.

    That gives its files new tags, and so fences off the last run's workers: one that checked the
    lock before the takeover holds the old tags, and one that checks it later gives up.
    """
    store = lease.store
    store.sweep()
    present = [shards_in(store, folder) for folder in SCHEMAS]
    # Shard 0 exists from the start, so that a glob finds the tables' columns.
    partial = {0}.union(*present) - set.intersection(*present)
    for shard in sorted(lease.writing | partial):
        lease.announce(shard)
        commit(store, lease.run, shard, Changes())
        lease.settle(shard)


def _commit_once(store: Store, run: str, shard: int, changes: Changes) -> None:
    data, tag = store.read_tagged(file_name("state", shard))
    tags = {"state": tag} | {
        name: store.tag(file_name(name, shard)) for name in ("regions", "pages")
    }
    require_holder(store, run)  # only after the tags are read: see `recover`
    state = apply(parse(store, "state", shard, data), changes)
    stamp = {"scriptid.commit": uuid.uuid4().hex}
    for folder, table in {"state": state, **project(state)}.items():
        stamped = to_parquet(table.replace_schema_metadata(stamp))
        store.replace(file_name(folder, shard), stamped, tags[folder])


def parse(store: Store, folder: str, shard: int, data: bytes | None) -> pa.Table:
    schema = SCHEMAS[folder]
    try:
        return schema.empty_table() if data is None else from_parquet(data, schema)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise ScriptidError(
            f"{store.url}/{file_name(folder, shard)} is damaged. Delete it, and `scriptid index` "
            "will analyse its pages again."
        ) from error
