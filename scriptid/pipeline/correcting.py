"""Makes and lists corrections."""

from collections.abc import Sequence
from datetime import UTC, datetime

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.errors import ScriptidError, UsageError
from scriptid.index import shards, sql
from scriptid.index.corrections import log
from scriptid.index.corrections.overlay import Row
from scriptid.index.manifest import open_index
from scriptid.index.schema import BOX
from scriptid.pipeline.sources import archive_of
from scriptid.scripts import parse_script
from scriptid.storage.store import Location, Store


def correct(
    index: Location,
    document: str,
    page: int,
    script: str | None,
    *,
    box: Sequence[int] | None = None,
    line: int | None = None,
) -> None:
    """Say which script a page is in, or a `box` (x, y, width, height) on it, or a `line` of it.

    A line is named by its `order`. A script of None takes back all the page's corrections.
    """
    code = None if script is None else parse_script(script)
    if (box is not None) + (line is not None) + (script is None) > 1:
        raise UsageError("Give a box, or a line, or take the corrections back: only one of these.")
    store = open_index(index)[0]
    found = _find(store, document, page)
    if line is not None:
        box = _box_of_line(store, found, line)
    elif box is not None and not _lies_on(box, found):
        size = f"{found['page_width']} by {found['page_height']} pixels"
        raise UsageError(f"A box is X,Y,WIDTH,HEIGHT, and must lie on the page, which is {size}.")
    new = found | (dict(zip(BOX, box, strict=True)) if box else dict.fromkeys(BOX))
    new |= {"script": code, "published": False, "made": datetime.now(UTC).isoformat()}

    def is_replaced(row: Row) -> bool:
        return all(row[name] == new[name] for name in ("page_id", *(BOX if code else ())))

    log.amend(store, lambda rows: [*(row for row in rows if not is_replaced(row)), new])
    shards.publish_corrections(store)


def corrections(index: Location) -> pa.Table:
    """Return the corrections of an index's pages. The first columns are those of a LABELS file."""
    store, manifest = open_index(index)
    with sql.connect(store) as database:
        database.register("made", log.load(store))
        rows = database.sql(f"""
            SELECT source AS file, made.script, greatest(frame, 1) AS page, x, y, made.width,
                made.height, document, state.page AS document_page,
                made.version != state.version AS source_changed, made.made
            FROM made JOIN {sql.sharded(store, "state")} AS state USING (page_id)
            WHERE current AND made.script NOT NULL ORDER BY document, state.page, made.made
        """).to_arrow_table()
    archive = archive_of(manifest)
    files = pa.array(map(archive.url_of, rows["file"].to_pylist()), pa.string())
    return rows.set_column(0, "file", files)


def _find(store: Store, document: str, page: int) -> Row:
    statement = f"""
        SELECT page_id, version, width AS page_width, height AS page_height, shard
        FROM {sql.sharded(store, "state")} WHERE current AND document = ? AND page = ?
    """
    with sql.connect(store) as database:
        rows = database.sql(statement, params=[document, page]).to_arrow_table().to_pylist()
    if len(rows) > 1:
        raise ScriptidError(f"{document} is being renumbered. Let `scriptid index` finish first.")
    if not rows:
        raise UsageError(
            f"The index has no page {page} in a document {document!r}. `scriptid query` lists them."
        )
    return rows[0]


def _box_of_line(store: Store, page: Row, order: int) -> list[int]:
    lines = (pc.field("page_id") == page["page_id"]) & (pc.field("level") == "line")
    for row in shards.read(store, "regions", page["shard"]).filter(lines).to_pylist():
        if row["order"] == order:
            return [row[name] for name in BOX]
    raise UsageError(f"The page has no line {order}. `scriptid query --level line` lists them.")


def _lies_on(box: Sequence[int], page: Row) -> bool:
    sides = page["page_width"] or 0, page["page_height"] or 0
    return len(box) == 4 and all(0 <= box[n] < box[n] + box[n + 2] <= sides[n] for n in (0, 1))
