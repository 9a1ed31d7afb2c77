"""Takes an index for writing: locked, in today's format, and with no commit left half done."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from scriptid.index import shards, upgrade
from scriptid.index.lease import Lease
from scriptid.storage.store import Store


@contextmanager
def writing(store: Store, run: str, is_brief: bool = True) -> Iterator[Lease]:
    """Other writers wait for a brief holder, and are refused while any other has the index."""
    with Lease(store, run, is_brief) as lease:
        if upgrade.is_due(store):
            upgrade.upgrade(lease)
        shards.recover(lease)
        yield lease


def require_current(store: Store) -> None:
    """Upgrade an older index, for a writer that takes no lock otherwise."""
    if upgrade.is_due(store):
        with writing(store, f"upgrade-{uuid.uuid4().hex}"):
            pass
