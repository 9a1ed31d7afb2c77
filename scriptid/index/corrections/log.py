"""The file of corrections. It needs no lock, so a person can add to it during a run."""

from collections.abc import Callable, Sequence

import pyarrow as pa

from scriptid.errors import ScriptidError
from scriptid.index.corrections.overlay import Row
from scriptid.index.schema import CORRECTIONS, CORRECTIONS_FILE, from_parquet, to_parquet
from scriptid.storage.store import Store, retry_on_conflict


def load(store: Store) -> pa.Table:
    """Return the corrections in the order made. One without a script is being taken back."""
    return _parse(store, store.read(CORRECTIONS_FILE))


def amend(store: Store, change: Callable[[list[Row]], list[Row]]) -> None:
    def attempt() -> None:
        data, tag = store.read_tagged(CORRECTIONS_FILE)
        rows = _parse(store, data).to_pylist()
        if (changed := change(rows)) != rows:
            table = pa.Table.from_pylist(changed, CORRECTIONS)
            store.replace(CORRECTIONS_FILE, to_parquet(table), tag)

    retry_on_conflict(attempt)


def published(rows: Sequence[Row], shown: Sequence[Row]) -> list[Row]:
    """Return the rows, once the tables are known to show some of them."""
    keys = {tuple(row.values()) for row in shown}
    marked = (row | {"published": True} if tuple(row.values()) in keys else row for row in rows)
    return [row for row in marked if row["script"] or not row["published"]]


def _parse(store: Store, data: bytes | None) -> pa.Table:
    try:
        return from_parquet(data, CORRECTIONS)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise ScriptidError(
            f"{store.url}/{CORRECTIONS_FILE} is damaged. Restore it from a backup, or move it away "
            "to go on without the corrections."
        ) from error
