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
from scriptid.errors import UsageError
from scriptid.exports.content import Node
from scriptid.index import scans, shards, sql, transcripts
from scriptid.index.schema import REGION
from scriptid.index.text.rows import TRANSCRIPTS, from_rows, grouped, shown
from scriptid.index.text.validity import valid_lines
from scriptid.pipeline.sources import ref_of
from scriptid.records import Page, Points, Region, Share
from scriptid.storage.store import Store
from scriptid.transcripts import Transcript

Patterns = str | Iterable[str] | None  # of documents' names. None means every document

PAGES_CONVERTED_AT_ONCE = 200  # into objects, which take far more memory than their rows
PAGE_ORDER = [(name, "ascending") for name in ("document", "page", "source", "page_id")]
_RUN_UNFINISHED = "a run has changed it, and has not finished: run `scriptid index`"
_PLACE_COLUMNS = ("frame", "size", "version", "route", "scan", "analysis", "segmentation")
_TEXT_COLUMNS = [f"text_{name}" for name in TRANSCRIPTS.names]
_BULKY_COLUMNS = ("regions", "segmentation", *_TEXT_COLUMNS)
_LEVEL_ABOVE = {"line": "block", "word": "line"}


@dataclass(frozen=True)
class IndexedPage:
    """All that the index knows of one page."""

    page: Page  # without its regions
    ref: PageRef  # where it lies in the archive
    scan: str  # the index's key for its scan, under which results and text are stored
    digest: str | None  # of its scan; an index of format 1 may have none
    regions: tuple[Region, ...]
    segmentation: bytes | None  # its lines, as the model encoded them
    transcript: Transcript | None  # less the lines that a correction has made wrong

    def blocks(self) -> list[Node]:
        """Return the regions as a tree of blocks, lines and words, in reading order.

        A line that is in no block, such as one that a person added, becomes a block of its own.
        """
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
    pages = pages.sort_by(PAGE_ORDER)
    places = _rows_for(pages["page_id"], scans.places(store, shard), "page_id")
    texts = shown(transcripts.read(store, shard) if texts is None else texts)
    texts = _rows_for(places["scan"], texts, "scan")
    columns = dict(zip(pages.column_names, pages.columns, strict=True))
    columns |= {name: places[name] for name in _PLACE_COLUMNS}
    columns |= dict(zip(_TEXT_COLUMNS, texts.columns, strict=True))
    columns["regions"] = _regions_for(pages["page_id"], shards.read(store, "regions", shard))
    # A commit writes `places` first and `pages` after it. A page on which they still differ counts
    # as failed, so that one scan is never exported with the labels of another.
    has_other_scan = pc.not_equal(pages["content"], places["content"]).fill_null(False)
    is_out_of_step = pc.or_(places["scan"].is_null(), has_other_scan)
    columns["status"] = pc.if_else(is_out_of_step, "failed", pages["status"])
    columns["error"] = pc.if_else(is_out_of_step, _RUN_UNFINISHED, pages["error"])
    return pa.table(columns)


def without_content(pages: pa.Table) -> pa.Table:
    """Return a table from `load_pages` with nulls for its regions and text, to save memory."""
    for name in _BULKY_COLUMNS:
        field = pages.field(name)
        empty = pa.nulls(len(pages), field.type)
        pages = pages.set_column(pages.schema.get_field_index(name), field, empty)
    return pages


def _rows_for(keys: pa.ChunkedArray, table: pa.Table, column: str) -> pa.Table:
    """Return for each key the table's row that has it in `column`, or else a row of nulls."""
    return table.take(pc.index_in(keys, table[column].combine_chunks(), skip_nulls=True))


