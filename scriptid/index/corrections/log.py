"""The log of corrections. It needs no lock, so a person can add to it during a run.

One command is one step, with a row for each scan. Undoing a step adds rows too, and deletes none.

A row names its scan by digest, so a correction follows the scan to any name. Rows from format 1
have no digest at first, and go by the page's id until `bind` gives them one.
"""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Set
from functools import lru_cache
from typing import NamedTuple

import pyarrow as pa

from scriptid.errors import ScriptidError
from scriptid.index.schema import BOX, Row, from_parquet, same_version, to_parquet
from scriptid.storage.store import Store, retry_on_conflict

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
        "undoes": pa.string(),  # the step that this row takes back
        "step": pa.string(),
        "made": pa.string(),  # the time in UTC, in ISO 8601
        "author": pa.string(),
        "rescan": pa.string(),  # the digest of the scan that has since replaced `content`
    }
)
LABELS = ("script", "handwritten", "rotation")


class PageLabels(NamedTuple):
    """The labels that a model or a person has given a whole page. None means not given."""

    script: str | None = None
    handwritten: bool | None = None


class Log:
    """The log's rows in the order in which they were made, with look-ups by page and by scan.

    A `page` below is a row with `page_id`, `content` (its scan's digest), `replaces` and `status`.
    """

    def __init__(self, rows: Iterable[Row] = ()) -> None:
        self.rows = list(rows)
        self._undone = {(row["undoes"], _scan(row)) for row in self.rows if row["undoes"]}
        # Both give positions in `rows`.
        self._by_content: dict[str, list[int]] = {}
        self._by_page_id: dict[str, list[int]] = {}
        for position, row in enumerate(self.rows):
            self._by_page_id.setdefault(row["page_id"], []).append(position)
            for content in filter(None, (row["content"], row["rescan"])):
                self._by_content.setdefault(content, []).append(position)

    def history(self, page: Row) -> list[Row]:
        """Return every row about a page's scan or the scans that it replaces, undone or not."""
        scans = (page["content"], *(page["replaces"] or ()))
        positions = {position for scan in scans for position in self._by_content.get(scan, ())}
        for position in self._by_page_id.get(page["page_id"], ()):
            can_compare_digests = page["content"] and self.rows[position]["content"]
            if not can_compare_digests:
                positions.add(position)
        return [self.rows[position] for position in sorted(positions)]

    def in_effect(self, page: Row) -> list[Row]:
        """Return the corrections of a page that have not been undone. A failed page has none."""
        if page["status"] != "ok":
            return []
        return [row for row in self.history(page) if self._counts(row)]

    def labels_of(self, content: str, since: str = "") -> PageLabels:
        """Return the latest labels that people have given the whole scan with this digest.

        Corrections that it inherits as a rescan do not count, nor do those up to the time `since`.
        """
        labels: Row = {}
        for position in self._by_content.get(content, ()):
            row = self.rows[position]
            is_about_scan = row["content"] == content and is_whole_page(row)
            if is_about_scan and self._counts(row) and row["made"] > since:
                labels |= {name: row[name] for name in PageLabels._fields if row[name] is not None}
        return PageLabels(**labels)

    def labelled_scans(self) -> dict[str, PageLabels]:
        """Return `labels_of` each scan that people have labelled, by its digest."""
        found = {content: self.labels_of(content) for content in self._by_content}
        return {content: labels for content, labels in found.items() if labels != PageLabels()}

    def _counts(self, row: Row) -> bool:
        """Say whether a row is a correction that has not been undone, and is no undo itself."""
        return not row["undoes"] and (row["step"], _scan(row)) not in self._undone


def is_whole_page(correction: Row) -> bool:
    """Say whether a correction is about a whole page, and not about a line or a box."""
    return correction["x"] is None


def revision(corrections: Iterable[Row]) -> str | None:
    """Return a hash of a page's corrections, which changes whenever they do, or None for none."""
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


def scans(store: Store) -> pa.Table:
    """Return the `page_id` and `content` of each scan that the log names, including rescans."""
    rows = load(store).rows
    rescans = [row | {"content": row["rescan"]} for row in rows if row["rescan"]]
    return pa.Table.from_pylist(rows + rescans, SCHEMA).select(["page_id", "content"])


def bind(store: Store, pages: Mapping[str, tuple[str, str]]) -> None:
    """Give digests to the corrections that know their page only by its id.

    `pages` maps a page id to the digest and the version that the page has now. If the version
    differs from the corrected one, the page has been rescanned. The correction then gets a made-up
    digest for the lost scan, and the new one as its `rescan`.
    """

    def bound(row: Row) -> Row:
        """Return a row with a digest, if it lacks one and its page is among `pages`."""
        if row["content"] or row["page_id"] not in pages:
            return row
        content, version = pages[row["page_id"]]
        if same_version(row["version"], version):
            return row | {"content": content}
        return row | {"content": f"unknown:{row['page_id']}:{row['version']}", "rescan": content}

    amend(store, lambda rows: [*map(bound, rows)])


def prune(store: Store, contents: Set[str], page_ids: Set[str]) -> None:
    """Delete the corrections of these scans, and those without a digest of these pages.

    A correction that a rescan has inherited goes only if both scans are among `contents`.
    """

    def is_gone(row: Row) -> bool:
        digests = {row["content"], row["rescan"]} - {None}
        return digests <= contents if digests else row["page_id"] in page_ids

    amend(store, lambda rows: [row for row in rows if not is_gone(row)])


def _scan(row: Row) -> str:
    """Return what a row knows its scan by: its digest, or else the page's id."""
    return row["content"] or row["page_id"]


@lru_cache(1)  # every commit reads the log, which seldom changes
def _parse(index: str, data: bytes | None) -> Log:
    """Parse the log's file, if there is one. `index` is only for the error message."""
    try:
        rows = from_parquet(data, SCHEMA).to_pylist()
    except (pa.ArrowException, OSError, ValueError) as error:
        raise ScriptidError(
            f"{index}/{FILE} is damaged. Restore it from a backup, or move it away "
            "to go on without the corrections."
        ) from error
    return Log(rows if all(row["step"] for row in rows) else _from_format_1(rows))


def _from_format_1(rows: list[Row]) -> list[Row]:
    """Convert the log of format 1, which had no steps, by making a step of each row's time.

    A row without a script was an unfinished undo, and is dropped. Corrections of whole pages were
    applied before those of boxes, so they come first.
    """
    steps = [row | {"step": row["made"]} for row in rows if row["script"]]
    return sorted(steps, key=lambda row: not is_whole_page(row))
