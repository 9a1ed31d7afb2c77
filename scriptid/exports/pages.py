"""An index's pages, each with its regions as a tree, a shard at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.archive import PageRef
from scriptid.index import shards
from scriptid.index.schema import PLACE, REGION, from_parquet
from scriptid.patterns import matches
from scriptid.pipeline.sources import ref_of
from scriptid.records import Page, Region, Share
from scriptid.storage.store import Store

Patterns = str | Iterable[str] | None

_PLACES = pa.schema([*PLACE, ("current", pa.bool_())])
_UNSAFE = {ord(c): f"%{ord(c):02X}" for c in [*map(chr, range(32)), *'\x7f\\:*?"<>|%']}
LONGEST_NAME = 200  # bytes


@dataclass(frozen=True)
class Node:
    region: Region
    children: list["Node"] = field(default_factory=list)
    text: str = ""  # of a word that OCR has read


@dataclass(frozen=True)
class Indexed:
    page: Page  # without its regions
    ref: PageRef
    regions: pa.Table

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
    patterns = [documents] if isinstance(documents, str) else documents and [*documents]
    for shard in sorted(shards.shards_in(store, "pages")):
        pages = shards.read(store, "pages", shard)
        if patterns is not None:
            names = [n for n in pages["document"].unique().to_pylist() if matches(n, patterns)]
            pages = pages.filter(pc.is_in(pages["document"], pa.array(names, pa.string())))
        if len(pages):
            yield from _of_shard(store, shard, pages)


def _of_shard(store: Store, shard: int, pages: pa.Table) -> Iterator[Indexed]:
    state = from_parquet(store.read(shards.file_name("state", shard)), _PLACES)
    # A run may have removed a page since the table was read, so current rows only win.
    places = {row["page_id"]: row for row in state.sort_by("current").to_pylist()}
    regions = shards.read(store, "regions", shard)
    runs = pc.run_end_encode(regions["page_id"].combine_chunks())
    ends = runs.run_ends.to_pylist()
    spans = dict(zip(runs.values.to_pylist(), map(slice, [0, *ends], ends), strict=True))
    regions = regions.select(REGION.names)
    for row in pages.to_pylist():
        own = regions[spans.get(row["page_id"], slice(0))]
        yield Indexed(page_of(row), ref_of(places[row["page_id"]] | {"error": None}), own)


def page_of(row: dict[str, Any]) -> Page:
    known = {name: row[name] for name in Page.__slots__ if name in row}
    known["scripts"] = tuple(Share(**part) for part in row["scripts"] or ())
    return Page(**known)


def folder_of(document: str) -> str:
    """Return a document's path below OUT, ending in a slash. No name leads out or meets another."""
    return "" if document == "." else "".join(f"{_safe(name)}/" for name in document.split("/"))


def stem_of(page: Page) -> str:
    return f"{folder_of(page.document)}{page.page:04}"


def _safe(name: str) -> str:
    safe = name.translate(_UNSAFE) if name.strip(".") else "%" + "%2E" * len(name)
    if len(safe.encode()) <= LONGEST_NAME:
        return safe
    return f"{safe[: LONGEST_NAME // 5]}%-{sha256(name.encode()).hexdigest()[:16]}"
