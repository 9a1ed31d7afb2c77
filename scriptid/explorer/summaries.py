"""Small tables in memory that stand for the index in counts and lists.

Reading every shard would take a second for each view. So a view only lists the shards' files, and
summarises again those that have changed.
"""

import threading
from collections.abc import Callable
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.errors import Missing
from scriptid.index import sql
from scriptid.index.queries.comparison import pairs_sql
from scriptid.index.queries.filters import DOUBTFUL_HANDWRITING, DOUBTFUL_SCRIPT
from scriptid.index.shards import number_of
from scriptid.storage.listing import entries
from scriptid.storage.store import Store

SHARDS_AT_ONCE = 100  # which bounds the memory
_IS_DOUBTFUL = f"{DOUBTFUL_SCRIPT} OR {DOUBTFUL_HANDWRITING}"


def pages_summary(store: Store, shards: list[int]) -> str:
    """Return SQL for the table `summary`, in which a row stands for `page_count` pages.

    Those are pages of one document that no filter of a view tells apart. A doubtful page has a row
    of its own, with its `page_id`, for the review queue. `source` joins the names of all a row's
    pages, so a match in it says only which shard to read.
    """
    return f"""
        SELECT shard, document, status, script, handwritten, text_status,
            [{{'script': s.script}} FOR s IN scripts] AS scripts,
            if({_IS_DOUBTFUL}, page_id, NULL) AS page_id,
            if({_IS_DOUBTFUL}, content, NULL) AS content,
            min(page) AS page, min(confidence) AS confidence,
            min(handwritten_confidence) AS handwritten_confidence,
            count(*) AS page_count, string_agg(source, '//') AS source
        FROM {sql.sharded(store, "pages", shards)} GROUP BY ALL ORDER BY shard
    """


def changes_summary(old: str, new: str, store: Store, shards: list[int]) -> str:
    """Return SQL with a row for each way in which a page changes from one model to the other.

    `change` says which label changes, and `was` and `becomes` are lists of its values. `move` puts
    the three in one text, such as "script Latn to Latf", by which a link names that kind of change.
    """

    def labels(side: str) -> str:  # "old" or "new"
        return f"""CASE change WHEN 'script' THEN [{side}_script]
            WHEN 'second scripts' THEN {side}_second_scripts
            ELSE [if({side}_handwritten, 'handwritten', 'printed')] END"""

    return f"""
        SELECT shard, page_id, document, page, content, status, rotation, change,
            new_script AS script, new_confidence AS confidence, new_handwritten AS handwritten,
            {labels("old")} AS was, {labels("new")} AS becomes,
            array_to_string(flatten([[change], was, ['to'], becomes]), ' ') AS move
        FROM (
            SELECT * EXCLUDE (old_lines, new_lines), unnest(changes) AS change
            FROM {pairs_sql(store, old, new, shards)}
        ) JOIN (
            SELECT page_id, content, status, rotation FROM {sql.sharded(store, "pages", shards)}
        ) USING (page_id)
    """


class SummaryTable:
    """The rows of a query over the index, which are kept up to date shard by shard.

    `query` gives the SQL for any list of shards, and its rows must have the column `shard`.
    """

    def __init__(self, store: Store, query: Callable[[Store, list[int]], str]) -> None:
        self._store = store
        self._query = query
        self._versions: dict[int, str] = {}
        self._lock = threading.Lock()
        self._rows = self._read([])

    def rows(self) -> pa.Table:
        """Return the rows, after querying again each shard that is new, changed or gone."""
        with self._lock:
            # First, so that a commit from here on is seen next time
            versions = self._shard_versions()
            shards = sorted(versions.keys() | self._versions.keys())
            stale = [shard for shard in shards if versions.get(shard) != self._versions.get(shard)]
            if stale:
                parts = [self._rows.filter(~pc.field("shard").isin(stale))]
                for start in range(0, len(stale), SHARDS_AT_ONCE):
                    parts.append(self._read(stale[start : start + SHARDS_AT_ONCE]))
                self._rows = pa.concat_tables(parts).combine_chunks()
                self._versions = versions
            return self._rows

    def _shard_versions(self) -> dict[int, str]:
        """Return the version of each shard's `pages`. Every commit and correction changes it."""
        versions = {}
        with suppress(Missing):
            for file in entries(f"{self._store.url}/pages"):
                if (shard := number_of(file.name)) is not None:
                    versions[shard] = file.version
        return versions

    def _read(self, shards: list[int]) -> pa.Table:
        # The joined names of a large archive may pass the 2 GB that an ordinary column holds.
        with sql.connect(self._store, arrow_large_buffer_size=True) as database:
            return database.sql(self._query(self._store, shards)).to_arrow_table()
