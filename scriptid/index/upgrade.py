"""Upgrades an index from format 1 or 2. If that is killed, the next writer finishes it.

Each shard is written in the current format before its old file is deleted, and readers take
whichever of the two they find, so the index is whole at every moment.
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
    """Say whether the manifest or any shard is still in an older format."""
    return Manifest.load(store).format < FORMAT or bool(shards.shards_in(store, old_formats.FOLDER))


def upgrade(lease: Lease) -> None:
    """Convert the manifest, the files of the last listing, and then each shard."""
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
