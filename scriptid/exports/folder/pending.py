"""Transcripts that the index has not taken yet, in the same rows as the index has.

Each reading lands here at once, so a kill loses none. It stays for as long as the index is
read-only or busy.
"""

import logging
import uuid
from collections import defaultdict

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.errors import FatalError, ScriptidError
from scriptid.exports.folder.destination import Destination
from scriptid.index import scans, sql, transcripts
from scriptid.index.schema import from_parquet, to_parquet
from scriptid.index.text.rows import TRANSCRIPTS, WITHOUT_LINES, merged, shown
from scriptid.storage.names import OWN_FOLDER
from scriptid.storage.store import Store

logger = logging.getLogger(__name__)

FOLDER = f"{OWN_FOLDER}/transcripts"


class Pending:
    def __init__(self, folder: Destination, store: Store) -> None:
        self._folder = folder
        self._store = store

    def add(self, shard: int, rows: pa.Table) -> None:
        if len(rows):
            self._folder.write(f"{FOLDER}/{shard:05}-{uuid.uuid4().hex}.parquet", to_parquet(rows))

    def with_index(self, shard: int) -> pa.Table:
        """Return all transcripts of a shard's scans, here or in the index, as `merged` does."""
        own = self._read(self._files().get(shard, []))  # first, as they may move to the index
        stored = transcripts.read(self._store, shard)
        return merged(own, stored) if len(own) else stored

    def digests(self) -> pa.Table:
        """Return each `scan` that has a transcript here, and the `digest` of its latest."""
        names = [name for files in self._files().values() for name in files]
        rows = self._read(names, WITHOUT_LINES)
        return (shown(merged(rows)) if names else rows).select(["scan", "digest"])

    def move_to_index(self, shard: int) -> str | None:
        """Commit a shard's transcripts. Return why the index did not take them, if it did not."""
        names = self._files().get(shard, [])
        if not names:
            return None
        rows = merged(self._read(names))
        try:
            transcripts.commit(self._store, shard, rows)
        except (ScriptidError, OSError) as error:
            logger.info("The index did not take the text: %s", error)
            if len(names) > 1:
                self._replace(shard, names, rows)
            return str(error)
        taken = transcripts.read(self._store, shard)["scan"]
        self._replace(shard, names, rows.filter(pc.invert(pc.is_in(rows["scan"], taken))))
        return None

    def catch_up(self) -> str | None:
        """Follow the scans that have moved or been pruned, and commit what the index will take."""
        if not self._files():
            return None
        for shard in sorted(self._follow_scans()):
            if refusal := self.move_to_index(shard):
                return refusal
        return None

    def _follow_scans(self) -> set[int]:
        """Return the shards that have transcripts here for scans that they show."""
        files = self._files()
        held = {shard: self._read(names, WITHOUT_LINES)["scan"] for shard, names in files.items()}
        homes = self._shards_showing(pa.chunked_array([*held.values()], pa.string()))
        pruned = set(scans.pruned(self._store)["scan"].to_pylist())
        for shard, names in held.items():
            strays = {scan for scan in names.to_pylist() if shard not in homes.get(scan, ())}
            leaving = {scan for scan in strays if scan in homes or scan in pruned}
            if leaving:
                rows = self._read(files[shard])
                moved = defaultdict(set)
                for scan in leaving & homes.keys():
                    moved[min(homes[scan])].add(scan)
                for home, own in moved.items():
                    self.add(home, rows.filter(pc.field("scan").isin(own)))
                self._replace(shard, files[shard], rows.filter(~pc.field("scan").isin(leaving)))
        return {shard for shards in homes.values() for shard in shards}

    def _shards_showing(self, names: pa.ChunkedArray) -> dict[str, list[int]]:
        with sql.connect(self._store) as database:
            database.register("held", pa.table({"scan": names}))
            found = database.sql(f"""
                SELECT scan, list(shard) FROM {scans.shown_sql(self._store)}
                SEMI JOIN held USING (scan) GROUP BY scan
            """)
            return dict(found.fetchall())

    def _files(self) -> dict[int, list[str]]:
        found = defaultdict(list)
        for name in self._folder.names(FOLDER):
            shard, _, rest = name.partition("-")
            if shard.isdecimal() and rest.endswith(".parquet"):
                found[int(shard)].append(name)
        return found

    def _read(self, names: list[str], schema: pa.Schema = TRANSCRIPTS) -> pa.Table:
        tables = [schema.empty_table()]
        for name in names:
            try:
                tables.append(from_parquet(self._folder.read(f"{FOLDER}/{name}"), schema))
            except (pa.ArrowException, OSError, ValueError) as error:
                raise FatalError(
                    f"{self._folder.url}/{FOLDER}/{name} is damaged. Restore it from a backup, or "
                    "delete it to have its pages read again."
                ) from error
        return pa.concat_tables(tables)

    def _replace(self, shard: int, names: list[str], rows: pa.Table) -> None:
        self.add(shard, rows)
        for name in names:
            self._folder.delete(f"{FOLDER}/{name}")
