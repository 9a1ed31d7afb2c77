"""Opens documents on a worker, and lists their pages as Parquet to save the driver's memory."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import islice
from typing import Self

import pyarrow as pa

from scriptid.archive import Archive, Document, PageRef, Skipped, expand
from scriptid.execution import allow
from scriptid.index.schema import OPENED, PLACE, SKIPPED, Row, to_parquet
from scriptid.records import fields_of

# The three tables of a listing.
SCHEMAS = {
    # A place, with any error that is known before the page is read, and whether that is temporary.
    "pages": pa.schema([*PLACE, ("error", pa.string()), ("is_away", pa.bool_())]),
    # A file that gives no page. If it could not be read, `hides` names the documents inside it.
    "skipped": pa.schema([*SKIPPED, ("hides", pa.string())]),
    # A listed path that was read completely, and need not be opened again until its hash changes.
    "opened": pa.schema(map(OPENED.field, ("listed_path", "files_hash"))),
}
CHUNK_ROWS = 20_000  # the most that are held as Python objects
# A TAR has no table of contents, so a time limit grows with size, at this many bytes a second.
SLOWEST_READING = 1_000_000

Batches = dict[str, pa.RecordBatch]  # by the names of SCHEMAS


@dataclass(frozen=True)
class Chunk:
    """A part of the listing, encoded for the way from a worker to the driver's scratch folder."""

    files: dict[str, bytes]  # Parquet, by the names of SCHEMAS
    page_count: int

    @classmethod
    def of(cls, documents: Sequence[Sequence[Batches]]) -> Self:
        """Encode what `expand_documents` has yielded for some documents."""
        parts = [part for document in documents for part in document]
        tables = {
            name: pa.Table.from_batches((part[name] for part in parts if name in part), schema)
            for name, schema in SCHEMAS.items()
        }
        return cls({name: to_parquet(rows) for name, rows in tables.items()}, len(tables["pages"]))


def expand_documents(
    timeout: float, archive: Archive, documents: Sequence[Document]
) -> Generator[list[Batches], None, None]:
    """Yield for each document all its rows of the listing. An error gives none of its rows."""
    for document in documents:
        seconds = timeout + document.size / SLOWEST_READING
        entries = _entries_in_time(archive, document, seconds)
        batches = []
        can_skip_next_time = document.is_versioned
        while some := list(islice(entries, CHUNK_ROWS)):
            pages = [_page_row(found, document) for found in some if isinstance(found, PageRef)]
            skipped = [found for found in some if isinstance(found, Skipped)]
            batches.append(_batches(pages=pages, skipped=_skipped_rows(skipped, document.path)))
            if any(found.hides is not None for found in skipped):
                can_skip_next_time = False
        if can_skip_next_time:
            opened = {"listed_path": document.path, "files_hash": files_hash(document)}
            batches.append(_batches(opened=[opened]))
        yield batches


def unopened_chunk(document: Document, error: str, is_away: bool) -> Chunk:
    """Return one failed page in place of a document that would not open.

    `is_away` says that the failure is temporary.
    """
    ref = PageRef(
        document=document.path,
        page=1,
        item=document.item,
        source=document.path,
        version=document.version,
        error=error,
    )
    row = _page_row(ref, document, unopened=True) | {"is_away": is_away}
    return Chunk.of([[_batches(pages=[row])]])


def skipped_chunk(skipped: Sequence[Skipped]) -> Chunk:
    """Return the rows for files that the walk itself has skipped, outside any document."""
    return Chunk.of([[_batches(skipped=_skipped_rows(skipped, None))]])


def _entries_in_time(
    archive: Archive, document: Document, seconds: float
) -> Iterator[PageRef | Skipped]:
    """Yield a document's pages and skipped files, with a time limit of `seconds` for each."""
    allow(seconds)
    for found in expand(archive, document):
        allow(seconds)
        yield found


def _batches(**tables: list[Row]) -> Batches:
    return {name: pa.RecordBatch.from_pylist(rows, SCHEMAS[name]) for name, rows in tables.items()}


def _skipped_rows(skipped: Sequence[Skipped], listed_path: str | None) -> list[Row]:
    return [fields_of(file) | {"listed_path": listed_path} for file in skipped]


def _page_row(ref: PageRef, document: Document, unopened: bool = False) -> Row:
    """Return a page's row of the listing.

    `place_hash` is stored, so changing the fields of `place` or their order makes every page look
    changed.
    """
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
    """Return a signed 64-bit hash that is the same in every process, unlike Python's own."""
    return int.from_bytes(blake2b(ascii(values).encode(), digest_size=8).digest(), signed=True)
