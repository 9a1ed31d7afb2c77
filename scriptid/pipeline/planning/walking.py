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
from scriptid.pipeline.stages import expansion
from scriptid.pipeline.stages.expansion import Chunk, files_hash, left_out, unopened


def walk(
    run: Run,
    context: RunContext,
    folder: Path,
    finished: np.ndarray,
    given_up: Mapping[tuple[str, str], str],
) -> pa.Table:
    """Write what is found to files that end in the names of `expansion.SCHEMAS`.

    A document is not opened if its `files_hash` is among the sorted ones of `finished`, or if its
    path and version are `given_up`, with a cause. Returns the hashes of `finished` that were met.
    """
    is_met = np.zeros(len(finished), bool)
    numbers = count()

    def keep(chunk: Chunk) -> None:
        number = next(numbers)
        for name, data in chunk.files.items():
            (folder / f"{number:09}.{name}").write_bytes(data)
        if chunk.page_count:
            run.progress.advance(chunk.page_count)

    def to_open() -> Iterator[Document]:
        skipped = []
        for found in discover(context.archive):
            if isinstance(found, Skipped):
                skipped.append(found)
            elif given_up and (cause := given_up.get((found.path, found.version))):
                keep(unopened(found, cause, is_away=False))
            elif (position := _position(found, finished)) is not None:
                is_met[position] = True
            else:
                yield found
            if len(skipped) >= expansion.CHUNK_ROWS:
                keep(left_out(skipped))
                skipped = []
        keep(left_out(skipped))

    run.progress.start("Listing")
    documents = to_open()
    if first := next(documents, None):  # otherwise the cluster need not even start
        for done in run.map(
            partial(expansion.expand_documents, context.options.timeout),
            context.archive,
            chain([first], documents),
            timeout=context.options.timeout,
            pack=Chunk.of,
            failed_before=lambda _: True,  # however many documents are forbidden, list the rest
        ):
            if done.items:
                keep(done.results)
            for document, failure in done.failures:
                keep(unopened(document, failure.cause, is_away=not failure.is_lasting))
    return pa.table({"files_hash": finished[is_met]})


def _position(document: Document, hashes: np.ndarray) -> int | None:
    """An array and not a set, since an archive of one-page PDFs has millions of documents."""
    if not len(hashes):
        return None
    wanted = files_hash(document)
    position = int(np.searchsorted(hashes, wanted))
    return position if position < len(hashes) and hashes[position] == wanted else None
