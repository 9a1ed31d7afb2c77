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
from scriptid.exports.catalogue.entries import CataloguePiece
from scriptid.exports.catalogue.languages import iso_639_3
from scriptid.exports.catalogue.marc import binary, xml
from scriptid.exports.catalogue.marc.fields import MatchField
from scriptid.exports.catalogue.matching import DocumentFinder
from scriptid.storage import filesystem
from scriptid.storage.store import Location

# The format is told from so many bytes: twice the longest record, since the first may be damaged.
HEAD_BYTES = 200_000
_UTF_16_XML_STARTS = codecs.BOM_UTF16_LE + b"<\0", codecs.BOM_UTF16_BE + b"\0<"
_XML_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<")


@contextmanager
def open_catalogue(
    location: Location, match: str | None
) -> Iterator[tuple[Iterator[CataloguePiece], bool]]:
    """Open MARCXML, MARC 21 or CSV, whatever its name. Give its pieces, and whether it is MARC.

    `match` is the field or column that names a document. XML in UTF-16 is converted to UTF-8.
    """
    with _mapped(location) as data:
        head = data[:HEAD_BYTES]
        if head.startswith(_UTF_16_XML_STARTS):
            text = data[:].decode("utf-16", "replace")
            text = re.sub(r"(?i)utf-16\w*", "UTF-8", text, count=1)  # in its declaration
            data = head = text.encode()
        if _XML_START.match(head):
            yield _requiring_a_record(xml.pieces(data, MatchField.parse(match)), location), True
        elif binary.END_OF_FIELD in head and binary.START.search(head):
            yield binary.pieces(data, MatchField.parse(match)), True
        else:
            try:
                entries = spreadsheet.read_entries(data[:], match)
            except UnreadablePage as error:
                raise ScriptidError(f"{location}: {error}") from error
            yield (CataloguePiece(b"", entry) for entry in entries), False


def catalogued_languages(
    index: Location, catalogue: Location, match: str | None = None
) -> dict[str, tuple[str, ...]]:
    """Return the ISO 639-3 codes of each document for which a catalogue names a language."""
    finder = DocumentFinder(index)
    found = defaultdict[str, list[str]](list)
    with open_catalogue(catalogue, match) as (pieces, _):
        for entry in filter(None, (piece.entry for piece in pieces)):
            for row in finder.named(entry.names):
                found[row["document"]] += filter(None, map(iso_639_3, entry.languages))
    return {document: tuple(dict.fromkeys(codes)) for document, codes in found.items() if codes}


def _requiring_a_record(
    pieces: Iterator[CataloguePiece], location: Location
) -> Iterator[CataloguePiece]:
    """Yield the pieces of an XML file, and at its end raise an error if none was a record."""
    has_record = False
    for piece in pieces:
        if piece.place:
            has_record = True
        yield piece
    if not has_record:
        raise ScriptidError(f"{location} is XML, but holds no MARC record. Export it as MARCXML.")


@contextmanager
def _mapped(location: Location) -> Iterator[bytes | mmap.mmap]:
    """Give a file's bytes, mapped from a temporary copy, so that it may be remote or huge."""
    storage, path = filesystem(str(location))
    with TemporaryFile() as copy:
        try:
            with storage.open(path) as file:
                shutil.copyfileobj(file, copy)
        except (FileNotFoundError, IsADirectoryError) as error:
            raise ScriptidError(f"There is no catalogue at {path}. Check the path.") from error
        copy.flush()
        is_empty = not copy.tell()  # and so cannot be mapped
        yield b"" if is_empty else mmap.mmap(copy.fileno(), 0, access=mmap.ACCESS_READ)
