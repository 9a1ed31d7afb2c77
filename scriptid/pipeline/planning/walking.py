"""Walks the archive on the driver, and has the workers open the documents that have changed."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain, count
from pathlib import Path

import numpy as np
import pyarrow as pa

from scriptid.archive import Document, Skipped, discover
from scriptid.jobs import Run
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.planning import expansion
from scriptid.pipeline.planning.expansion import Chunk, files_hash, skipped_chunk, unopened_chunk


def walk(
    run: Run,
    context: RunContext,
    folder: Path,
    finished: np.ndarray,
    damaged: Mapping[tuple[str, str], str],
) -> pa.Table:
    """List the archive into files in `folder`, with the keys of `expansion.SCHEMAS` as extensions.

    Two kinds of document are not opened. `finished` has the sorted `files_hash` of those that the
    index already has, and `damaged` has the error of those that never open, by path and version.
    Returns the hashes of `finished` that are still in the archive.
    """
    save = _ChunkWriter(run, folder).save
    is_met = np.zeros(len(finished), bool)

    def to_open() -> Iterator[Document]:
        """Yield the documents that must be opened, and deal with all else on the way."""
        skipped = []
        for found in discover(context.archive):
            if isinstance(found, Skipped):
                skipped.append(found)
            elif damaged and (cause := damaged.get((found.path, found.version))):
                save(unopened_chunk(found, cause, is_away=False))
            elif (position := _position(found, finished)) is not None:
                is_met[position] = True
            else:
                yield found
            if len(skipped) >= expansion.CHUNK_ROWS:
                save(skipped_chunk(skipped))
                skipped = []
        save(skipped_chunk(skipped))

    run.progress.start("Listing")
    for chunk in _open_on_workers(run, context, to_open()):
        save(chunk)
    return pa.table({"files_hash": finished[is_met]})


class _ChunkWriter:
    """Writes the chunks of a listing to numbered files, and reports their pages as progress."""

    def __init__(self, run: Run, folder: Path) -> None:
        self._progress = run.progress
        self._folder = folder
        self._numbers = count()

    def save(self, chunk: Chunk) -> None:
        number = next(self._numbers)
        for name, data in chunk.files.items():
            (self._folder / f"{number:09}.{name}").write_bytes(data)
        if chunk.page_count:
            self._progress.advance(chunk.page_count)


def _open_on_workers(
    run: Run, context: RunContext, documents: Iterator[Document]
) -> Iterator[Chunk]:
    """Yield the pages of documents in chunks. One that fails gives a single row with its error."""
    first = next(documents, None)
    if first is None:  # the cluster need not even start
        return
    for done in run.map(
        partial(expansion.expand_documents, context.options.timeout),
        context.archive,
        chain([first], documents),
        timeout=context.options.timeout,
        pack=Chunk.of,
        failed_before=lambda _: True,  # however many documents are forbidden, list the rest
    ):
        if done.items:
            yield done.results
        for document, failure in done.failures:
            yield unopened_chunk(document, failure.cause, is_away=not failure.is_lasting)


def _position(document: Document, hashes: np.ndarray) -> int | None:
    """Return where a document's `files_hash` is in a sorted array, or None if it is not there.

    An array takes far less memory than a set, and an archive may have millions of documents.
    """
    if not len(hashes):
        return None
    wanted = files_hash(document)
    position = int(np.searchsorted(hashes, wanted))
    return position if position < len(hashes) and hashes[position] == wanted else None
