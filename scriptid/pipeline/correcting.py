"""Makes, undoes and lists corrections."""

import re
from collections.abc import Mapping, Sequence
from typing import Any
from unicodedata import normalize

import pyarrow as pa

from scriptid.errors import ScriptidError, UsageError
from scriptid.index import sql
from scriptid.index.answers import pages_sql, shown_answers_sql
from scriptid.index.corrections import log
from scriptid.index.corrections.log import LABELS, Log, is_whole_page
from scriptid.index.corrections.overlay import apply_corrections, covered, without_superseded
from scriptid.index.editing.publishing import corrected_pages
from scriptid.index.editing.steps import (
    Corrected,
    Seen,
    StaleCorrection,
    add_step,
    refuse_other_scans,
)
from scriptid.index.manifest import open_index
from scriptid.index.schema import BOX, PAGES, Row
from scriptid.pipeline.sources import archive_of
from scriptid.records import ROTATIONS
from scriptid.scripts import NO_TEXT, parse_script
from scriptid.storage.store import Location, Store

Pages = int | range | str
Line = int | Mapping[str, Any]

_ALL_PAGES = range(2**31)
_RANGE = re.compile("([0-9]{1,9})(?:\\s*[-\u2013]\\s*([0-9]{1,9}))?")
_COLUMNS_WITH_REGIONS = "* EXCLUDE segmentation"
_COLUMNS_WITHOUT_REGIONS = (
    "shard, page_id, content, replaces, version, status, page, width, height, script, model"
)
# The columns that `corrections` returns, without and with `history`.
_IN_EFFECT = pa.schema(
    [
        ("file", pa.string()),
        log.SCHEMA.field("script"),
        PAGES.field("page"),
        *map(log.SCHEMA.field, BOX),
        PAGES.field("document"),
        ("document_page", pa.int32()),
        ("source_changed", pa.bool_()),
        *map(log.SCHEMA.field, ("made", "author", "line", "handwritten", "rotation")),
    ]
)
_HISTORY = pa.schema([*_IN_EFFECT, *map(log.SCHEMA.field, ("step", "undoes"))])


def correct(
    index: Location,
    document: str,
    page: Pages,
    script: str | None = None,
    *,
    handwritten: bool | None = None,
    rotation: int | None = None,
    box: Sequence[int] | None = None,
    line: Line | None = None,
    author: str | None = None,
    seen: Seen = (),
    step: str | None = None,
    undo: str | None = None,
) -> Corrected:
    """Say which script pages are in, whether they are handwritten, or how they are turned.

    `page` is a number, a `range`, a text such as "3-40", or "all". A `box` (x, y, width, height)
    or a `line` means only that part of one page. A line is given by its `order`, or as its row of
    `regions`, which still means the same line after the page has been turned.

    With no label at all, this takes back the step named `undo`, or else the pages' last step. If an
    `author` is given, it must be one of theirs. `step` names the new step, which makes it safe to
    repeat the call.

    `seen` has rows of `pages` as the person saw them. If one's `content` or `revision` has changed
    since, or its `model` where a line is named, nothing is stored and `StaleCorrection` is raised.
    """
    code = None if script is None else parse_script(script)
    labels = {"script": code, "handwritten": handwritten, "rotation": rotation}
    is_undo = all(label is None for label in labels.values())
    is_part = box is not None or line is not None
    if rotation is not None and rotation not in ROTATIONS:
        raise UsageError("A rotation is 0, 90, 180 or 270 degrees clockwise from upright.")
    if [box is not None, line is not None, is_undo].count(True) > 1:
        raise UsageError("Give a box, or a line, or undo a step: only one of these.")
    if undo and not is_undo:
        raise UsageError("Undo a step, or correct a page, but not both at once.")
    if is_part and rotation is not None:
        raise UsageError("A rotation is for whole pages, not for a box or a line.")
    numbers = page_numbers(page)
    if is_part and len(numbers) > 1:
        raise UsageError("A box or a line is on one page, so name just one.")

    store = open_index(index)[0]
    seen = list(seen)
    columns = _COLUMNS_WITH_REGIONS if is_part else _COLUMNS_WITHOUT_REGIONS
    pages = _find_pages(store, document, numbers, columns)
    refuse_other_scans(pages, seen, names_line=line is not None)
    if not pages:
        _refuse_file(store, document)
    _require_all(pages, document, numbers)
    readable = [page for page in pages if page["status"] == "ok"]
    if not is_undo and not readable:
        raise UsageError(
            f"Page {pages[0]['page']} could not be read, so it takes no label. "
            "`scriptid query --failed` says why."
        )

    def make_rows(corrections: Log) -> list[Row]:
        if is_undo:
            return _undoing_rows(pages, corrections, undo, author)
        part = _part_columns(pages[0], corrections, box, line, code) if is_part else {}
        return _labelling_rows(readable, corrections, labels | part)

    return add_step(store, pages, make_rows, seen=seen, author=author, step=step)


