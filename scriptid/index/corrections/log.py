"""The log of corrections. It needs no lock, so a person can add to it during a run.

One command is one step, with a row for each scan. Undo adds rows too, and deletes none.
"""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Set
from functools import lru_cache
from typing import Any, NamedTuple

import pyarrow as pa

from scriptid.errors import ScriptidError
from scriptid.index.schema import BOX, from_parquet, same_version, to_parquet
from scriptid.storage.store import Store, retry_on_conflict

Row = dict[str, Any]

FILE = "corrections.parquet"
SCHEMA = pa.schema(
    {
        # The page as the person saw it
        "page_id": pa.string(),
        "content": pa.string(),  # the scan's digest; null if the index had none yet
        "version": pa.string(),
        "page_width": pa.int32(),
        "page_height": pa.int32(),
        **dict.fromkeys(BOX, pa.int32()),  # null for a whole page
        "line": pa.int32(),  # the order of the line whose box this is
        # What the person said. Null leaves it as it is
        "script": pa.string(),
        "handwritten": pa.bool_(),
        "rotation": pa.int32(),
        "undoes": pa.string(),  # a step
        "step": pa.string(),
        "made": pa.string(),
        "author": pa.string(),
        "rescan": pa.string(),  # the digest of the scan that has since replaced `content`
    }
)
LABELS = ("script", "handwritten", "rotation")


class PageLabels(NamedTuple):
    """What a model or a person says of a whole page. None is not said."""

    script: str | None = None
    handwritten: bool | None = None


class Log:
    """The rows in the order made, and which of them concern a page."""

    def __init__(self, rows: Iterable[Row] = ()) -> None:
        self.rows = [*rows]
        self._undone = {(row["undoes"], _scan(row)) for row in self.rows if row["undoes"]}
        self._by_content: dict[str, list[int]] = {}
        self._by_name: dict[str, list[int]] = {}
        for number, row in enumerate(self.rows):
            self._by_name.setdefault(row["page_id"], []).append(number)
            for content in filter(None, (row["content"], row["rescan"])):
                self._by_content.setdefault(content, []).append(number)

    def history(self, page: Row) -> list[Row]:
        """Return all rows on the scan of a row of the state, or on one that it has replaced."""
        scans = (page["content"], *(page["replaces"] or ()))
        numbers = {number for scan in scans for number in self._by_content.get(scan, ())}
        named = self._by_name.get(page["page_id"], ())
        numbers |= {n for n in named if not (page["content"] and self.rows[n]["content"])}
        return [self.rows[number] for number in sorted(numbers)]

    def on(self, page: Row) -> list[Row]:
        """Return the corrections that are in effect there."""
        rows = self.history(page) if page["status"] == "ok" else []
        return [r for r in rows if not r["undoes"] and (r["step"], _scan(r)) not in self._undone]

    def labels_of(self, content: str, since: str = "") -> PageLabels:
        """Return what people have last said of exactly this scan as a whole, after some time."""
        said: Row = {}
        for number in self._by_content.get(content, ()):
            row = self.rows[number]
            is_undone = row["undoes"] or (row["step"], content) in self._undone
            if row["content"] == content and row["x"] is None and not is_undone:
                names = PageLabels._fields if row["made"] > since else ()
                said |= {name: row[name] for name in names if row[name] is not None}
        return PageLabels(**said)

    def labelled_scans(self) -> dict[str, PageLabels]:
        """Return `labels_of` each scan of which people have said something."""
        said = {content: self.labels_of(content) for content in self._by_content}
        return {content: labels for content, labels in said.items() if labels != PageLabels()}


def revision(corrections: Iterable[Row]) -> str | None:
    """Return a name for a page's corrections, which changes whenever they do."""
    steps = " ".join(row["step"] for row in corrections)
    return hashlib.sha256(steps.encode()).hexdigest()[:16] if steps else None


def is_outdated(correction: Row, page: Row) -> bool:
    """Say whether the page shows another scan than the one that was corrected."""
    if correction["content"] and page["content"]:
        return correction["content"] != page["content"]
    return not same_version(correction["version"], page["version"])


def load(store: Store) -> Log:
    return _parse(store.url, store.read(FILE))


def amend(store: Store, change: Callable[[list[Row]], list[Row]]) -> None:
    """Store what `change` makes of the rows. It is called again if another writer comes first."""

    def attempt() -> None:
        data, tag = store.read_tagged(FILE)
        rows = _parse(store.url, data).rows
        if (changed := change(rows)) != rows:
            store.replace(FILE, to_parquet(pa.Table.from_pylist(changed, SCHEMA)), tag)

    retry_on_conflict(attempt)


def unbound(store: Store) -> set[str]:
    """Return the ids of the pages whose corrections know them only by name."""
    return {row["page_id"] for row in load(store).rows if not row["content"]}


def scans(store: Store) -> pa.Table:
    """Return the `page_id` and `content` of each scan that the log names."""
    rows = load(store).rows
    rescans = [row | {"content": row["rescan"]} for row in rows if row["rescan"]]
    return pa.Table.from_pylist(rows + rescans, SCHEMA).select(["page_id", "content"])


def bind(store: Store, pages: Mapping[str, tuple[str, str]]) -> None:
    """Tie such corrections to scans, given the digest and the version for a page's id."""

    def bound(row: Row) -> Row:
        if row["content"] or row["page_id"] not in pages:
            return row
        content, version = pages[row["page_id"]]
        if same_version(row["version"], version):
            return row | {"content": content}
        return row | {"content": f"unknown:{row['page_id']}:{row['version']}", "rescan": content}

    amend(store, lambda rows: [*map(bound, rows)])


def prune(store: Store, contents: Set[str], page_ids: Set[str]) -> None:
    """Delete the corrections of these scans, and the unbound ones of these pages."""

    def is_gone(row: Row) -> bool:
        own = {row["content"], row["rescan"]} - {None}
        return own <= contents if own else row["page_id"] in page_ids

    amend(store, lambda rows: [row for row in rows if not is_gone(row)])


def _scan(row: Row) -> str:
    return row["content"] or row["page_id"]


@lru_cache(1)  # every commit reads the log, which seldom changes
def _parse(index: str, data: bytes | None) -> Log:
    try:
        rows = from_parquet(data, SCHEMA).to_pylist()
    except (pa.ArrowException, OSError, ValueError) as error:
        raise ScriptidError(
            f"{index}/{FILE} is damaged. Restore it from a backup, or move it away "
            "to go on without the corrections."
        ) from error
    return Log(rows if all(row["step"] for row in rows) else _from_format_1(rows))


def _from_format_1(rows: list[Row]) -> list[Row]:
    """There a row without a script was an undo under way, and pages came before boxes."""
    steps = [row | {"step": row["made"]} for row in rows if row["script"]]
    return sorted(steps, key=lambda row: row["x"] is not None)
