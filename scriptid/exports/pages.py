"""An index's pages, each with its regions and text, a few shards at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.archive import PageRef
from scriptid.exports.content import Node
from scriptid.exports.paths import folder_of
from scriptid.index import shards, sql
from scriptid.index.schema import PLACE, REGION, from_parquet
from scriptid.pipeline.sources import ref_of
from scriptid.records import Page, Region, Share
from scriptid.storage.store import Store
from scriptid.transcripts import Transcript

Patterns = str | Iterable[str] | None

SHARDS_HELD = 3  # a document's later pages may lie in another than its first
BATCH_ROWS = 10_000
_PLACES = pa.schema([*PLACE, ("current", pa.bool_())])


@dataclass(frozen=True)
class Indexed:
    page: Page  # without its regions
    ref: PageRef
    regions: pa.Table
    shard: int
    transcript: Transcript | None = None
    shares_number: bool = False  # with another page of its document

    @property
    def stem(self) -> str:
        """The path of its files below OUT, without a suffix."""
        stem = f"{folder_of(self.page.document)}{self.page.page:04}"
        return f"{stem}-{self.page.page_id}" if self.shares_number else stem

    def blocks(self) -> list[Node]:
        """Return the blocks in reading order. A line that a person added is a block of its own."""
        nodes = {(r["level"], r["order"]): Node(Region(**r)) for r in self.regions.to_pylist()}
        blocks = [node for (level, _), node in nodes.items() if level == "block"]
        for (level, _), node in nodes.items():
            above = {"line": "block", "word": "line"}.get(level)
            if parent := nodes.get((above, node.region.parent)):
                parent.children.append(node)
            elif level == "line":
                blocks.append(Node(node.region, [node]))
        return blocks


def indexed_pages(store: Store, documents: Patterns = None) -> Iterator[Indexed]:
    """Yield each document's pages together and in order."""
    load, rows = lru_cache(SHARDS_HELD)(partial(ShardPages, store)), sql.sharded(store, "pages")
    with sql.connect(store) as database:
        patterns = [documents] if isinstance(documents, str) else documents and [*documents]
        places = database.sql(f"""
            SELECT shard, page_id, count(*) OVER (PARTITION BY document, page) > 1 AS shares_number
            FROM {rows} WHERE {"true" if patterns is None else sql.named(database, rows, patterns)}
            ORDER BY min(shard) OVER (PARTITION BY document), document, page, source, page_id
        """)
        for batch in places.to_arrow_reader(BATCH_ROWS):
            for place in batch.to_pylist():
                if found := load(place["shard"]).get(place["page_id"]):  # a run may have removed it
                    yield replace(found, shares_number=place["shares_number"])


class ShardPages:
    def __init__(self, store: Store, shard: int) -> None:
        self._shard = shard
        self._pages = {r["page_id"]: r for r in shards.read(store, "pages", shard).to_pylist()}
        state = from_parquet(store.read(shards.file_name("state", shard)), _PLACES)
        self._places = {row["page_id"]: row for row in state.sort_by("current").to_pylist()}
        regions = shards.read(store, "regions", shard)
        runs = pc.run_end_encode(regions["page_id"].combine_chunks())
        ends = runs.run_ends.to_pylist()
        self._spans = dict(zip(runs.values.to_pylist(), map(slice, [0, *ends], ends), strict=True))
        self._regions = regions.select(REGION.names)

    def get(self, page_id: str) -> Indexed | None:
        if page_id not in self._pages:
            return None
        ref = ref_of(self._places[page_id] | {"error": None})
        regions = self._regions[self._spans.get(page_id, slice(0))]
        return Indexed(page_of(self._pages[page_id]), ref, regions, self._shard)


def page_of(row: dict[str, Any]) -> Page:
    known = {name: row[name] for name in Page.__slots__ if name in row}
    known["scripts"] = tuple(Share(**part) for part in row["scripts"] or ())
    return Page(**known)