def corrections(index: Location, *, history: bool = False) -> pa.Table:
    """Return the corrections in effect. The first columns are those that `train` reads as labels.

    With `history`, return every step, also those that were undone or superseded.
    """
    store, manifest = open_index(index)
    stored = log.load(store)
    archive = archive_of(manifest)
    with sql.connect(store) as database:
        pages = corrected_pages(database, store, stored.rows)
    rows = []
    for page in sorted(pages, key=lambda page: (page["document"], page["page"])):
        for row in stored.history(page) if history else without_superseded(stored.in_effect(page)):
            about_page = {
                "file": archive.url_of(page["source"]),
                "page": max(page["frame"] or 1, 1),  # its number in that file
                "document": page["document"],
                "document_page": page["page"],
                "source_changed": log.is_outdated(row, page),
            }
            rows.append(row | about_page)
    return pa.Table.from_pylist(rows, _HISTORY if history else _IN_EFFECT)


def page_numbers(pages: Pages) -> range:
    """Return the numbers that a page, a range, "3-40" or "all" means."""
    if isinstance(pages, range) and pages and pages.step > 0:
        return pages
    if (text := str(pages).strip().lower()) == "all":
        return _ALL_PAGES
    if found := _RANGE.fullmatch(text):
        first = int(found[1])
        last = int(found[2] or first)
        if first <= last:
            return range(first, last + 1)
    raise UsageError(f"Name a page, a range such as 3-40, or all, and not {pages!r}.")


def _find_pages(store: Store, document: str, numbers: range, columns: str) -> list[Row]:
    """Return some columns of a document's pages, with their answers before any correction.

    The exact name is tried first, since that is fastest. Then it may differ in how its accents are
    composed, or by a slash at its end.
    """
    named = (
        f"document IN {sql.literals([document])}",
        f"nfc_normalize(document) IN {sql.literals([normalize('NFC', document).rstrip('/')])}",
    )
    with sql.connect(store) as database:
        for condition in named:
            wanted = f"{condition} AND page BETWEEN {numbers[0]} AND {numbers[-1]}"
            found = database.sql(f"SELECT DISTINCT shard FROM {pages_sql(store)} WHERE {wanted}")
            if shards := [shard for (shard,) in found.fetchall()]:
                answers = shown_answers_sql(store, shards)
                found = database.sql(
                    f"SELECT {columns} FROM {answers} WHERE {wanted} ORDER BY page"
                )
                return [row for row in found.to_arrow_table().to_pylist() if row["page"] in numbers]
    return []


def _refuse_file(store: Store, name: str) -> None:
    """If `name` is a page's file and not a document, raise an error that names the document."""
    with sql.connect(store) as database:
        found = database.sql(f"""
            SELECT document, page FROM {sql.table(store, "pages")}
            WHERE source IN {sql.literals([name])} AND source != document ORDER BY page LIMIT 1
        """).fetchall()
    for document, page in found:
        raise UsageError(f"{name} is page {page} of the document {document!r}. Name those.")


