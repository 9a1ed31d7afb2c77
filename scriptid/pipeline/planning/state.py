"""What the index holds already, and which documents therefore need not be opened."""

from contextlib import suppress
from dataclasses import dataclass
from hashlib import blake2b

import duckdb
import numpy as np
import pyarrow as pa

from scriptid.archive import Document
from scriptid.index import sql
from scriptid.index.schema import OPENED, OPENED_FILE, SKIPPED, SKIPPED_FILE
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.planning.relations import Relation, Scratch
from scriptid.pipeline.planning.selection import choose
from scriptid.storage.store import Store


@dataclass(frozen=True)
class IndexState:
    stored: Relation  # the state's rows, with `shard` and `is_usable`
    origins: Relation  # the current rows, summed by origin
    settled: Relation  # the origins whose rows are just what opening them gave, and need no work
    skipped: Relation  # by the last listing
    chosen: Relation | None  # the pages that --only-* means

    @property
    def pages(self) -> int:
        return self.origins.value("coalesce(sum(pages), 0)")

    def given_up(self) -> dict[tuple[str, str], str]:
        """Return the cause for each document, by path and version, that is not to be opened."""
        if not self.origins.value("bool_or(unopened)"):
            return {}
        rows = self.stored.arrow(
            "origin, version, error", "WHERE current AND unopened AND is_usable"
        )
        return {(row["origin"], row["version"]): row["error"] for row in rows.to_pylist()}


def read_state(scratch: Scratch, context: RunContext, is_thorough: bool) -> IndexState:
    """A thorough run takes no origin for settled, and so opens them all."""
    store, options = context.store, context.options
    opened, skipped = _last_listing(scratch, store, is_thorough)
    stored = scratch.view(
        "stored",
        f"""SELECT * REPLACE (if(pin = {context.era:d}, pin, NULL) AS pin),
            NOT (retry OR {options.retry_failed} AND status = 'failed') AS is_usable
        FROM {sql.sharded(store, "state")}""",
    )
    origins = scratch.table(
        "origins",
        f"""SELECT origin, count(*) AS pages, bit_xor(digest) AS digest,
            bool_or(unopened) AS unopened, bool_or(replaces NOT NULL) AS has_rescans,
            bool_and(is_usable AND (pin NOT NULL OR recipe = $recipe)) AS is_done
        FROM {stored} WHERE current GROUP BY origin""",
        recipe=context.index_settings.fingerprint,
    )
    chosen = choose(scratch, stored, options) if options.is_partial else None
    unchosen = "" if chosen is None else f"ANTI JOIN {chosen} USING (origin)"
    settled = scratch.table(
        "settled",
        f"""SELECT opened.* FROM {opened} AS opened {unchosen} LEFT JOIN {origins} USING (origin)
        WHERE coalesce(is_done, true) AND opened.pages = coalesce({origins}.pages, 0)
            AND opened.digest = coalesce({origins}.digest, 0)""",
    )
    return IndexState(stored, origins, settled, skipped, chosen)


def _last_listing(scratch: Scratch, store: Store, is_ignored: bool) -> tuple[Relation, Relation]:
    """Both files only save work, so if either is missing or damaged all origins are opened."""
    opened, skipped = (None if is_ignored else store.read(n) for n in (OPENED_FILE, SKIPPED_FILE))
    if opened and skipped:
        scratch.add_file("opened_before", opened)
        scratch.add_file("skipped_before", skipped)
        with suppress(duckdb.Error):
            return (
                scratch.of_files("opened_before", OPENED.names),
                scratch.of_files("skipped_before", SKIPPED.names),
            )
    return scratch.of("unopened", OPENED.empty_table()), scratch.of(
        "unskipped", SKIPPED.empty_table()
    )


class SettledKeys:
    """Recognises settled documents. Arrays, as an archive of one-page PDFs has millions."""

    def __init__(self, settled: Relation) -> None:
        self._keys = settled.arrow("key", "ORDER BY key")["key"].to_numpy()
        self._is_seen = np.zeros(len(self._keys), bool)

    def tick_off(self, document: Document) -> bool:
        """Say whether a document is settled and unchanged, and if so note it as seen."""
        if not len(self._keys):
            return False
        key = key_of(document)
        place = min(int(np.searchsorted(self._keys, key)), len(self._keys) - 1)
        is_unchanged = bool(self._keys[place] == key)
        self._is_seen[place] |= is_unchanged
        return is_unchanged

    def seen(self) -> pa.Table:
        return pa.table({"key": self._keys[self._is_seen]})


def key_of(document: Document) -> int:
    return hash_of((document.path, document.version))


def hash_of(values: tuple[object, ...]) -> int:
    return int.from_bytes(blake2b(ascii(values).encode(), digest_size=8).digest(), signed=True)
