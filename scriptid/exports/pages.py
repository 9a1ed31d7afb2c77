"""An index's pages, each with its regions and text, a few shards at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scriptid.archive import PageRef
from scriptid.exports.content import Node
from scriptid.exports.paths import folder_of
from scriptid.index import scans, shards, sql, transcripts
from scriptid.index.schema import REGION, from_parquet
from scriptid.index.text.rows import TRANSCRIPTS, from_rows, shown
from scriptid.pipeline.sources import ref_of
from scriptid.records import Page, Region, Share
from scriptid.storage.store import Store
from scriptid.transcripts import Transcript

Patterns = str | Iterable[str] | None

SHARDS_HELD = 3  # a document's later pages may lie in another than its first
_SHOWN_LINES = pa.schema({"page_id": pa.string(), "order": pa.int32()})


@dataclass(frozen=True)
class Indexed:
    page: Page  # without its regions
    ref: PageRef
    regions: pa.Table
    shard: int
    scan: str
    digest: str | None  # of its scan; an index of format 1 has none
    segmentation: bytes | None
    transcript: Transcript | None
    shares_number: bool = False  # with another page of its document

    @property
    def stem(self) -> str:
        """The path of its files below OUT, without a suffix."""
        stem = f"{folder_of(self.page.document)}{self.page.page:04}"
        return f"{stem}-{self.page.page_id}" if self.shares_number else stem

    def blocks(self) -> list[Node]:
        """Return the blocks in reading order. A line that a person added is a block of its own."""
        nodes = {(r["level"], r["order"]): Node(_region_of(r)) for r in self.regions.to_pylist()}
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
        for batch in places.to_arrow_reader(sql.BATCH_ROWS):
            for place in batch.to_pylist():
                if found := load(place["shard"]).get(place["page_id"]):  # a run may have removed it
                    yield replace(found, shares_number=place["shares_number"])


class ShardPages:
    def __init__(self, store: Store, shard: int, with_text: bool = True) -> None:
        self._shard = shard
        self.pages = shards.read(store, "pages", shard)
        self._page_rows = {name: n for n, name in enumerate(self.pages["page_id"].to_pylist())}
        self._state = scans.places(store, shard)
        self._state_rows = {name: n for n, name in enumerate(self._state["page_id"].to_pylist())}
        texts = transcripts.read(store, shard) if with_text else TRANSCRIPTS.empty_table()
        self._texts = shown(texts)
        self._text_rows = {name: n for n, name in enumerate(self._texts["scan"].to_pylist())}
        self._regions = _ByPage(shards.read(store, "regions", shard), REGION.names)
        text = store.read(shards.file_name("text", shard)) if with_text else None
        self._shown = _ByPage(from_parquet(text, _SHOWN_LINES), ["order"])

    def get(self, page_id: str) -> Indexed | None:
        if page_id not in self._page_rows or page_id not in self._state_rows:
            return None
        [row] = self._state.slice(self._state_rows[page_id], 1).to_pylist()
        transcript = None
        if row["scan"] in self._text_rows:
            [transcript] = from_rows(self._texts.slice(self._text_rows[row["scan"]], 1))
            shown = {
                *self._shown[page_id]["order"].to_pylist()
            }  # less what corrections have voided
            lines = tuple(line for line in transcript.lines if line.order in shown)
            transcript = replace(transcript, lines=lines)
        return Indexed(
            page=page_of(self.pages.slice(self._page_rows[page_id], 1).to_pylist()[0]),
            ref=ref_of(row | {"error": None}),
            regions=self._regions[page_id],
            shard=self._shard,
            scan=row["scan"],
            digest=row["content"],
            segmentation=row["segmentation"],
            transcript=transcript,
        )


class _ByPage:
    """A table in which each page's rows lie together."""

    def __init__(self, table: pa.Table, columns: list[str]) -> None:
        runs = pc.run_end_encode(table["page_id"].combine_chunks())
        ends = runs.run_ends.to_pylist()
        self._spans = dict(zip(runs.values.to_pylist(), pairwise([0, *ends]), strict=True))
        self._table = table.select(columns).combine_chunks()

    def __getitem__(self, page_id: str) -> pa.Table:
        """Return a copy: a slice would take the whole table along to a worker."""
        return self._table.take(np.arange(*self._spans.get(page_id, (0, 0))))


def _region_of(row: dict[str, Any]) -> Region:
    for name in ("baseline", "polygon"):
        row[name] = row[name] and tuple(map(tuple, row[name]))
    return Region(**row)


def page_of(row: dict[str, Any]) -> Page:
    known = {name: row[name] for name in Page.__slots__ if name in row}
    known["scripts"] = tuple(Share(**part) for part in row["scripts"] or ())
    return Page(**known)