def _require_all(pages: list[Row], document: str, numbers: range) -> None:
    """Raise unless the first and last of `numbers` were found. There may be gaps between them."""
    found = {page["page"] for page in pages}
    if len(found) < len(pages):
        raise ScriptidError(f"{document} is being renumbered. Let `scriptid index` finish first.")
    absent = (
        [] if numbers is _ALL_PAGES else [n for n in (numbers[0], numbers[-1]) if n not in found]
    )
    if absent or not pages:
        what = f"page {absent[0]} in a document" if absent else "document"
        raise UsageError(f"The index has no {what} {document!r}. `scriptid query` lists them.")


def _labelling_rows(pages: list[Row], corrections: Log, labels: Row) -> list[Row]:
    """Return the log's rows that give these labels to some pages, with one row for each scan.

    Copies of one scan share a row. They are known by `content`, the digest of the scan's bytes.

    In a range of pages with some text, the blank ones get only the rotation, since a script or
    handwriting is not meant for them.
    """

    def is_blank(page: Row) -> bool:
        script = page["script"]
        for row in corrections.in_effect(page):
            if is_whole_page(row) and row["script"]:
                script = row["script"]
        return script == NO_TEXT

    skips_blank_pages = labels["script"] != NO_TEXT and not all(map(is_blank, pages))
    by_scan = {}
    for page in pages:
        row = {name: page[name] for name in ("page_id", "content", "version")} | labels
        row |= {"page_width": page["width"], "page_height": page["height"]}
        if skips_blank_pages and is_blank(page):
            row |= {"script": None, "handwritten": None}
        if any(row[name] is not None for name in LABELS):
            by_scan[page["content"] or page["page_id"]] = row
    return list(by_scan.values())


def _undoing_rows(
    pages: list[Row], corrections: Log, step: str | None, author: str | None
) -> list[Row]:
    """Return the log's rows that undo a step on these pages: the one named, or else the last.

    With an `author`, only that person's steps are considered.
    """
    in_effect = {id(row) for page in pages for row in corrections.in_effect(page)}
    candidates = [
        row
        for row in corrections.rows
        if id(row) in in_effect and step in (None, row["step"]) and author in (None, row["author"])
    ]
    undone = [row for row in candidates if row["step"] == candidates[-1]["step"]]
    return [row | dict.fromkeys(LABELS) | {"undoes": row["step"]} for row in undone]


def _line_columns(regions: list[Row], line: Line) -> Row:
    """Return the log's columns for a line that is given by its `order` or by its row.

    A row is matched by its box, since turning a page changes the order of its lines.
    """
    lines = [region for region in regions if region["level"] == "line"]
    if isinstance(line, Mapping):
        found = [each for each in lines if all(each[name] == line[name] for name in BOX)]
        found.sort(key=lambda each: each["order"] != line.get("order"))
        if not found:
            raise StaleCorrection("The page no longer has that line. Look at it again.")
    else:
        found = [each for each in lines if each["order"] == line]
        if not found:
            advice = "`scriptid query --level line` lists them."
            raise UsageError(f"The page has no line {line}. {advice}")
    return {name: found[0][name] for name in BOX} | {"line": found[0]["order"]}


def _part_columns(
    page: Row, corrections: Log, box: Sequence[int] | None, line: Line | None, script: str | None
) -> Row:
    """Check a line or a box against the corrected page, and return the log's columns for it."""
    regions = apply_corrections(page, corrections.in_effect(page))["regions"]
    if line is not None:
        return _line_columns(regions, line)
    assert box is not None
    if not _is_box_on_page(box, page):
        size = f"{page['width']} by {page['height']} pixels"
        raise UsageError(f"A box is X,Y,WIDTH,HEIGHT, and must lie on the page, which is {size}.")
    if not script and not covered(regions, box):
        raise UsageError("No line lies in that box. To add one, name its script too.")
    return dict(zip(BOX, box, strict=True))


def _is_box_on_page(box: Sequence[int], page: Row) -> bool:
    if len(box) != len(BOX):
        return False
    x, y, width, height = box
    has_area = width > 0 and height > 0
    starts_on_page = x >= 0 and y >= 0
    ends_on_page = x + width <= page["width"] and y + height <= page["height"]
    return has_area and starts_on_page and ends_on_page
