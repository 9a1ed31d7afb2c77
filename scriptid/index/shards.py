"""Commits. Replacing a shard's state file is the commit; its public files follow from it."""

import re
import uuid

import pyarrow as pa

from scriptid.errors import ScriptidError
from scriptid.index.changes import Changes, apply
from scriptid.index.corrections import log as corrections
from scriptid.index.lease import Lease, require_holder
from scriptid.index.projection import project
from scriptid.index.schema import PAGES, REGIONS, STATE, from_parquet, to_parquet
from scriptid.index.text.table import TEXT, text_to_parquet
from scriptid.storage.store import Store, retry_on_conflict

# Five million pages then lie in a thousand files, which a query scans in a fraction of a second.
SHARD_PAGES = 5_000
SCHEMAS = {"state": STATE, "regions": REGIONS, "text": TEXT, "pages": PAGES}
PUBLIC = ("regions", "text", "pages")
_FILE = re.compile(r"(\d{5})\.parquet")


def file_name(folder: str, shard: int) -> str:
    return f"{folder}/{shard:05}.parquet"


def shards_in(store: Store, folder: str) -> set[int]:
    return {shard for name in store.names(folder) if (shard := number_of(name)) is not None}


def number_of(name: str) -> int | None:
    """Return the shard that a file of this name belongs to, if any."""
    return int(found[1]) if (found := _FILE.fullmatch(name)) else None


def commit(store: Store, run: str, shard: int, changes: Changes) -> None:
    """Apply changes to a shard and publish it, provided that `run` still holds the index."""

    def attempt() -> None:
        tags = _tags(store, shard)
        data, tags["state"] = store.read_tagged(file_name("state", shard))
        require_holder(store, run)  # only after the tags are read: see `recover`
        state = apply(parse(store, "state", shard, data), changes)
        _replace(store, shard, {"state": state, **project(state, corrections.load(store))}, tags)

    retry_on_conflict(attempt)


def commit_here(lease: Lease, shard: int, changes: Changes) -> None:
    """Commit from the process that holds the lease."""
    lease.announce(shard)
    commit(lease.store, lease.run, shard, changes)
    lease.settle(shard)


def publish(store: Store, shard: int) -> None:
    """Bring a shard's public files up to date with the corrections. This needs no lock."""

    def attempt() -> None:
        tags = _tags(store, shard)
        _replace(store, shard, project(read(store, "state", shard), corrections.load(store)), tags)

    retry_on_conflict(attempt)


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
        commit_here(lease, shard, Changes())


def _tags(store: Store, shard: int) -> dict[str, str | None]:
    """Taken before the state and the corrections are read, so that a stale reader cannot write."""
    return {folder: store.tag(file_name(folder, shard)) for folder in PUBLIC}


def _replace(
    store: Store, shard: int, tables: dict[str, pa.Table], tags: dict[str, str | None]
) -> None:
    stamp = {"scriptid.commit": uuid.uuid4().hex}
    for folder, table in tables.items():
        encode = text_to_parquet if folder == "text" else to_parquet
        data = encode(table.replace_schema_metadata(stamp))
        store.replace(file_name(folder, shard), data, tags[folder])


def read(store: Store, folder: str, shard: int) -> pa.Table:
    return parse(store, folder, shard, store.read(file_name(folder, shard)))


def parse(store: Store, folder: str, shard: int, data: bytes | None) -> pa.Table:
    try:
        return from_parquet(data, SCHEMAS[folder])
    except (pa.ArrowException, OSError, ValueError) as error:
        remedy = "analyse its pages again" if folder == "state" else "write it again"
        raise ScriptidError(
            f"{store.url}/{file_name(folder, shard)} is damaged. Delete it, and `scriptid index` "
            f"will {remedy}."
        ) from error
