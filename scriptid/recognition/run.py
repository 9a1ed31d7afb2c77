"""Runs an index's routes with their engines, on the same workers as indexing."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from scriptid.errors import ScriptidError
from scriptid.execution import Executor, ItemFailure, open_pool
from scriptid.execution.progress import Progress, on_console
from scriptid.exports.pages import Patterns, indexed_pages
from scriptid.index import sql
from scriptid.index.manifest import open_index
from scriptid.index.queries.rows import select
from scriptid.pipeline.sources import archive_of
from scriptid.pipeline.summary import Failure
from scriptid.recognition.engines import ENGINES
from scriptid.recognition.passages import passages_of, whole_page_route
from scriptid.recognition.routes import NO_TEXT, Route, RouteTable
from scriptid.recognition.worker import Task, read_pages
from scriptid.storage import OutputFolder
from scriptid.storage.store import Location, Store

MARK = "scriptid-ocr.txt"  # names the index whose text a folder holds
SECONDS_A_CALL = 600.0  # a dense newspaper takes minutes
FAILURES_SHOWN = 10


@dataclass
class OcrSummary:
    pages_read: int = 0
    pages_unchanged: int = 0
    pages_failed: int = 0
    first_failures: list[Failure] = field(default_factory=list)
    left: dict[str, int] = field(default_factory=dict)  # pages for other lists, wholly or in part


def ocr(
    index: Location,
    out: Location,
    *,
    routes: Location | None = None,
    document: Patterns = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> OcrSummary:
    """Write `DOCUMENT/PAGE.txt` and `.hocr` below `out`, for the pages that lack them."""
    table, (store, manifest) = RouteTable.load(routes), open_index(index)
    folder, engines = OutputFolder(out), set(ENGINES)
    folder.require_empty(unless=MARK)
    if (owner := folder.read(MARK)) not in (None, store.url.encode()):
        raise ScriptidError(f"{folder.root} holds the text of {owner.decode()}. Name a new folder.")
    patterns = document if document is None or isinstance(document, str) else [*document]
    total, needed = _survey(store, table, patterns)
    summary, left = OcrSummary(), Counter[str]()

    with on_console(progress) as listener, open_pool(workers, scheduler) as pool:
        for name in sorted(engines & {way.engine for way in needed}):
            pool.call(partial(ENGINES[name].require, [way for way in needed if way.engine == name]))
        folder.write(MARK, store.url.encode())
        (shown := Progress(listener)).start("Reading", total)

        def on_result(tasks: Sequence[Task], were_read: list[bool]) -> None:
            summary.pages_read += sum(were_read)
            summary.pages_unchanged += len(tasks) - sum(were_read)
            shown.advance(len(tasks))

        def on_failure(task: Task, failure: ItemFailure) -> None:
            summary.pages_failed += 1
            if summary.pages_failed <= FAILURES_SHOWN:
                page = task.page
                summary.first_failures.append(Failure(page.source, page.page, failure.cause))
            shown.advance(1, True)

        def tasks() -> Iterator[Task]:
            for found in indexed_pages(store, patterns):
                whole = whole_page_route(found.page, table)
                own = [] if whole else passages_of(found.page, found.blocks(), table)
                ways = {whole} if whole else {passage.route for passage in own}
                others = {way for way in ways if way.engine not in engines and way != NO_TEXT}
                left.update({way.list_name for way in others})
                if ways - others:
                    yield Task(found.page, found.ref, tuple(own))
                else:
                    shown.advance(1)

        place = folder.fs.unstrip_protocol(folder.root) if "://" in os.fspath(out) else folder.root
        work = partial(read_pages, place, SECONDS_A_CALL)
        Executor(pool, archive_of(manifest), tasks(), work, on_result, on_failure, total).run()
    summary.left = dict(left.most_common())
    return summary


def _survey(store: Store, table: RouteTable, document: Patterns) -> tuple[int, set[Route]]:
    """Return the number of pages, and the routes to engines that they take."""
    with sql.connect(store) as database:
        pages = select(database, store, "page", {"document": document})
        [(total,)] = database.sql(f"SELECT count(*) FROM {pages}").fetchall()
        kinds = database.sql(f"""
            WITH sure AS (
                SELECT page_id, script FROM {pages}
                WHERE confidence >= {table.review_below} AND script != 'Zxxx'
            )
            SELECT DISTINCT if(coalesce(line.script, 'Zyyy') = 'Zyyy', sure.script, line.script),
                coalesce(handwritten, false), coalesce(direction = 'ttb', false)
            FROM sure LEFT JOIN (FROM {sql.table(store, "regions")} WHERE level = 'line') AS line
                USING (page_id)
        """).fetchall()
    return total, {table.find(*kind) for kind in kinds}
