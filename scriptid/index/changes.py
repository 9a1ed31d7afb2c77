"""A shard's state, and how a commit changes it. No storage here."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.index.schema import PLACE, STATE, TRANSCRIPT

Row = dict[str, Any]

RETRY = "retry"  # the `recipe` of a passing failure, which thus replaces no result


@dataclass(frozen=True)
class Changes:
    """One commit's work, in the order that it is done. Doing it twice is as doing it once."""

    # The `content` of each `page_id` whose rows are of format 1, and so lack it.
    identified: pa.Table | None = None
    # The ids of pages whose scan now has another name.
    vacated: tuple[str, ...] = ()
    # Places, each with a `content`, `recipe` and `pin`: that scan's result is to be shown there.
    shown: pa.Table | None = None
    # The rows of those scans that lie in other shards.
    borrowed: pa.Table = field(default_factory=STATE.empty_table)
    # The ids of pages that have left the archive.
    removed: tuple[str, ...] = ()
    # New results, as rows of the state. One of other content than its page had is a rescan's.
    results: pa.Table = field(default_factory=STATE.empty_table)
    # A transcript for each `page_id` that still has this `content`.
    texts: pa.Table | None = None
    # Scans that are in the archive, and so have not been replaced by any rescan.
    returned: frozenset[str] = frozenset()
    # The ids of pages that have left, whose every result is to be deleted.
    pruned: tuple[str, ...] = ()
    # The models whose results are to be deleted, where the tables do not show them.
    dropped: tuple[str, ...] = ()


@dataclass
class _Scan:
    """All that is stored under one id. Its bulky parts are positions in tables."""

    place: int
    content: str | None
    results: dict[str, int] = field(default_factory=dict)  # by recipe
    recipe: str = ""  # of the result that is shown, or was shown last
    is_current: bool = False
    pin: int | None = None
    replaces: tuple[str, ...] = ()
    text: int | None = None
    was: tuple[str | None, str | None] = (None, None)  # the script and model shown before


def apply(state: pa.Table, changes: Changes) -> pa.Table:
    shard = _Shard(state, changes)
    for row in _rows(changes.identified, "page_id", "content"):
        if (scan := shard.scans.get(row["page_id"])) and scan.content is None:
            scan.content = row["content"]
    shard.rearrange()
    shard.add_results()
    for number, row in enumerate(_rows(changes.texts, "page_id", "content"), len(shard.rows)):
        if (scan := shard.scans.get(row["page_id"])) and scan.content == row["content"]:
            scan.text = number
    shard.tidy()
    return shard.to_table()