def _regions_for(page_ids: pa.ChunkedArray, regions: pa.Table) -> pa.Array:
    """Return each page's list of regions, from a table in which a page's rows lie together."""
    runs = pc.run_end_encode(regions["page_id"].combine_chunks())
    offsets = np.concatenate([[0], runs.run_ends.to_numpy()]).astype(np.int32)
    columns = [regions[name].combine_chunks() for name in REGION.names]
    lists = pa.ListArray.from_arrays(offsets, pa.StructArray.from_arrays(columns, REGION.names))
    return lists.take(pc.index_in(page_ids, runs.values))


def each_page(pages: pa.Table) -> Iterator[IndexedPage]:
    """Yield each row of a table from `load_pages` as an object."""
    for start in range(0, len(pages), PAGES_CONVERTED_AT_ONCE):
        yield from _as_objects(pages.slice(start, PAGES_CONVERTED_AT_ONCE))


def _as_objects(pages: pa.Table) -> Iterator[IndexedPage]:
    """Convert rows from `load_pages`. Whole columns are converted at once, which is quicker."""
    rows = pages.drop_columns(["regions", "text_amounts", *_TEXT_COLUMNS]).to_pylist()
    texts = from_rows(pages.select(_TEXT_COLUMNS).rename_columns(TRANSCRIPTS.names))
    for row, regions, text in zip(rows, _regions_of(pages["regions"]), texts, strict=True):
        page = page_of(row)
        has_text = text.key is not None
        yield IndexedPage(
            page=page,
            ref=ref_of(row | {"error": None}),
            scan=row["scan"],
            digest=row["content"],
            regions=regions,
            segmentation=row["segmentation"],
            transcript=replace(text, lines=valid_lines(page, regions, text)) if has_text else None,
        )


def _regions_of(column: pa.ChunkedArray) -> Iterator[tuple[Region, ...]]:
    """Convert a column that has a list of regions for each page."""
    lists = column.combine_chunks()
    all_regions = lists.flatten()
    values_by_field = []
    for name in Region.__slots__:
        values = all_regions.field(name)
        is_shape = pa.types.is_list(values.type)  # a baseline or a polygon
        values_by_field.append(_points_of(values) if is_shape else values.to_pylist())
    return grouped([*map(Region, *values_by_field)], lists)


def _points_of(shapes: pa.ListArray) -> list[Points | None]:
    """Convert a column of baselines or polygons. A shape without points becomes None."""
    coordinates = shapes.flatten().flatten().to_numpy()
    points = [*zip(coordinates[0::2].tolist(), coordinates[1::2].tolist(), strict=True)]
    return [shape or None for shape in grouped(points, shapes)]


def page_of(row: dict[str, Any]) -> Page:
    """Return the record of a row of `pages`, without regions. Other columns are ignored."""
    known = {name: row[name] for name in Page.__slots__ if name in row and name != "regions"}
    known["scripts"] = tuple(Share(**part) for part in row["scripts"] or ())
    return Page(**known)


def documents_by_shard(store: Store, patterns: Patterns) -> dict[int, dict[str, int]]:
    """Return the number of pages of each document that matches, by shard and then by document.

    Patterns that match no document are probably mistyped, and raise `UsageError`.
    """
    pages = sql.sharded(store, "pages")
    if isinstance(patterns, str):
        patterns = [patterns]
    with sql.connect(store) as database:
        is_wanted = "true" if patterns is None else sql.named(database, pages, [*patterns])
        rows = database.sql(f"""
            SELECT shard, document, count(*) FROM {pages} WHERE {is_wanted}
            GROUP BY ALL ORDER BY ALL
        """).fetchall()
    if patterns is not None and not rows:
        raise UsageError(
            f"No document matches {' or '.join(patterns)}. "
            "`scriptid query INDEX --level document` lists them."
        )
    counts: dict[int, dict[str, int]] = {}
    for shard, document, count in rows:
        counts.setdefault(shard, {})[document] = count
    return counts


def load_labels(store: Store, shard: int, documents: Collection[str] | None) -> pa.Table:
    """Return what `load_pages` does, but with no page's transcript loaded, which is quicker."""
    return load_pages(store, shard, TRANSCRIPTS.empty_table(), documents)
