"""Adds a step to the log of corrections, provided that the pages are as the person saw them."""

import getpass
import logging
import uuid
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import takewhile
from typing import Any

from scriptid.errors import ScriptidError
from scriptid.index import shards
from scriptid.index.corrections import log
from scriptid.index.corrections.log import Log
from scriptid.index.editing.publishing import pages_affected
from scriptid.index.schema import Row
from scriptid.index.writing import require_current
from scriptid.scripts import english_name
from scriptid.storage.store import Store

logger = logging.getLogger(__name__)

Seen = Iterable[Mapping[str, Any]]  # rows of `pages`, as they were when the person looked at them


class StaleCorrection(ScriptidError):
    """A page has changed since the person saw it, so nothing was stored."""


@dataclass(frozen=True)
class Corrected:
    """The outcome of a correction that has been stored."""

    revisions: dict[int, str | None]  # the new `revision` of each page that changed, by page number
    left_out: dict[int, str]  # the other pages that were named, each with the reason
    warning: str | None  # set if the tables will show the correction only after the next run
    step: str  # the step's name in the log, by which it can be undone
    copies: int = 0  # pages that were not named, but show the same scans and so changed too


def add_step(
    store: Store,
    pages: list[Row],
    make_rows: Callable[[Log], list[Row]],
    *,
    seen: Seen,
    author: str | None,
    step: str | None,
) -> Corrected:
    """Add one step to the log, and publish the shards that it changes.

    `make_rows` is given the current log and returns the step's rows. It is called again if another
    writer comes first. `StaleCorrection` is raised if the corrections of one of `pages` are not as
    they were `seen`.

    A `step` that the log already has is not added again, so a caller whose reply was lost can
    repeat the call, and gets the same result.
    """
    name = step or uuid.uuid4().hex
    signature = {"step": name, "made": datetime.now(UTC).isoformat(), "author": author or _user()}
    seen_revisions = {row["page"]: row["revision"] for row in seen if _knows_revision(row)}
    earlier = Log()
    added: list[Row] = []

    def with_step(rows: list[Row]) -> list[Row]:
        """Return the log's rows with this step, and note those `earlier` and those `added`."""
        nonlocal earlier, added
        earlier = Log(takewhile(lambda row: row["step"] != name, rows))
        added = [row for row in rows if row["step"] == name]
        if added:
            return rows
        for page in pages:
            if page["page"] in seen_revisions:
                _refuse_conflict(page, seen_revisions[page["page"]], earlier)
        added = [dict.fromkeys(log.SCHEMA.names) | row | signature for row in make_rows(earlier)]
        return [*rows, *added]

    try:
        with_step(log.load(store).rows)  # a refusal must not even upgrade the index
        require_current(store)
        log.amend(store, with_step)
    except StaleCorrection:
        _publish(store, pages, [])  # the other writer may have died before publishing its step
        raise
    now = Log([*earlier.rows, *added])
    changed = [page for page in pages if now.in_effect(page) != earlier.in_effect(page)]
    revisions = {page["page"]: log.revision(now.in_effect(page)) for page in changed}
    is_undo = all(row["undoes"] for row in added)
    left_out = {
        page["page"]: "blank" if page["status"] == "ok" else "failed"
        for page in pages
        if not is_undo and page["page"] not in revisions
    }
    copies, warning = _publish(store, changed, added)
    return Corrected(revisions, left_out, warning, step=name, copies=copies)


def _knows_revision(seen: Mapping[str, Any]) -> bool:
    """Say whether a seen row's `revision` can be trusted. Format 1 has none for corrected pages."""
    return "revision" in seen and bool(seen["revision"] or not seen.get("corrected"))


def refuse_other_scans(pages: list[Row], seen: Seen, names_line: bool) -> None:
    """Raise `StaleCorrection` if a page that was `seen` now shows another scan.

    A correction that `names_line` is also refused if another model has analysed the page since.
    """
    by_number = {page["page"]: page for page in pages}
    for row in seen:
        page = by_number.get(row["page"])
        key = "content" if row.get("content") else "page_id"  # not every page has a digest
        if not page or page[key] != row.get(key, page[key]):
            raise StaleCorrection(
                f"Page {row['page']} is no longer the scan that you saw: the archive has changed. "
                "Look at it again."
            )
        if names_line and page["model"] != row.get("model", page["model"]):
            raise StaleCorrection(
                f"Another model has analysed page {row['page']} since you saw it, so its lines may "
                "differ. Look at it again."
            )


def _refuse_conflict(page: Row, seen_revision: str | None, corrections: Log) -> None:
    """Raise `StaleCorrection` if the page's corrections have changed since they were seen."""
    if log.revision(corrections.in_effect(page)) == (seen_revision or None):
        return
    history = corrections.history(page)
    cause = _described(history[-1]) if history else "its corrections were removed"
    raise StaleCorrection(
        f"Page {page['page']} has changed since you saw it: {cause}. Look at it again."
    )


def _described(row: Row) -> str:
    """Put a row of the log in words, like "ann marked it as Latin at 2025-03-01 09:30 UTC"."""
    labels = []
    if row["script"]:
        labels.append(english_name(row["script"]))
    if row["handwritten"] is not None:
        labels.append("handwritten" if row["handwritten"] else "printed")
    if row["rotation"] is not None:
        labels.append(f"turned by {row['rotation']} degrees")
    target = "it" if log.is_whole_page(row) else "a part of it"
    action = "undid a step" if row["undoes"] else f"marked {target} as {', '.join(labels)}"
    when = datetime.fromisoformat(row["made"])
    return f"{row['author'] or 'someone'} {action} at {when:%Y-%m-%d %H:%M} UTC"


def _publish(store: Store, pages: list[Row], added: list[Row]) -> tuple[int, str | None]:
    """Publish the shards of `pages`, and of their copies that the `added` rows also apply to.

    Return the number of those copies, and a warning or None. A failure becomes that warning and is
    not raised, because the correction is already stored.
    """
    try:
        require_current(store)
        own = {page["shard"] for page in pages}
        for shard in sorted(own):
            shards.publish(store, shard)
        named = {page["page_id"] for page in pages}
        copies = [page for page in pages_affected(store, added) if page["page_id"] not in named]
        for shard in sorted({page["shard"] for page in copies} - own):
            shards.publish(store, shard)
    except ScriptidError as error:
        logger.debug("A correction could not be published", exc_info=True)
        return 0, f"It is stored, but shows only after the next `scriptid index`. {error}"
    return len(copies), None


def _user() -> str:
    with suppress(KeyError, OSError):  # a container's user may have no name
        return getpass.getuser()
    return "unknown"
