"""Opens documents on a worker, and lists their pages as Parquet, which keeps the driver small."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import pyarrow as pa

from scriptid.archive import Archive, Document, PageRef, Skipped, Unavailable, expand
from scriptid.index.schema import PLACE, SKIPPED, to_parquet
from scriptid.pipeline.pages import cause_of
from scriptid.pipeline.watchdog import watchdog
from scriptid.pipeline.work import LONGEST_BATCH, Outcome, Row
from scriptid.records import fields_of

# A place, with the failure that is known before the page is read.
LISTED = pa.schema([*PLACE, ("error", pa.string()), ("retry", pa.bool_())])
CHUNK_ROWS = 20_000  # the most that are held as Python objects
# A TAR has no table of contents, so a time limit grows with size, at this many bytes a second.
SLOWEST_READING = 1_000_000

_Part = tuple[pa.RecordBatch, pa.RecordBatch]  # pages, and skipped files


@dataclass(frozen=True)
class Chunk:
    """A part of the listing. Both tables are Parquet files."""

    pages: bytes
    skipped: bytes
    page_count: int

    @classmethod
    def of(cls, parts: Sequence[_Part]) -> Self:
        pages = pa.Table.from_batches((pages for pages, _ in parts), LISTED)
        skipped = pa.Table.from_batches((skipped for _, skipped in parts), SKIPPED)
        return cls(to_parquet(pages), to_parquet(skipped), len(pages))


def expand_batch(timeout: float, archive: Archive, documents: Sequence[Document]) -> Outcome[Chunk]:
    """List the pages of documents, each whole or not at all."""
    started, done, setback = time.monotonic(), 0, None
    parts: list[_Part] = []
    with watchdog() as allow:
        try:
            for document in documents:
                allowance = partial(allow, timeout + document.size / SLOWEST_READING)
                parts += [*_parts(archive, document, allowance)]
                done += 1
                if time.monotonic() > started + LONGEST_BATCH:
                    break
        except Exception as error:  # whatever one document provokes, it costs no other
            setback = error if isinstance(error, Unavailable) else Unavailable(cause_of(error))
    return Outcome(Chunk.of(parts), done, time.monotonic() - started, setback)


def stand_in(document: Document, error: str, retry: bool) -> Chunk:
    """Return the one row that speaks for a document whose pages could not be listed."""
    path, version = document.path, document.version
    ref = PageRef(
        document=path, page=1, item=document.item, source=path, version=version, error=error
    )
    return Chunk.of([_part([_row(ref, document) | {"unopened": True, "retry": retry}], [])])


def left_out(skipped: Sequence[Skipped]) -> Chunk:
    return Chunk.of([_part([], skipped)])


def _parts(archive: Archive, document: Document, allow: Callable[[], None]) -> Iterator[_Part]:
    pages, skipped = [], []
    allow()
    for count, found in enumerate(expand(archive, document), 1):
        allow()
        if isinstance(found, Skipped):
            skipped.append(found)
        else:
            pages.append(_row(found, document))
        if count % CHUNK_ROWS == 0:
            yield _part(pages, skipped)
            pages, skipped = [], []
    yield _part(pages, skipped)


def _part(pages: Sequence[Row], skipped: Sequence[Skipped]) -> _Part:
    convert = pa.RecordBatch.from_pylist
    return convert(pages, LISTED), convert([*map(fields_of, skipped)], SKIPPED)


def _row(ref: PageRef, document: Document) -> Row:
    own = {"page_id": ref.key, "origin": document.path, "unopened": False, "retry": False}
    return fields_of(ref) | own
