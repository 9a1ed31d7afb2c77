"""Reads the digests of pages, without decoding them."""

import time
import uuid
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from functools import partial

import pyarrow as pa

from scriptid.archive import Archive, PageRef, Raster, read
from scriptid.archive.references import digest
from scriptid.errors import ScriptidError, is_lasting
from scriptid.execution import Executor, ItemFailure, Pool
from scriptid.execution.progress import Progress
from scriptid.index.corrections import log as corrections
from scriptid.index.schema import DIGESTS, DIGESTS_FOLDER, from_parquet, to_parquet
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.planning.identity import to_read
from scriptid.pipeline.planning.listing import Listing
from scriptid.pipeline.planning.relations import Relation, Row, Scratch
from scriptid.pipeline.sources import ref_of
from scriptid.storage.retries import retry_on_outage
from scriptid.storage.store import Store

SAVING_INTERVAL = 20.0  # seconds of reading that a kill may lose


def read_digests(
    scratch: Scratch,
    context: RunContext,
    listing: Listing,
    pool: Pool,
    progress: Progress,
    may_write: bool,
) -> Relation:
    """Return the digests that the plan needs. A writer keeps them in the index until it is done."""
    store, unsaved, saved_at = context.store, list[pa.Table](), time.monotonic()

    def keep(rows: Sequence[Row], contents: list[str | None], error: str | None = None) -> None:
        columns = {name: [row[name] for row in rows] for name in ("page_id", "version")}
        unsaved.append(
            pa.table(columns | {"content": contents, "error": [error] * len(rows)}, DIGESTS)
        )
        progress.advance(len(rows))
        if time.monotonic() > saved_at + SAVING_INTERVAL:
            save()

    def fail(row: Row, failure: ItemFailure) -> None:
        if failure.is_lasting:
            keep([row], [unreadable(ref_of(row), failure.cause)])
        else:
            keep([row], [None], failure.cause)

    def save() -> None:
        nonlocal saved_at
        table, saved_at = pa.concat_tables([DIGESTS.empty_table(), *unsaved]), time.monotonic()
        unsaved.clear()
        scratch.add_file("read", data := to_parquet(table))
        if may_write and len(table):
            name = f"{DIGESTS_FOLDER}/{uuid.uuid4().hex}.parquet"
            retry_on_outage(partial(store.write, name, data))

    before = _saved(scratch, store)
    pages = to_read(scratch, listing, before, fills_in=may_write)
    if not (total := len(pages)):
        return before
    # Corrections of format 1 go by name until their pages are read, so those come first.
    ids = pa.table({"page_id": pa.array(corrections.unbound(store), pa.string())})
    first = f"page_id NOT IN (FROM {scratch.of('unbound', ids)})"
    progress.start("Reading", total)
    try:
        Executor(
            pool,
            context.archive,
            pages.rows(f"ORDER BY {first}, origin, document, page"),
            digest_pages,
            keep,
            fail,
            total=total,
            timeout=context.options.timeout,
            failed_before=lambda _: True,  # however many are away, the others are to be planned
        ).run()
    finally:
        save()
    return scratch.view("digests", f"FROM {before} UNION ALL FROM {scratch.of_files('read')}")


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


def _saved(scratch: Scratch, store: Store) -> Relation:
    """Return what a run that was stopped had read."""
    scratch.add_file("saved", to_parquet(DIGESTS.empty_table()))
    for name in store.names(DIGESTS_FOLDER):
        with suppress(pa.ArrowException, OSError, ValueError):  # a damaged file is read again
            table = from_parquet(store.read(f"{DIGESTS_FOLDER}/{name}"), DIGESTS)
            scratch.add_file("saved", to_parquet(table.filter(table["content"].is_valid())))
    return scratch.of_files("saved")
