"""Writes a JSON Lines work list for each OCR engine and model."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any, BinaryIO

from scriptid.archive import Archive
from scriptid.exports.pages import (
    IndexedPage,
    Patterns,
    documents_by_shard,
    each_page,
    load_labels,
)
from scriptid.index.manifest import open_index
from scriptid.pipeline.sources import archive_of
from scriptid.recognition.passages import Passage, passages_of
from scriptid.recognition.routes import DEFAULT, REVIEW, Route, RouteTable
from scriptid.records import Page
from scriptid.scripts import NO_TEXT
from scriptid.storage import OutputFolder
from scriptid.storage.store import Location, Store

_OF_PAGE = "page_id", "document", "page", "source", "rotation", "script", "confidence", "error"
_OF_REGION = "order", "x", "y", "width", "height", "angle", "script", "direction"


def route(
    index: Location, out: Location, *, routes: Location | None = None, document: Patterns = None
) -> dict[str, int]:
    """Fill the new folder `out`, and return the number of pages in each of its lists.

    A mixed page is in the list of each of its models, with the regions for that model.
    """
    table = RouteTable.load(routes)
    store, manifest = open_index(index)
    folder = OutputFolder(out)
    folder.require_empty()
    archive = archive_of(manifest)
    counts = Counter[str]()
    files: dict[str, BinaryIO] = {}
    with ExitStack() as stack:
        for found in _pages(store, document):
            for name, entry in _entries(found, table, archive):
                if name not in files:
                    files[name] = stack.enter_context(folder.open(name))
                files[name].write(json.dumps(entry).encode() + b"\n")
                counts[name] += 1
    folder.write(DEFAULT.name, table.text.encode())
    return dict(counts.most_common())


def _pages(store: Store, patterns: Patterns) -> Iterator[IndexedPage]:
    for shard, documents in documents_by_shard(store, patterns).items():
        yield from each_page(load_labels(store, shard, documents))


def _entries(found: IndexedPage, table: RouteTable, archive: Archive) -> Iterator[tuple[str, Any]]:
    """Yield the file name of each list that a page belongs in, with its entry there."""
    page = found.page
    entry = {name: getattr(page, name) for name in _OF_PAGE}
    entry |= {"file": archive.url_of(page.source), "page_in_file": max(found.ref.frame, 1)}

    def for_list(taken: Route, regions: list[dict[str, Any]] | None) -> tuple[str, Any]:
        return f"{taken.list_name}.jsonl", entry | {
            "engine": taken.engine,
            "model": next(iter(taken.model), None),
            "model_names": taken.model,
            "regions": regions,
        }

    if whole := _list_of_whole_page(page, table):
        yield for_list(whole, None)
        return
    by_list = defaultdict[str, list[Passage]](list)
    for passage in passages_of(page, found.blocks(), table.find):
        by_list[passage.route.list_name].append(passage)
    for own in by_list.values():
        regions = [{name: getattr(p.region, name) for name in _OF_REGION} for p in own]
        yield for_list(own[0].route, regions if len(by_list) > 1 else None)


def _list_of_whole_page(page: Page, table: RouteTable) -> Route | None:
    """Return where a failed, doubtful or blank page is listed, or None for any other."""
    if page.status == "failed":
        return Route("failed")
    if (page.confidence or 0) < table.review_below:
        return REVIEW
    return Route("no-text") if page.script == NO_TEXT else None
