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
from scriptid.index.queries.filters import DOUBTFUL_HANDWRITING, DOUBTFUL_SCRIPT
from scriptid.index.shards import number_of
from scriptid.storage.listing import entries
from scriptid.storage.store import Store

# A row stands for `n` pages that no condition of a view tells apart, and a doubtful page for
# itself. `source` has all their names, so it can only say where to look.
_IS_DOUBTFUL = f"{DOUBTFUL_SCRIPT} OR {DOUBTFUL_HANDWRITING}"
PAGES = f"""
    SELECT shard, document, status, script, handwritten,
        [{{'script': s.script}} FOR s IN scripts] AS scripts,
        if({_IS_DOUBTFUL}, page_id, NULL) AS page_id, if({_IS_DOUBTFUL}, content, NULL) AS content,
        min(page) AS page, min(confidence) AS confidence,
        min(handwritten_confidence) AS handwritten_confidence,
        count(*) AS n, string_agg(source, '//') AS source
    FROM shards GROUP BY ALL ORDER BY shard
"""
CHANGES = """
    SELECT page_id, now.shard, now.document, now.page, now.script, now.confidence, now.rotation,
        now.status, now.content, other.script AS was_script,
        other.model || '-' || now.model AS models, other.script || '-' || now.script AS move
    FROM shards AS now JOIN shards AS other USING (page_id)
    WHERE now.is_shown AND other.script != now.script
"""
SHARDS_AT_ONCE = 100


class Summary:
    """The rows that a query gives on some `shards`, whose SQL `source` gives.

    The query must keep their `shard`. Every commit replaces its shard's `pages`.
    """

    def __init__(self, store: Store, source: Callable[[list[int]], str], query: str) -> None:
        self._store = store
        self._source = source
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
        with suppress(Missing):
            files = entries(f"{self._store.url}/pages")
            return {n: f.version for f in files if (n := number_of(f.name)) is not None}
        return {}

    def _read(self, shards: list[int]) -> pa.Table:
        chosen = f"FROM {self._source(shards)}"
        with sql.connect(self._store) as database:
            database.execute("SET arrow_large_buffer_size = true")
            return database.sql(f"WITH shards AS ({chosen}) {self._query}").to_arrow_table()
