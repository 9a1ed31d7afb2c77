"""An index's pages, each with its place in the archive, its regions and its text.

They are loaded as a table, which is cheap to cut up and send to workers, and become objects there.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scriptid.archive import PageRef
from scriptid.exports.content import Node
from scriptid.index import scans, shards, sql, transcripts
from scriptid.index.schema import REGION
from scriptid.index.text.rows import TRANSCRIPTS, from_rows, grouped, shown
from scriptid.index.text.validity import valid_lines
from scriptid.pipeline.sources import ref_of
from scriptid.records import Page, Points, Region, Share
from scriptid.storage.store import Store
from scriptid.transcripts import Transcript

Patterns = str | Iterable[str] | None

CONVERTED_AT_ONCE = 200  # pages
OUT_OF_STEP = "a run has changed it, and has not finished: run `scriptid index`"
_OF_PLACE = ("frame", "size", "version", "route", "scan", "analysis", "segmentation")
_OF_TEXT = [f"text_{name}" for name in TRANSCRIPTS.names]
_LEVEL_ABOVE = {"line": "block", "word": "line"}
_BULKY = ("regions", "segmentation", *_OF_TEXT)


@dataclass(frozen=True)
class Indexed:
    page: Page  # without its regions
    ref: PageRef
    scan: str  # names what the page shows
    digest: str | None  # of its scan; an index of format 1 may have none
    regions: tuple[Region, ...]
    segmentation: bytes | None
    transcript: Transcript | None  # less the lines that a correction has made wrong

    def blocks(self) -> list[Node]:
        """Return the blocks in reading order. A line that a person added is a block of its own."""
        nodes: dict[tuple[str | None, int | None], Node]
        nodes = {(region.level, region.order): Node(region) for region in self.regions}
        blocks = [node for node in nodes.values() if node.region.level == "block"]
        for node in nodes.values():
            region = node.region
            if parent := nodes.get((_LEVEL_ABOVE.get(region.level), region.parent)):
                parent.children.append(node)
            elif region.level == "line":
                blocks.append(Node(region, [node]))
        return blocks


def load_pages(
    store: Store,
    shard: int,
    texts: pa.Table | None = None,
    documents: Collection[str] | None = None,
) -> pa.Table:
    """Return a row for each of a shard's pages, with each document's together and in order.

    `texts` are the transcripts to choose from, and are by default the index's. A row has the
    columns of `pages`, those of its place, `regions`, and its transcript's as `text_NAME`.
    """
    pages = shards.read(store, "pages", shard)
    if documents is not None:
        pages = pages.filter(pc.is_in(pages["document"], pa.array(documents, pa.string())))
    order = ("document", "page", "source", "page_id")
    pages = pages.sort_by([(name, "ascending") for name in order])
    places = _rows_for(pages["page_id"], scans.places(store, shard), "page_id")
    texts = shown(transcripts.read(store, shard) if texts is None else texts)
    texts = _rows_for(places["scan"], texts, "scan")
    columns = dict(zip(pages.column_names, pages.columns, strict=True))
    columns |= {name: places[name] for name in _OF_PLACE}
    columns |= dict(zip(_OF_TEXT, texts.columns, strict=True))
    columns["regions"] = _regions_for(pages["page_id"], shards.read(store, "regions", shard))
    # The tables are published after a commit, so a page may differ from its place for a while.
    has_other_scan = pc.not_equal(pages["content"], places["content"]).fill_null(False)
    is_out_of_step = pc.or_(places["scan"].is_null(), has_other_scan)
    columns["status"] = pc.if_else(is_out_of_step, "failed", pages["status"])
    columns["error"] = pc.if_else(is_out_of_step, OUT_OF_STEP, pages["error"])
    return pa.table(columns)


def without_content(pages: pa.Table) -> pa.Table:
    """Return loaded pages with no regions and no text, which take most of their memory."""
    for name in _BULKY:
        field = pages.field(name)
        empty = pa.nulls(len(pages), field.type)
        pages = pages.set_column(pages.schema.get_field_index(name), field, empty)
    return pages


def _rows_for(keys: pa.ChunkedArray, table: pa.Table, column: str) -> pa.Table:
    """Return the table's row for each key, or a row of nulls."""
    return table.take(pc.index_in(keys, table[column].combine_chunks(), skip_nulls=True))


def _regions_for(page_ids: pa.ChunkedArray, regions: pa.Table) -> pa.Array:
    """Return each page's list of regions, from a table in which a page's rows lie together."""
    runs = pc.run_end_encode(regions["page_id"].combine_chunks())
    offsets = np.concatenate([[0], runs.run_ends.to_numpy()]).astype(np.int32)
    columns = [regions[name].combine_chunks() for name in REGION.names]
    lists = pa.ListArray.from_arrays(offsets, pa.StructArray.from_arrays(columns, REGION.names))
    return lists.take(pc.index_in(page_ids, runs.values))


def each_page(pages: pa.Table) -> Iterator[Indexed]:
    """Yield loaded pages as objects."""
    for start in range(0, len(pages), CONVERTED_AT_ONCE):
        yield from _converted(pages.slice(start, CONVERTED_AT_ONCE))


def _converted(pages: pa.Table) -> Iterator[Indexed]:
    rows = pages.drop_columns(["regions", "text_amounts", *_OF_TEXT]).to_pylist()
    texts = from_rows(pages.select(_OF_TEXT).rename_columns(TRANSCRIPTS.names))
    for row, regions, text in zip(rows, _regions_of(pages["regions"]), texts, strict=True):
        page = page_of(row)
        has_text = text.key is not None
        yield Indexed(
            page=page,
            ref=ref_of(row | {"error": None}),
            scan=row["scan"],
            digest=row["content"],
            regions=regions,
            segmentation=row["segmentation"],
            transcript=replace(text, lines=valid_lines(page, regions, text)) if has_text else None,
        )


def _regions_of(column: pa.ChunkedArray) -> Iterator[tuple[Region, ...]]:
    lists = column.combine_chunks()
    regions = lists.flatten()
    fields = [
        _points_of(field) if pa.types.is_list(field.type) else field.to_pylist()
        for field in map(regions.field, Region.__slots__)
    ]
    return grouped([*map(Region, *fields)], lists)


def _points_of(shapes: pa.ListArray) -> list[Points | None]:
    numbers = iter(shapes.flatten().flatten().to_numpy().tolist())
    points = [*zip(numbers, numbers, strict=True)]
    return [own or None for own in grouped(points, shapes)]


def page_of(row: dict[str, Any]) -> Page:
    known = {name: row[name] for name in Page.__slots__ if name in row and name != "regions"}
    known["scripts"] = tuple(Share(**part) for part in row["scripts"] or ())
    return Page(**known)


def documents_by_shard(store: Store, patterns: Patterns) -> dict[int, dict[str, int]]:
    """Return for each shard the documents that the patterns mean, with their pages in it."""
    pages = sql.sharded(store, "pages")
    with sql.connect(store) as database:
        listed = [patterns] if isinstance(patterns, str) else patterns
        is_wanted = "true" if listed is None else sql.named(database, pages, [*listed])
        counts = database.sql(f"""
            SELECT shard, document, count(*) FROM {pages} WHERE {is_wanted}
            GROUP BY ALL ORDER BY ALL
        """).fetchall()
    found: dict[int, dict[str, int]] = {}
    for shard, document, count in counts:
        found.setdefault(shard, {})[document] = count
    return found


def pages_without_text(store: Store, shard: int, documents: Collection[str] | None) -> pa.Table:
    return load_pages(store, shard, TRANSCRIPTS.empty_table(), documents)
