"""Reads a catalogue in any of its formats."""

import codecs
import mmap
import re
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile

from scriptid.errors import ScriptidError, UnreadablePage
from scriptid.exports.catalogue import spreadsheet
from scriptid.exports.catalogue.entries import Piece
from scriptid.exports.catalogue.languages import iso_639_3
from scriptid.exports.catalogue.marc import binary, xml
from scriptid.exports.catalogue.marc.fields import MatchField
from scriptid.exports.catalogue.matching import Documents
from scriptid.storage import filesystem
from scriptid.storage.store import Location

HEAD_BYTES = 200_000  # twice the longest record, so that the first may be damaged
_XML_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<")


@contextmanager
def open_catalogue(location: Location, match: str | None) -> Iterator[tuple[Iterator[Piece], bool]]:
    """Give a catalogue's pieces, and whether it is MARC."""
    with _mapped(location) as data:
        head = data[:HEAD_BYTES]
        if head.startswith((codecs.BOM_UTF16_LE + b"<\0", codecs.BOM_UTF16_BE + b"\0<")):
            text = re.sub(r"(?i)utf-16\w*", "UTF-8", data[:].decode("utf-16", "replace"), count=1)
            data = head = text.encode()
        if _XML_START.match(head):
            yield _some_records(xml.pieces(data, MatchField.parse(match)), location), True
        elif binary.END_OF_FIELD in head and binary.START.search(head):
            yield binary.pieces(data, MatchField.parse(match)), True
        else:
            try:
                entries = spreadsheet.read_entries(data[:], match)
            except UnreadablePage as error:
                raise ScriptidError(f"{location}: {error}") from error
            yield (Piece(b"", entry) for entry in entries), False


def catalogued_languages(
    index: Location, catalogue: Location, match: str | None = None
) -> dict[str, tuple[str, ...]]:
    """Return the ISO 639-3 codes of each document for which a catalogue names a language."""
    documents, found = Documents(index), defaultdict[str, list[str]](list)
    with open_catalogue(catalogue, match) as (pieces, _):
        for entry in filter(None, (piece.entry for piece in pieces)):
            for row in documents.named(entry.names):
                found[row["document"]] += filter(None, map(iso_639_3, entry.languages))
    return {document: (*dict.fromkeys(codes),) for document, codes in found.items() if codes}


def _some_records(pieces: Iterator[Piece], location: Location) -> Iterator[Piece]:
    is_empty = True
    for piece in pieces:
        is_empty &= not piece.place
        yield piece
    if is_empty:
        raise ScriptidError(f"{location} is XML, but holds no MARC record. Export it as MARCXML.")


@contextmanager
def _mapped(location: Location) -> Iterator[bytes | mmap.mmap]:
    """Map a copy of the file, so that it may lie anywhere and be larger than memory."""
    storage, path = filesystem(str(location))
    with TemporaryFile() as copy:
        try:
            with storage.open(path) as file:
                shutil.copyfileobj(file, copy)
        except (FileNotFoundError, IsADirectoryError) as error:
            raise ScriptidError(f"There is no catalogue at {path}. Check the path.") from error
        copy.flush()
        yield mmap.mmap(copy.fileno(), 0, access=mmap.ACCESS_READ) if copy.tell() else b""
