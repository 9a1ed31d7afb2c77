"""Transcripts that the index has not taken yet, in the same rows as the index has.

Each reading lands here at once, so a kill loses none. It stays for as long as the index is
read-only or busy.
"""

import logging
from collections import defaultdict

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.errors import FatalError, ScriptidError
from scriptid.exports.folder.destination import Destination
from scriptid.exports.folder.numbered_files import files_by_number, new_file_name
from scriptid.index import scans, sql, transcripts
from scriptid.index.schema import from_parquet, to_parquet
from scriptid.index.text.rows import TRANSCRIPTS, WITHOUT_LINES, merged, shown
from scriptid.storage.names import OWN_FOLDER
from scriptid.storage.store import Store

logger = logging.getLogger(__name__)

FOLDER = f"{OWN_FOLDER}/transcripts"


class PendingTranscripts:
    """The transcripts that wait in OUT, filed under the index's shard that each is meant for."""

    def __init__(self, folder: Destination, store: Store) -> None:
        self._folder = folder
        self._store = store

    def add(self, shard: int, rows: pa.Table) -> None:
        if len(rows):
            self._folder.write(f"{FOLDER}/{new_file_name(shard)}", to_parquet(rows))

    def with_index(self, shard: int) -> pa.Table:
        """Return a shard's transcripts from here and from the index, each scan's latest first."""
        # Read first, so that one which moves to the index meanwhile is seen twice, and not missed.
        waiting = self._read(self._files().get(shard, []))
        stored = transcripts.read(self._store, shard)
        return merged(waiting, stored) if len(waiting) else stored

    def digests(self) -> pa.Table:
        """Return each `scan` that has a transcript here, and the `digest` of its latest."""
        names = [name for files in self._files().values() for name in files]
        rows = self._read(names, WITHOUT_LINES)
        return (shown(merged(rows)) if names else rows).select(["scan", "digest"])

    def move_to_index(self, shard: int) -> str | None:
        """Commit a shard's transcripts to the index. Return None, or why the index refused them.

        Those of scans that the shard no longer has stay here, until `catch_up` finds their new
        shard.
        """
        names = self._files().get(shard, [])
        if not names:
            return None
        rows = merged(self._read(names))
        try:
            transcripts.commit(self._store, shard, rows)
        except (ScriptidError, OSError) as error:
            logger.info("The index did not take the text: %s", error)
            if len(names) > 1:
                self._replace(shard, names, rows)  # one file is quicker to read next time
            return str(error)
        taken = transcripts.read(self._store, shard)["scan"]
        self._replace(shard, names, rows.filter(pc.invert(pc.is_in(rows["scan"], taken))))
        return None

    def catch_up(self) -> str | None:
        """Commit all that earlier runs left waiting. Return None, or why the index refused it."""
        if not self._files():
            return None
        for shard in sorted(self._refile()):
            if refusal := self.move_to_index(shard):
                return refusal
        return None

    def _refile(self) -> set[int]:
        """Move each transcript to a shard that shows its scan now, and drop those of pruned scans.

        A scan that no page shows and that was not pruned keeps its transcript where it is. Return
        the shards that show any scan with a transcript here.
        """
        files = self._files()
        waiting = {
            shard: self._read(names, WITHOUT_LINES)["scan"] for shard, names in files.items()
        }
        shown_in = self._shards_showing(pa.chunked_array([*waiting.values()], pa.string()))
        pruned = set(scans.pruned(self._store)["scan"].to_pylist())
        for shard, its_scans in waiting.items():
            misfiled = {
                scan for scan in its_scans.to_pylist() if shard not in shown_in.get(scan, ())
            }
            moved = misfiled & shown_in.keys()
            leaving = moved | (misfiled & pruned)
            if not leaving:
                continue
            rows = self._read(files[shard])
            by_new_shard = defaultdict(set)
            for scan in moved:
                by_new_shard[min(shown_in[scan])].add(scan)
            for new_shard, arriving in by_new_shard.items():
                self.add(new_shard, rows.filter(pc.field("scan").isin(arriving)))
            self._replace(shard, files[shard], rows.filter(~pc.field("scan").isin(leaving)))
        return {shard for shards in shown_in.values() for shard in shards}

    def _shards_showing(self, wanted_scans: pa.ChunkedArray) -> dict[str, list[int]]:
        """Return the shards in which a page shows each scan. One that no page shows is left out."""
        with sql.connect(self._store) as database:
            database.register("wanted", pa.table({"scan": wanted_scans}))
            rows = database.sql(f"""
                SELECT scan, list(shard) FROM {scans.shown_sql(self._store)}
                SEMI JOIN wanted USING (scan) GROUP BY scan
            """)
            return dict(rows.fetchall())

    def _files(self) -> dict[int, list[str]]:
        """Return the names of the files of waiting transcripts, by shard."""
        return files_by_number(self._folder, FOLDER)

    def _read(self, names: list[str], schema: pa.Schema = TRANSCRIPTS) -> pa.Table:
        """Return the rows of some files, with the columns of `schema`."""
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
        """Store `rows` as a new file of a shard, and then delete the files with these `names`."""
        self.add(shard, rows)
        for name in names:
            self._folder.delete(f"{FOLDER}/{name}")
