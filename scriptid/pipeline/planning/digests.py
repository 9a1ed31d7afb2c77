"""Reads the content digests of pages, without decoding them, into a workspace's table `digests`.

A run that holds the lock also saves them in the index until it has finished, so that a stopped run
need not read them again.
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
from scriptid.index.schema import DIGESTS, DIGESTS_FOLDER, Row, from_parquet, to_parquet
from scriptid.jobs import Run
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.planning.workspace import Workspace
from scriptid.pipeline.sources import ref_of
from scriptid.storage.retries import retry_on_outage
from scriptid.storage.store import Store

SAVING_INTERVAL = 20.0  # seconds of reading that a kill may lose
MOST_UNSAVED = 100_000  # pages


def load_saved(workspace: Workspace, store: Store) -> None:
    """Make the table `digests`, with any rows that a stopped run has saved in the index."""
    workspace.database.from_arrow(DIGESTS.empty_table()).create("digests")
    for name in store.names(DIGESTS_FOLDER):
        with suppress(pa.ArrowException, OSError, ValueError):  # its pages are read again
            rows = from_parquet(store.read(f"{DIGESTS_FOLDER}/{name}"), DIGESTS)
            _insert(workspace, rows.filter(rows["scan"].is_valid()))


def read_digests(run: Run, workspace: Workspace, context: RunContext, pages: str) -> None:
    """Add to `digests` the listed pages that the SQL `pages` gives, unless they are there."""
    workspace.database.execute(f"""
        CREATE OR REPLACE TABLE to_read AS
        SELECT page_id, {", ".join(PageRef.__slots__)} FROM ({pages})
        ANTI JOIN digests USING (page_id, version) ORDER BY listed_path, document, page
    """)
    total = workspace.count("to_read")
    if not total:
        return
    run.progress.start("Checksumming", total)
    unsaved: list[Row] = []
    saved_at = time.monotonic()
    try:
        for done in run.map(
            digest_pages,
            context.archive,
            (row for batch in workspace.batches("FROM to_read") for row in batch.to_pylist()),
            total=total,
            timeout=context.options.timeout,
            failed_before=lambda _: True,  # however many cannot be read, go on with the rest
        ):
            unsaved += _rows_of(done)
            run.progress.advance(len(done.items) + len(done.failures))
            if time.monotonic() > saved_at + SAVING_INTERVAL or len(unsaved) > MOST_UNSAVED:
                rows = unsaved
                unsaved = []  # first, so that `finally` does not add them again after an error
                _save(workspace, context, rows)
                saved_at = time.monotonic()
    finally:
        _save(workspace, context, unsaved)


def _rows_of(done: Done[Row]) -> Iterator[Row]:
    """Yield a row of `digests` for each page. A temporary failure has an `error` and no `scan`."""
    for page, scan in zip(done.items, done.results or (), strict=True):
        yield {"page_id": page["page_id"], "version": page["version"], "scan": scan}
    for page, failure in done.failures:
        row = {"page_id": page["page_id"], "version": page["version"]}
        if failure.is_lasting:
            yield row | {"scan": stand_in_digest(ref_of(page), failure.cause)}
        else:
            yield row | {"error": failure.cause}


def _save(workspace: Workspace, context: RunContext, rows: list[Row]) -> None:
    """Add rows to the workspace's table, and to the index if the run may write to it."""
    table = pa.Table.from_pylist(rows, DIGESTS)
    _insert(workspace, table)
    if rows and context.lease:
        name = f"{DIGESTS_FOLDER}/{uuid.uuid4().hex}.parquet"
        retry_on_outage(partial(context.store.write, name, to_parquet(table)))


def _insert(workspace: Workspace, rows: pa.Table) -> None:
    workspace.database.from_arrow(rows).insert_into("digests")


def digest_pages(archive: Archive, rows: Sequence[Row]) -> Generator[str | Exception, None, None]:
    """Yield each page's digest, or the temporary error that prevents reading it."""
    with closing(read(archive, map(ref_of, rows))) as opened:
        for ref, scan in opened:
            yield digest_of(ref, scan)


def digest_of(ref: PageRef, scan: Raster | ScriptidError) -> str | ScriptidError:
    """Return an opened page's digest, or a stand-in if it is damaged, or else a temporary error."""
    try:
        if isinstance(scan, ScriptidError):
            raise scan
        return scan.digest
    except ScriptidError as error:
        return stand_in_digest(ref, str(error)) if is_lasting(error) else error


def stand_in_digest(ref: PageRef, cause: str) -> str:
    """Make up a digest for a damaged page, so that its failure can be stored like a result.

    It depends on the file's name but not on its folder, so moving the folder does not change it.
    """
    name = ref.source.rpartition("/")[2]
    return digest((name, ref.version.partition("|")[0], ref.frame, cause))
