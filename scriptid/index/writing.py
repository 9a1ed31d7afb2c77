"""Prepares an index for writing: takes its lock, upgrades it, and repairs unfinished commits."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from scriptid.index import shards, upgrade
from scriptid.index.lease import Lease
from scriptid.storage.store import Store


@contextmanager
def writing(store: Store, run: str, is_brief: bool = True) -> Iterator[Lease]:
    """Hold the index's lock under the name `run`, with the index ready for commits.

    If the hold `is_brief`, other writers wait for it to end. Otherwise they are refused.
    """
    with Lease(store, run, is_brief) as lease:
        if upgrade.is_due(store):
            upgrade.upgrade(lease)
        shards.recover(lease)
        yield lease


def require_current(store: Store) -> None:
    """Upgrade an older index, for a writer that needs no lock otherwise, such as `correct`."""
    if upgrade.is_due(store):
        with writing(store, f"upgrade-{uuid.uuid4().hex}"):
            pass
