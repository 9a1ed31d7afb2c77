"""Opens DuckDB databases, and keeps a few idle ones for the next query of the same index.

Starting a database takes about 15 ms, which is longer than most of the web page's queries.
"""

import atexit
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from scriptid.index.readers.disk import ShardFiles
from scriptid.storage.scratch import scratch_folder
from scriptid.storage.store import DiskStore, Store

MOST_IDLE = 4
# DuckDB must download nothing, and must not cache files that commits replace.
SETTINGS: dict[str, Any] = dict.fromkeys(
    ("autoinstall_known_extensions", "autoload_known_extensions", "enable_external_file_cache"),
    False,
)


@dataclass(frozen=True, eq=False)
class Instance:
    """A running DuckDB for the index at `url`, which reads an index on a disk through `files`."""

    url: str
    database: duckdb.DuckDBPyConnection
    files: ShardFiles


_idle: deque[Instance] = deque(maxlen=MOST_IDLE)
_idle_lock = threading.Lock()
atexit.register(_idle.clear)  # while `files`, which DuckDB calls, is still whole


@contextmanager
def borrowed(store: Store) -> Iterator[Instance]:
    """Give a database in memory that nobody else is using, and that spills to a temporary folder.

    Work on it through a cursor, and make only TEMP tables, so that nothing is left for the next
    borrower. It is not lent again after an error.
    """
    instance = _take_idle(store) or _start(store, ":memory:")
    is_reusable = False
    with scratch_folder() as folder:
        try:
            instance.database.execute(f"""
                SET temp_directory = {_quoted(folder / "spilled")};
                RESET threads; RESET async_threads
            """)
            yield instance
            is_reusable = not instance.files.failure and _put_to_rest(instance)
        finally:
            if not is_reusable:
                instance.database.close()
    if is_reusable:
        with _idle_lock:
            _idle.append(instance)


@contextmanager
def private(store: Store, settings: dict[str, str | int]) -> Iterator[Instance]:
    """Give a new database with DuckDB's `settings`, which ends with the block.

    With a `memory_limit`, its tables lie in a temporary file, which compresses them.
    """
    with scratch_folder() as folder:
        file = folder / "scratch.db" if "memory_limit" in settings else ":memory:"
        instance = _start(store, file, temp_directory=str(folder / "spilled"), **settings)
        with instance.database as database:
            database.execute("PRAGMA disable_checkpoint_on_shutdown")  # the file is deleted
            yield instance


def _start(store: Store, file: Path | str, **settings: str | int) -> Instance:
    database = duckdb.connect(file, config=SETTINGS | settings)
    files = ShardFiles(store)
    if isinstance(store, DiskStore):
        database.register_filesystem(files)
    return Instance(store.url, database, files)


def _take_idle(store: Store) -> Instance | None:
    with _idle_lock:
        instance = next((idle for idle in _idle if idle.url == store.url), None)
        if instance:
            _idle.remove(instance)
        return instance


def _put_to_rest(instance: Instance) -> bool:
    """End a database's threads, so that the process may fork, and say whether it can be reused.

    One that has spilled cannot, since DuckDB then refuses to change its temporary folder.
    """
    try:
        instance.database.execute("SET temp_directory = ''; SET threads = 1; SET async_threads = 0")
    except duckdb.NotImplementedException:
        return False
    return True


def _quoted(path: Path) -> str:
    return str(duckdb.ConstantExpression(str(path)))
