"""Reads and commits shards. A shard has one Parquet file in the folder of each table.

A commit takes effect when it replaces the shard's `places`. Results and transcripts are written
before that, and do no harm until a place names their scan. The public tables are written after it.

Every file is replaced only if it still has the tag (a hash, or an ETag) that the writer saw before
it read the state. If another writer came first, the whole commit starts again.
"""

import re
import uuid
from collections.abc import Callable, Iterable

import pyarrow as pa

from scriptid.errors import ScriptidError
from scriptid.index import old_formats
from scriptid.index.corrections import log as corrections
from scriptid.index.lease import Lease, require_holder
from scriptid.index.projection import project
from scriptid.index.schema import PAGES, PLACES, REGIONS, RESULTS, from_parquet, only, to_parquet
from scriptid.index.state import State, tidied
from scriptid.index.text.rows import TRANSCRIPTS
from scriptid.index.text.table import TEXT, text_to_parquet
from scriptid.storage.store import Store, retry_on_conflict

# Five million pages then lie in a thousand files, which a query scans in a fraction of a second.
SHARD_PAGES = 5_000
# The schema of each table, by its folder, in the order in which a commit writes them.
STATE = {"transcripts": TRANSCRIPTS, "results": RESULTS, "places": PLACES}
PUBLIC = {"regions": REGIONS, "text": TEXT, "pages": PAGES}
SCHEMAS = STATE | PUBLIC
_FILE = re.compile(r"(\d{5})\.parquet")

# A change may be retried, so making it twice must give the same state as making it once.
Change = Callable[[State], State]


def file_name(folder: str, shard: int) -> str:
    return f"{folder}/{shard:05}.parquet"


def shards_in(store: Store, folder: str) -> set[int]:
    """Return the numbers of the shards that have a file in a table's folder."""
    return {shard for name in store.names(folder) if (shard := number_of(name)) is not None}


def number_of(name: str) -> int | None:
    """Return the shard that a file of this name belongs to, if any."""
    return int(found[1]) if (found := _FILE.fullmatch(name)) else None


def all_shards(store: Store) -> list[int]:
    """Return the numbers of the shards that have stored state, in any format."""
    folders = [*STATE, old_formats.FOLDER]
    return sorted({shard for folder in folders for shard in shards_in(store, folder)})


def commit(store: Store, run: str, shard: int, change: Change | None = None) -> None:
    """Change a shard's state and publish it, provided that `run` still holds the index.

    Without a change, every file of the shard is written again.
    """

    def attempt() -> None:
        tags = _tags(store, shard, SCHEMAS)
        before = read_state(store, shard)
        require_holder(store, run)  # only after the tags are read: see `recover`
        after = tidied(change(before) if change else before)
        to_write = {}
        for name in STATE:
            table = getattr(after, name)
            if change is None or not tags[name] or not table.equals(getattr(before, name)):
                to_write[name] = table
        _replace(store, shard, to_write | project(after, corrections.load(store)), tags)

    retry_on_conflict(attempt)


def commit_here(lease: Lease, shard: int, change: Change | None = None) -> None:
    """Commit from the process that holds the lease, and list the shard in the lock meanwhile."""
    with lease.committing(shard):
        commit(lease.store, lease.run, shard, change)


def publish(store: Store, shard: int) -> None:
    """Bring a shard's public files up to date with the corrections. This needs no lock."""

    def attempt() -> None:
        tags = _tags(store, shard, PUBLIC)
        _replace(store, shard, project(read_state(store, shard), corrections.load(store)), tags)

    retry_on_conflict(attempt)


def recover(lease: Lease) -> None:
    """Write again each shard that the last run may have been writing, or that lacks a file.

    This finishes a commit that was cut short. It also gives the shard's files new tags, which stops
    any worker left over from the last run. If that worker checked the lock before this run took it,
    its tags are now stale. If it checks the lock later, it gives up.
    """
    store = lease.store
    store.sweep()
    present = [shards_in(store, folder) for folder in SCHEMAS]
    # Shard 0 exists from the start, so that a glob finds the tables' columns.
    expected = set.union({0}, *present)
    in_every_folder = set.intersection(*present)
    incomplete = expected - in_every_folder
    for shard in sorted(lease.writing | incomplete):
        commit_here(lease, shard)


def _tags(store: Store, shard: int, folders: Iterable[str]) -> dict[str, str | None]:
    """Return the tag of a shard's file in each folder, or None where it has no file.

    Call this before reading the state and the corrections. A write that is based on outdated data
    then fails.
    """
    return {folder: store.tag(file_name(folder, shard)) for folder in folders}


def _replace(
    store: Store, shard: int, tables: dict[str, pa.Table], tags: dict[str, str | None]
) -> None:
    """Write a shard's tables in order. Raises `Conflict` if a file no longer has its tag."""
    stamp = {"scriptid.commit": uuid.uuid4().hex}  # gives even an unchanged table a new tag
    for folder, table in tables.items():
        encode = text_to_parquet if folder == "text" else to_parquet
        data = encode(table.replace_schema_metadata(stamp))
        store.replace(file_name(folder, shard), data, tags[folder])


def read_state(store: Store, shard: int) -> State:
    """Read a shard's three stored tables, in the reverse of the order in which they are written.

    Since `places` is read first, a commit meanwhile cannot leave a place without its result.
    """
    return State(**{name: read(store, name, shard) for name in reversed(STATE)})


def read(store: Store, folder: str, shard: int, columns: Iterable[str] | None = None) -> pa.Table:
    """Return a shard's rows of a table. A shard in an older format is converted.

    A missing file gives no rows, and a damaged one raises `ScriptidError`.
    """
    schema = only(SCHEMAS[folder], columns)
    name = file_name(folder, shard)
    try:
        data = store.read(name)
        if data is None and folder in STATE:
            old_name = file_name(old_formats.FOLDER, shard)
            if old := store.read(old_name):
                name = old_name
                return old_formats.current_table(old, folder, schema)
            data = store.read(name)  # an upgrade may have come between the two reads
        return from_parquet(data, schema)
    except (pa.ArrowException, OSError, ValueError) as error:
        remedy = "`scriptid index` will write it again"
        if folder in STATE:
            command = "ocr" if folder == "transcripts" else "index"
            remedy = f"`scriptid {command}` will read its pages again"
        raise ScriptidError(f"{store.url}/{name} is damaged. Delete it, and {remedy}.") from error
