"""Small tables that stand for the index in counts and lists, as reading every shard takes a second.

Each view lists the shards' files, and summarises again those that have changed.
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

# A row stands for `n` pages that no condition of a view tells apart, and a doubtful page for
# itself. `source` has all their names, so it can only say where to look.
_IS_DOUBTFUL = f"{DOUBTFUL_SCRIPT} OR {DOUBTFUL_HANDWRITING}"
_PAGES = f"""
    SELECT shard, document, status, script, handwritten, text_status,
        [{{'script': s.script}} FOR s IN scripts] AS scripts,
        if({_IS_DOUBTFUL}, page_id, NULL) AS page_id, if({_IS_DOUBTFUL}, content, NULL) AS content,
        min(page) AS page, min(confidence) AS confidence,
        min(handwritten_confidence) AS handwritten_confidence,
        count(*) AS n, string_agg(source, '//') AS source
"""
SHARDS_AT_ONCE = 100


def pages_summary(store: Store, shards: list[int]) -> str:
    return f"{_PAGES} FROM {sql.sharded(store, 'pages', shards)} GROUP BY ALL ORDER BY shard"


def changes_summary(old: str, new: str, store: Store, shards: list[int]) -> str:
    """Return SQL with a row for each way in which a page changes from one model to the other."""

    def labels(side: str) -> str:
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


class Summary:
    """The rows of a query, which is given for any shards and must keep their column `shard`."""

    def __init__(self, store: Store, query: Callable[[Store, list[int]], str]) -> None:
        self._store = store
        self._query = query
        self._versions: dict[int, str] = {}
        self._lock = threading.Lock()
        self._rows = self._read([])

    def rows(self) -> pa.Table:
        with self._lock:
            versions = self._listed()  # first, so that a commit from here on is seen next time
            if stale := sorted({shard for shard, _ in versions.items() ^ self._versions.items()}):
                parts = [self._rows.filter(~pc.field("shard").isin(stale))]
                for start in range(0, len(stale), SHARDS_AT_ONCE):
                    parts.append(self._read(stale[start : start + SHARDS_AT_ONCE]))
                self._rows = pa.concat_tables(parts).combine_chunks()
                self._versions = versions
            return self._rows

    def _listed(self) -> dict[int, str]:
        """Every commit to a shard, and every correction, writes its file of `pages` again."""
        with suppress(Missing):
            files = entries(f"{self._store.url}/pages")
            return {n: f.version for f in files if (n := number_of(f.name)) is not None}
        return {}

    def _read(self, shards: list[int]) -> pa.Table:
        with sql.connect(self._store) as database:
            database.execute("SET arrow_large_buffer_size = true")
            return database.sql(self._query(self._store, shards)).to_arrow_table()