class _Shard:
    def __init__(self, state: pa.Table, changes: Changes) -> None:
        self.changes = changes
        self.table = pa.concat_tables([state, changes.borrowed, changes.results])
        self.rows = _rows(
            self.table,
            *("page_id", "content", "recipe", "retry", "current", "pin", "replaces", "text_key"),
            *("script", "model", "was_script", "was_model"),
        )
        self.first_result = len(state) + len(changes.borrowed)
        self.scans = self._grouped(range(len(state)))
        self.borrowed = self._grouped(range(len(state), self.first_result))

    def rearrange(self) -> None:
        # Gathered before anything moves, since two scans may swap names.
        by_content: dict[str | None, _Scan] = {}
        stored = (*self.scans.values(), *self.borrowed.values()) if self.changes.shown else ()
        for scan in sorted(stored, key=lambda scan: not scan.is_current):
            _absorb(by_content.setdefault(scan.content, _copy(scan)), scan)
        for page_id in self.changes.vacated:
            self._displace(page_id)
        places = _rows(self.changes.shown, "page_id", "content", "recipe", "pin", "digest")
        for number, place in enumerate(places, len(self.rows)):
            page_id, content = place["page_id"], place["content"]
            if page_id not in self.scans or self.scans[page_id].content != content:
                self._displace(page_id)
                self.scans[page_id] = _copy(by_content[content])
            scan = self.scans[page_id]
            if content is not None:
                _absorb(scan, by_content[content])
            if place["digest"] is not None and place["recipe"] != RETRY:
                scan.results.pop(RETRY, None)
            self._show(scan, number, place["recipe"], scan.results[place["recipe"]], place["pin"])
        for page_id in self.scans.keys() & self.changes.removed:
            self.scans[page_id].is_current = False

    def add_results(self) -> None:
        for number, row in enumerate(self.rows[self.first_result :], self.first_result):
            page_id, content = row["page_id"], row["content"]
            scan = self.scans.setdefault(page_id, _Scan(number, content))
            if row["retry"] and scan.results.keys() - {RETRY}:
                scan.results[RETRY] = number  # so that the next run tries this page last
                continue
            if scan.content != content:
                self._displace(page_id)
                replaces = tuple(filter(None, (*scan.replaces, scan.content)))
                scan = self.scans[page_id] = _Scan(number, content, replaces=replaces)
            scan.results.pop(RETRY, None)
            self._show(scan, number, RETRY if row["retry"] else row["recipe"], number, row["pin"])

    def tidy(self) -> None:
        changes, pruned = self.changes, set(self.changes.pruned)
        shown = {scan.content: scan for scan in self.scans.values() if scan.is_current}
        for page_id, scan in list(self.scans.items()):
            while not changes.returned.isdisjoint(scan.replaces):
                scan.replaces = scan.replaces[1:]
            for recipe, number in list(scan.results.items()) if changes.dropped else ():
                is_shown = scan.is_current and recipe == scan.recipe
                if self.rows[number]["model"] in changes.dropped and not is_shown:
                    del scan.results[recipe]
            if scan.is_current:
                continue
            scan.results.pop(RETRY, None)
            if has_moved := "~" in page_id and scan.content in shown:
                _absorb(shown[scan.content], scan)
            if has_moved or page_id in pruned or not scan.results:
                del self.scans[page_id]

    def to_table(self) -> pa.Table:
        rows = [row for page_id, scan in self.scans.items() for row in _flat(page_id, scan)]
        names = [*PLACE.names, *TRANSCRIPT.names]
        columns = dict(zip(_FLAT.names, zip(*rows, strict=True), strict=False))
        flat = pa.table({name: columns.get(name, ()) for name in _FLAT.names}, _FLAT)
        places = _stacked(PLACE, self.table, self.changes.shown).take(flat["place"])
        texts = _stacked(TRANSCRIPT, self.table, self.changes.texts).take(flat["transcript"])
        results = self.table.drop_columns(names).take(flat["result"])
        parts = {n: part[n] for part in (results, places, texts, flat) for n in part.column_names}
        parts["digest"] = pc.if_else(flat["is_read"], parts["digest"], None)
        order = [(column, "ascending") for column in ("document", "page", "page_id", "recipe")]
        return pa.table({name: parts[name] for name in STATE.names}, STATE).sort_by(order)

    def _grouped(self, numbers: range) -> dict[str, _Scan]:
        scans: dict[str, _Scan] = {}
        for number in numbers:
            row = self.rows[number]
            scan = scans.setdefault(row["page_id"], _Scan(number, row["content"]))
            recipe = RETRY if row["retry"] else row["recipe"]
            scan.results[recipe] = number
            if row["current"] or not (scan.is_current or scan.pin is not None):
                scan.place, scan.recipe, scan.pin = number, recipe, row["pin"]
                scan.is_current, scan.replaces = row["current"], tuple(row["replaces"] or ())
                scan.was = row["was_script"], row["was_model"]
            if row["text_key"] is not None:
                scan.text = number
        return scans

    def _show(self, scan: _Scan, place: int, recipe: str, result: int, pin: int | None) -> None:
        if scan.is_current and scan.recipe in scan.results:
            before = self.rows[scan.results[scan.recipe]]
            if before["model"] != self.rows[result]["model"]:
                scan.was = before["script"], before["model"]
        scan.results[recipe] = result
        scan.place, scan.recipe, scan.pin, scan.is_current = place, recipe, pin, True

    def _displace(self, page_id: str) -> None:
        """Take its name from a scan. One with no digest could never be found again."""
        if (scan := self.scans.pop(page_id, None)) and scan.content:
            self.scans[f"{page_id}~{scan.content}"] = replace(scan, is_current=False)


_FLAT = pa.schema(
    [
        *((name, pa.int32()) for name in ("place", "result", "transcript")),
        ("is_read", pa.bool_()),
        *map(STATE.field, ("page_id", "content", "recipe", "current", "pin", "replaces")),
        *map(STATE.field, ("was_script", "was_model", "removed")),
    ]
)


def _flat(page_id: str, scan: _Scan) -> Iterator[tuple[object, ...]]:
    """Yield a row of `_FLAT` for each of a scan's results."""
    first = scan.recipe if scan.recipe in scan.results else min(scan.results)
    for recipe, result in scan.results.items():
        is_first = recipe == first
        yield (
            *(scan.place, result, scan.text if is_first else None, scan.content is not None),
            *(page_id, scan.content, recipe, is_first and scan.is_current),
            *(scan.pin if recipe == scan.recipe else None, scan.replaces or None, *scan.was),
            not scan.is_current,
        )


def _copy(scan: _Scan) -> _Scan:
    return replace(scan, results=dict(scan.results))


def _absorb(scan: _Scan, twin: _Scan) -> None:
    """Give a scan whatever only another of the same content has."""
    scan.results = {r: n for r, n in twin.results.items() if r != RETRY} | scan.results
    scan.text = twin.text if scan.text is None else scan.text
    scan.replaces = scan.replaces or twin.replaces


def _rows(table: pa.Table | None, *columns: str) -> list[Row]:
    return [] if table is None else table.select(columns).to_pylist()


def _stacked(schema: pa.Schema, *tables: pa.Table | None) -> pa.Table:
    present = (table for table in tables if table is not None)
    return pa.concat_tables(table.select(schema.names).cast(schema) for table in present)
