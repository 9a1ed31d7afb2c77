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
from scriptid.index.corrections.editing import (
    Corrected,
    Seen,
    StaleCorrection,
    add_step,
    refuse_other_scans,
)
from scriptid.index.corrections.log import LABELS, Log, Row
from scriptid.index.corrections.overlay import apply_corrections, covered, without_superseded
from scriptid.index.corrections.publishing import pages_named
from scriptid.index.manifest import open_index
from scriptid.index.schema import BOX, PAGES
from scriptid.pipeline.sources import archive_of
from scriptid.scripts import NO_TEXT, parse_script
from scriptid.storage.store import Location, Store

Pages = int | range | str
Line = int | Mapping[str, Any]

_ALL = range(2**31)
_RANGE = re.compile("([0-9]{1,9})(?:\\s*[-\u2013]\\s*([0-9]{1,9}))?")
_FOUND = "shard, page_id, content, replaces, version, status, page, width, height, script, model"
_LISTED = pa.schema(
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
_HISTORY = pa.schema([*_LISTED, *map(log.SCHEMA.field, ("step", "undoes"))])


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

    With nothing to say, this takes back the step named `undo`, or else the pages' last step. If an
    `author` is given, it must be one of theirs. `step` names the new step, which makes it safe to
    repeat the call.

    `seen` has rows of `pages` as the person saw them. If one's `content` or `revision` has changed
    since, or its `model` where a line is named, nothing is stored and `StaleCorrection` is raised.
    """
    code = None if script is None else parse_script(script)
    said = dict(zip(LABELS, (code, handwritten, rotation), strict=True))
    is_undo, is_part = {*said.values()} == {None}, box is not None or line is not None
    if rotation not in (None, 0, 90, 180, 270):
        raise UsageError("A rotation is 0, 90, 180 or 270 degrees clockwise from upright.")
    if (box is not None) + (line is not None) + is_undo > 1:
        raise UsageError("Give a box, or a line, or undo a step: only one of these.")
    if undo and not is_undo:
        raise UsageError("Undo a step, or correct a page, but not both at once.")
    if is_part and rotation is not None:
        raise UsageError("A rotation is for whole pages, not for a box or a line.")
    numbers = page_numbers(page)
    if is_part and len(numbers) > 1:
        raise UsageError("A box or a line is on one page, so name just one.")

    store, seen = open_index(index)[0], [*seen]
    pages = _find(store, document, numbers, "* EXCLUDE segmentation" if is_part else _FOUND)
    refuse_other_scans(pages, seen, line is not None)
    if not pages:
        _refuse_file(store, document)
    _require_all(pages, document, numbers)
    if not is_undo and all(page["status"] != "ok" for page in pages):
        raise UsageError(
            f"Page {pages[0]['page']} could not be read, so it takes no label. "
            "`scriptid query --failed` says why."
        )

    def rows(corrections: Log) -> list[Row]:
        if is_undo:
            return _undoing(pages, corrections, undo, author)
        part = _part(pages[0], corrections, box, line, code) if is_part else {}
        return _saying([page for page in pages if page["status"] == "ok"], corrections, said | part)

    return add_step(store, pages, rows, seen=seen, author=author, step=step)


def corrections(index: Location, *, history: bool = False) -> pa.Table:
    """Return the corrections in effect, whose first columns are those of a LABELS file.

    With `history`, return every step, also those that were undone or superseded.
    """
    store, manifest = open_index(index)
    made, archive = log.load(store), archive_of(manifest)
    with sql.connect(store) as database:
        pages = pages_named(database, store, made.rows)
    rows = [
        row
        | {"file": archive.url_of(page["source"]), "page": max(page["frame"] or 1, 1)}
        | {"document": page["document"], "document_page": page["page"]}
        | {"source_changed": log.is_outdated(row, page)}
        for page in sorted(pages, key=lambda page: (page["document"], page["page"]))
        for row in (made.history(page) if history else without_superseded(made.on(page)))
    ]
    return pa.Table.from_pylist(rows, _HISTORY if history else _LISTED)


def page_numbers(pages: Pages) -> range:
    """Return the numbers that a page, a range, "3-40" or "all" means."""
    if isinstance(pages, range) and pages and pages.step > 0:
        return pages
    if (text := str(pages).strip().lower()) == "all":
        return _ALL
    if (found := _RANGE.fullmatch(text)) and int(found[1]) <= int(found[2] or found[1]):
        return range(int(found[1]), int(found[2] or found[1]) + 1)
    raise UsageError(f"Name a page, a range such as 3-40, or all, and not {pages!r}.")


def _find(store: Store, document: str, numbers: range, columns: str) -> list[Row]:
    """Return the pages with their uncorrected answers.

    A name may be typed with its accents composed or not.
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
    """Say where a page is, if its file was named in place of its document."""
    with sql.connect(store) as database:
        found = database.sql(f"""
            SELECT document, page FROM {sql.table(store, "pages")}
            WHERE source IN {sql.literals([name])} AND source != document ORDER BY page LIMIT 1
        """).fetchall()
    for document, page in found:
        raise UsageError(f"{name} is page {page} of the document {document!r}. Name those.")


def _require_all(pages: list[Row], document: str, numbers: range) -> None:
    """A range may pass over a gap in the numbers, but not reach beyond its document."""
    found = {page["page"] for page in pages}
    if len(found) < len(pages):
        raise ScriptidError(f"{document} is being renumbered. Let `scriptid index` finish first.")
    absent = [] if numbers is _ALL else [n for n in (numbers[0], numbers[-1]) if n not in found]
    if absent or not pages:
        what = f"page {absent[0]} in a document" if absent else "document"
        raise UsageError(f"The index has no {what} {document!r}. `scriptid query` lists them.")


def _saying(pages: list[Row], corrections: Log, said: Row) -> list[Row]:
    """Return a row for each scan. What is said of many pages' text is not meant for blank ones."""

    def is_blank(page: Row) -> bool:
        scripts = [row["script"] for row in corrections.on(page) if row["x"] is None]
        return [page["script"], *filter(None, scripts)][-1] == NO_TEXT

    spares_blank, rows = said["script"] != NO_TEXT and not all(map(is_blank, pages)), {}
    for page in pages:
        row = {name: page[name] for name in ("page_id", "content", "version")} | said
        row |= {"page_width": page["width"], "page_height": page["height"]}
        row |= {"script": None, "handwritten": None} if spares_blank and is_blank(page) else {}
        if any(row[name] is not None for name in LABELS):
            rows[page["content"] or page["page_id"]] = row
    return [*rows.values()]


def _undoing(pages: list[Row], corrections: Log, step: str | None, author: str | None) -> list[Row]:
    """Return the rows that undo a step on these pages: the one named, or else the last."""
    in_effect = {id(row) for page in pages for row in corrections.on(page)}
    candidates = [
        row
        for row in corrections.rows
        if id(row) in in_effect and step in (None, row["step"]) and author in (None, row["author"])
    ]
    undone = [row for row in candidates if row["step"] == candidates[-1]["step"]]
    return [row | dict.fromkeys(LABELS) | {"undoes": row["step"]} for row in undone]


def _line(regions: list[Row], line: Line) -> Row:
    """Return the box and the present order of a line."""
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


def _part(
    page: Row, corrections: Log, box: Sequence[int] | None, line: Line | None, script: str | None
) -> Row:
    regions = apply_corrections(page, corrections.on(page))["regions"]
    if line is not None:
        return _line(regions, line)
    assert box is not None
    sides = page["width"], page["height"]
    if len(box) != 4 or not all(0 <= box[n] < box[n] + box[n + 2] <= sides[n] for n in (0, 1)):
        size = f"{sides[0]} by {sides[1]} pixels"
        raise UsageError(f"A box is X,Y,WIDTH,HEIGHT, and must lie on the page, which is {size}.")
    if not script and not covered(regions, box):
        raise UsageError("No line lies in that box. To add one, name its script too.")
    return dict(zip(BOX, box, strict=True))
