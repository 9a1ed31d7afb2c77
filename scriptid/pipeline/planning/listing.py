"""Opens documents on a worker, and lists their pages as Parquet, which keeps the driver small."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import blake2b
from typing import Self

import pyarrow as pa

from scriptid.archive import Archive, Document, PageRef, Skipped, Unavailable, expand
from scriptid.execution.watchdog import watchdog
from scriptid.index.schema import OPENED, PLACE, SKIPPED, to_parquet
from scriptid.pipeline.stages.analysis import LONGEST_BATCH, Outcome, Row
from scriptid.pipeline.stages.pages import cause_of
from scriptid.records import fields_of

# A place, with the failure that is known before the page is read.
LISTED = pa.schema([*PLACE, ("error", pa.string()), ("retry", pa.bool_())])
CHUNK_ROWS = 20_000  # the most that are held as Python objects
# A TAR has no table of contents, so a time limit grows with size, at this many bytes a second.
SLOWEST_READING = 1_000_000

_OPENED = pa.schema(map(OPENED.field, ("origin", "key")))

_Part = tuple[pa.RecordBatch, pa.RecordBatch]  # pages, and skipped files


@dataclass(frozen=True)
class Chunk:
    """A part of the listing."""

    files: dict[str, bytes]  # Parquet: the `pages`, the `skipped` files and the origins `opened`
    page_count: int

    @classmethod
    def of(cls, parts: Sequence[_Part], opened: Sequence[Document] = ()) -> Self:
        keys = [{"origin": doc.path, "key": key_of(doc)} for doc in opened if doc.is_versioned]
        tables = {
            "pages": pa.Table.from_batches((pages for pages, _ in parts), LISTED),
            "skipped": pa.Table.from_batches((skipped for _, skipped in parts), SKIPPED),
            "opened": pa.Table.from_pylist(keys, _OPENED),
        }
        return cls({name: to_parquet(rows) for name, rows in tables.items()}, len(tables["pages"]))


def key_of(document: Document) -> int:
    return _hash((document.path, document.version))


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
    return Outcome(Chunk.of(parts, documents[:done]), done, time.monotonic() - started, setback)


def stand_in(document: Document, error: str, retry: bool) -> Chunk:
    """Return the one row that speaks for a document whose pages could not be listed."""
    path, version = document.path, document.version
    ref = PageRef(
        document=path, page=1, item=document.item, source=path, version=version, error=error
    )
    return Chunk.of([_part([_row(ref, document, unopened=True) | {"retry": retry}], [])])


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
            yield _part(pages, skipped, document.path)
            pages, skipped = [], []
    yield _part(pages, skipped, document.path)


def _part(pages: Sequence[Row], skipped: Sequence[Skipped], origin: str | None = None) -> _Part:
    left = [fields_of(file) | {"origin": origin} for file in skipped]
    return pa.RecordBatch.from_pylist(pages, LISTED), pa.RecordBatch.from_pylist(left, SKIPPED)


def _row(ref: PageRef, document: Document, unopened: bool = False) -> Row:
    place = fields_of(ref) | {"page_id": ref.key, "origin": document.path, "unopened": unopened}
    return place | {"digest": _hash(tuple(place.values())), "retry": False}


def _hash(values: tuple[object, ...]) -> int:
    return int.from_bytes(blake2b(ascii(values).encode(), digest_size=8).digest(), signed=True)
