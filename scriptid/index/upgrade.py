"""The one step from formats 1 and 2 to today's. If it is killed, the next writer goes on with it.

Each shard is written in today's format before its old file is deleted, and readers take whichever
of the two they find, so the index is whole at every moment.
"""

import logging
from contextlib import suppress

import pyarrow as pa

from scriptid.index import old_formats, shards
from scriptid.index.lease import Lease
from scriptid.index.manifest import Manifest
from scriptid.index.schema import FORMAT, OPENED_FILE, SKIPPED_FILE, to_parquet
from scriptid.storage.store import Store

logger = logging.getLogger(__name__)


def is_due(store: Store) -> bool:
    return Manifest.load(store).format < FORMAT or bool(shards.shards_in(store, old_formats.FOLDER))


def upgrade(lease: Lease) -> None:
    store = lease.store
    logger.info("Upgrading %s to format %d", store.url, FORMAT)
    Manifest.load(store).save(store)  # first, so that older releases leave the new files alone
    for name in (OPENED_FILE, SKIPPED_FILE):
        if data := store.read(name):
            with suppress(pa.ArrowException):  # they only save work, and a run writes them again
                store.write(name, to_parquet(old_formats.current_listing(data)))
    for shard in sorted(shards.shards_in(store, old_formats.FOLDER)):
        shards.commit_here(lease, shard)
        store.delete(shards.file_name(old_formats.FOLDER, shard))
