"""Takes an index for writing: locked, in today's format, and with no commit left half done."""

import logging
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from scriptid.index import shards
from scriptid.index.changes import Changes
from scriptid.index.lease import Lease
from scriptid.index.manifest import Manifest
from scriptid.index.schema import FORMAT
from scriptid.storage.store import Store

logger = logging.getLogger(__name__)


@contextmanager
def writing(store: Store, run: str) -> Iterator[Lease]:
    with Lease(store, run) as lease:
        if (manifest := Manifest.load(store)).tables < FORMAT:
            logger.info("Upgrading %s from format %d", store.url, manifest.tables)
            manifest.save(store)  # first, so that older releases leave the new files alone
            for shard in sorted(shards.shards_in(store, "state")):
                shards.commit_here(lease, shard, Changes())
            replace(manifest, tables=FORMAT).save(store)
        shards.recover(lease)
        yield lease


def require_current(store: Store) -> None:
    """Upgrade an older index, for a writer that takes no lock otherwise."""
    if Manifest.load(store).tables < FORMAT:
        with writing(store, f"upgrade-{uuid.uuid4().hex}"):
            pass
