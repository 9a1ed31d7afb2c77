"""Reads the digests of pages, without decoding them, into a workspace's table `digests`.

A run that holds the index also saves them there until it has finished, in case it is stopped.
"""

import time
import uuid
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial

import pyarrow as pa

from scriptid.archive import Archive, PageRef, Raster, read
from scriptid.archive.references import digest
from scriptid.errors import ScriptidError, is_lasting
from scriptid.execution import Done
from scriptid.index.schema import DIGESTS, DIGESTS_FOLDER, from_parquet, to_parquet
from scriptid.jobs import Run
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.planning.workspace import Row, Workspace
from scriptid.pipeline.sources import ref_of
from scriptid.storage.retries import retry_on_outage
from scriptid.storage.store import Store

SAVING_INTERVAL = 20.0  # seconds of reading that a kill may lose
MOST_UNSAVED = 100_000  # pages


def load_saved(workspace: Workspace, store: Store) -> None:
    """Start the table with what a run that was stopped had read."""
    workspace.database.from_arrow(DIGESTS.empty_table()).create("digests")
    for name in store.names(DIGESTS_FOLDER):
        with suppress(pa.ArrowException, OSError, ValueError):  # its pages are read again
            rows = from_parquet(store.read(f"{DIGESTS_FOLDER}/{name}"), DIGESTS)
            _insert(workspace, rows.filter(rows["scan"].is_valid()))


def read_digests(run: Run, workspace: Workspace, context: RunContext, pages: str) -> None:
    """Add the digests of those listed pages that a query gives, unless they are there already."""
    workspace.database.execute(f"""
        CREATE OR REPLACE TABLE to_read AS
        SELECT page_id, {", ".join(PageRef.__slots__)} FROM ({pages})
        ANTI JOIN digests USING (page_id, version) ORDER BY listed_path, document, page
    """)
    total = workspace.count("to_read")
    if not total:
        return
    run.progress.start("Reading", total)
    unsaved: list[Row] = []
    saved_at = time.monotonic()
    try:
        for done in run.map(
            digest_pages,
            context.archive,
            (row for batch in workspace.batches("FROM to_read") for row in batch.to_pylist()),
            total=total,
            timeout=context.options.timeout,
            failed_before=lambda _: True,  # however many are away, the others are to be planned
        ):
            unsaved += _rows_of(done)
            run.progress.advance(len(done.items) + len(done.failures))
            if time.monotonic() > saved_at + SAVING_INTERVAL or len(unsaved) > MOST_UNSAVED:
                rows, unsaved = unsaved, []
                _save(workspace, context, rows)
                saved_at = time.monotonic()
    finally:
        _save(workspace, context, unsaved)


def _rows_of(done: Done[Row]) -> Iterator[Row]:
    for page, scan in zip(done.items, done.results or (), strict=True):
        yield {"page_id": page["page_id"], "version": page["version"], "scan": scan}
    for page, failure in done.failures:
        row = {"page_id": page["page_id"], "version": page["version"]}
        if failure.is_lasting:
            yield row | {"scan": unreadable(ref_of(page), failure.cause)}
        else:
            yield row | {"error": failure.cause}


def _save(workspace: Workspace, context: RunContext, rows: list[Row]) -> None:
    table = pa.Table.from_pylist(rows, DIGESTS)
    _insert(workspace, table)
    if rows and context.lease:
        name = f"{DIGESTS_FOLDER}/{uuid.uuid4().hex}.parquet"
        retry_on_outage(partial(context.store.write, name, to_parquet(table)))


def _insert(workspace: Workspace, rows: pa.Table) -> None:
    workspace.database.from_arrow(rows).insert_into("digests")


def digest_pages(archive: Archive, rows: Sequence[Row]) -> Generator[str | Exception, None, None]:
    with closing(read(archive, map(ref_of, rows))) as opened:
        for ref, scan in opened:
            yield content_of(ref, scan)


def content_of(ref: PageRef, scan: Raster | ScriptidError) -> str | ScriptidError:
    """Return what a page is known by, or the passing failure that hides it."""
    try:
        if isinstance(scan, ScriptidError):
            raise scan
        return scan.digest
    except ScriptidError as error:
        return unreadable(ref, str(error)) if is_lasting(error) else error


def unreadable(ref: PageRef, cause: str) -> str:
    """Return a digest for a page that has none, which lasts while only its folder changes."""
    name = ref.source.rpartition("/")[2]
    return digest((name, ref.version.partition("|")[0], ref.frame, cause))
