"""Opens documents on a worker, and lists their pages as Parquet, which keeps the driver small."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import islice
from typing import Self

import pyarrow as pa

from scriptid.archive import Archive, Document, PageRef, Skipped, expand
from scriptid.execution import allow
from scriptid.index.schema import OPENED, PLACE, SKIPPED, to_parquet
from scriptid.pipeline.planning.workspace import Row
from scriptid.records import fields_of

SCHEMAS = {
    # A place, with the failure that is known before the page is read.
    "pages": pa.schema([*PLACE, ("error", pa.string()), ("is_away", pa.bool_())]),
    "skipped": pa.schema([*SKIPPED, ("hides", pa.string())]),
    "opened": pa.schema(map(OPENED.field, ("listed_path", "files_hash"))),
}
CHUNK_ROWS = 20_000  # the most that are held as Python objects
# A TAR has no table of contents, so a time limit grows with size, at this many bytes a second.
SLOWEST_READING = 1_000_000

Part = dict[str, pa.RecordBatch]  # by the names of SCHEMAS


@dataclass(frozen=True)
class Chunk:
    """A part of the listing."""

    files: dict[str, bytes]  # Parquet, by the names of SCHEMAS
    page_count: int

    @classmethod
    def of(cls, documents: Sequence[Sequence[Part]]) -> Self:
        parts = [part for document in documents for part in document]
        tables = {
            name: pa.Table.from_batches((part[name] for part in parts if name in part), schema)
            for name, schema in SCHEMAS.items()
        }
        return cls({name: to_parquet(rows) for name, rows in tables.items()}, len(tables["pages"]))


def expand_documents(
    timeout: float, archive: Archive, documents: Sequence[Document]
) -> Generator[list[Part], None, None]:
    """List the pages of documents, each whole or not at all."""
    for document in documents:
        parts, entries = [], _entries(archive, document, timeout + document.size / SLOWEST_READING)
        is_whole = document.is_versioned
        while some := list(islice(entries, CHUNK_ROWS)):
            pages = [_row(found, document) for found in some if isinstance(found, PageRef)]
            skipped = [found for found in some if isinstance(found, Skipped)]
            parts.append(_part(pages=pages, skipped=_skipped_rows(skipped, document.path)))
            is_whole &= all(found.hides is None for found in skipped)
        if is_whole:
            parts.append(
                _part(opened=[{"listed_path": document.path, "files_hash": files_hash(document)}])
            )
        yield parts


def unopened(document: Document, error: str, is_away: bool) -> Chunk:
    """Return the one row that speaks for a document whose pages could not be listed."""
    path, version = document.path, document.version
    ref = PageRef(
        document=path, page=1, item=document.item, source=path, version=version, error=error
    )
    return Chunk.of([[_part(pages=[_row(ref, document, unopened=True) | {"is_away": is_away}])]])


def left_out(skipped: Sequence[Skipped]) -> Chunk:
    return Chunk.of([[_part(skipped=_skipped_rows(skipped, None))]])


def _entries(archive: Archive, document: Document, seconds: float) -> Iterator[PageRef | Skipped]:
    allow(seconds)
    for found in expand(archive, document):
        allow(seconds)
        yield found


def _part(**tables: list[Row]) -> Part:
    return {name: pa.RecordBatch.from_pylist(rows, SCHEMAS[name]) for name, rows in tables.items()}


def _skipped_rows(skipped: Sequence[Skipped], listed_path: str | None) -> list[Row]:
    return [fields_of(file) | {"listed_path": listed_path} for file in skipped]


def _row(ref: PageRef, document: Document, unopened: bool = False) -> Row:
    place = fields_of(ref) | {
        "page_id": ref.key,
        "listed_path": document.path,
        "unopened": unopened,
    }
    more = {"time": ref.time, "until": ref.until, "is_away": ref.is_away}
    return place | more | {"place_hash": _hash_of(tuple(place.values()))}


def files_hash(document: Document) -> int:
    """Return a number that changes whenever opening a document could give other pages."""
    return _hash_of((document.path, document.version))


def _hash_of(values: tuple[object, ...]) -> int:
    return int.from_bytes(blake2b(ascii(values).encode(), digest_size=8).digest(), signed=True)
