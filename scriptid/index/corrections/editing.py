"""Adds a step to the log, provided that the pages are still as the person saw them."""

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
from scriptid.index.corrections.log import Log, Row
from scriptid.index.corrections.publishing import shards_showing
from scriptid.index.writing import require_current
from scriptid.scripts import english_name
from scriptid.storage.store import Store

logger = logging.getLogger(__name__)

Seen = Iterable[Mapping[str, Any]]


class StaleCorrection(ScriptidError):
    """A page has changed since the person saw it, so nothing was stored."""


@dataclass(frozen=True)
class Corrected:
    revisions: dict[int, str | None]  # by its number, the new `revision` of each page that changed
    left_out: dict[int, str]  # the other pages that were named, each with the reason
    warning: str | None  # why the tables do not show it yet. It is stored, so the next run does
    step: str  # the step's name in the log, by which it can be undone


def add_step(
    store: Store,
    pages: list[Row],
    make_rows: Callable[[Log], list[Row]],
    *,
    seen: Seen,
    author: str | None,
    step: str | None,
) -> Corrected:
    """Log and publish the rows that `make_rows` derives from the log as it is now.

    A `step` that the log already has is not added again, so a caller whose reply was lost can
    repeat the call, and gets the same result.
    """
    name = step or uuid.uuid4().hex
    signature = {"step": name, "made": datetime.now(UTC).isoformat(), "author": author or _user()}
    seen_revisions = {row["page"]: row["revision"] for row in seen if _knows_revision(row)}
    earlier = Log()
    added: list[Row] = []

    def with_step(rows: list[Row]) -> list[Row]:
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
        _publish(store, pages, [])  # the other writer may have died before it did
        raise
    now = Log([*earlier.rows, *added])
    changed = [page for page in pages if now.on(page) != earlier.on(page)]
    revisions = {page["page"]: log.revision(now.on(page)) for page in changed}
    is_undo = all(row["undoes"] for row in added)
    left_out = {
        page["page"]: "blank" if page["status"] == "ok" else "failed"
        for page in pages
        if not is_undo and page["page"] not in revisions
    }
    return Corrected(revisions, left_out, warning=_publish(store, changed, added), step=name)


def _knows_revision(seen: Mapping[str, Any]) -> bool:
    """Tables of format 1 name no revision for their corrected pages."""
    return "revision" in seen and bool(seen["revision"] or not seen.get("corrected"))


def refuse_other_scans(pages: list[Row], seen: Seen, names_line: bool) -> None:
    by_number = {page["page"]: page for page in pages}
    for row in seen:
        page, name = by_number.get(row["page"], {}), "content" if row.get("content") else "page_id"
        if not page or page[name] != row.get(name, page[name]):
            raise StaleCorrection(
                f"Page {row['page']} is no longer the scan that you saw: the archive has changed. "
                "Look at it again."
            )
        if names_line and page["model"] != row.get("model", page["model"]):
            raise StaleCorrection(
                f"Another model has analysed page {row['page']} since you saw it, so its lines may "
                "differ. Look at it again."
            )


def _refuse_conflict(page: Row, seen: str | None, corrections: Log) -> None:
    if log.revision(corrections.on(page)) == (seen or None):
        return
    last = corrections.history(page)
    cause = _described(last[-1]) if last else "its corrections were removed"
    raise StaleCorrection(
        f"Page {page['page']} has changed since you saw it: {cause}. Look at it again."
    )


def _described(row: Row) -> str:
    labels = [english_name(row["script"])] if row["script"] else []
    labels += {True: ["handwritten"], False: ["printed"], None: []}[row["handwritten"]]
    labels += [] if row["rotation"] is None else [f"turned by {row['rotation']} degrees"]
    action = f"marked {'it' if row['x'] is None else 'a part of it'} as {', '.join(labels)}"
    when = f"{row['made'][:10]} {row['made'][11:16]} UTC"
    return f"{row['author'] or 'someone'} {'undid a step' if row['undoes'] else action} at {when}"


def _publish(store: Store, pages: list[Row], added: list[Row]) -> str | None:
    """Once it is in the log a correction holds, so trouble here must not look like a refusal."""
    try:
        require_current(store)
        for shard in sorted(own := {page["shard"] for page in pages}):
            shards.publish(store, shard)
        for shard in sorted(shards_showing(store, added) - own):  # the same scan, by another name
            shards.publish(store, shard)
    except ScriptidError as error:
        logger.debug("A correction could not be published", exc_info=True)
        return f"It is stored, but shows only after the next `scriptid index`. {error}"
    return None


def _user() -> str:
    with suppress(KeyError, OSError):  # a container's user may have no name
        return getpass.getuser()
    return "unknown"
