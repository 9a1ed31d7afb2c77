"""MARC 21 as it is exchanged (ISO 2709), in UTF-8 or MARC-8.

A record is a leader, a directory with an entry for each field, and then the fields themselves.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from mmap import mmap

from pymarc import Field, Record
from pymarc.exceptions import PymarcException

from scriptid.exports.catalogue.entries import CataloguePiece
from scriptid.exports.catalogue.marc.fields import MatchField, piece_of

END_OF_FIELD = b"\x1e"
END_OF_RECORD = b"\x1d"
LONGEST_FIELD = 9_999
LONGEST_RECORD = 99_999

# The leader, and its parts
LEADER_BYTES = 24
_RECORD_LENGTH = slice(0, 5)
_CODES = slice(5, 12)  # of the record's status, type and so on
_ENCODING = slice(9, 10)  # "a" for UTF-8
_START_OF_FIELDS = slice(12, 17)
_REST_OF_LEADER = slice(17, LEADER_BYTES)

# An entry of the directory, and its parts
ENTRY_BYTES = 12
_TAG = slice(0, 3)
_FIELD_LENGTH = slice(3, 7)
_FIELD_OFFSET = slice(7, 12)

# The start of a record: a leader, with the first entry of the directory
START = re.compile(rb"\d{5}[A-Za-z ]{3}[ -~]{4}\d{5}[ -~]{3}45[ -~]{2}\w{3}\d{9}")
_DIRECTORY = re.compile(rb"(?:\w{3}\d{9})+\x1e")
_LINK_NUMBER = re.compile(rb"\x1f8(\d{1,9})")  # in a subfield $8
# What programs leave between records: white space, nulls, an end-of-file mark or a byte order mark
_PADDING = re.compile(rb"(?:[\s\0\x1a]|\xef\xbb\xbf)*")

RawFields = list[tuple[bytes, bytes]]  # each tag, with its data and terminator


def pieces(data: bytes | mmap, match: MatchField) -> Iterator[CataloguePiece]:
    """Cut a whole file into records, damaged records, and the padding between them."""
    tags = {tag.encode() for tag in match.tags}
    start = 0
    number = 0
    while start < len(data):
        if (padding := _PADDING.match(data, start)) and padding[0]:
            yield CataloguePiece(padding[0])
            start = padding.end()
            continue
        number += 1
        place = f"record {number}, at byte {start}"
        terminator = data.find(END_OF_RECORD, start)
        end = len(data) if terminator == -1 else terminator + 1
        raw = data[start:end]
        try:
            fields = _raw_fields(raw)
            record = _parse(raw, [(tag, field) for tag, field in fields if tag in tags])
        except (ValueError, IndexError, PymarcException) as error:
            end = _end_of_damage(data, start, end)
            yield CataloguePiece(data[start:end], place=place, damage=str(error))
        else:
            links = _LINK_NUMBER.findall(raw)
            with_fields = partial(_with_fields, raw, fields)
            yield piece_of(raw, place, record, match, links=links, with_fields=with_fields)
        start = end


def _parse(leader: bytes, fields: RawFields) -> Record:
    """Have pymarc decode just the fields that are needed from a record."""
    return Record(_assemble(leader, fields), hide_utf8_warnings=True) if fields else Record()


def _end_of_damage(data: bytes | mmap, start: int, after_terminator: int) -> int:
    """Return where the damaged record at `start` ends, given where its first terminator does.

    It may have lost its terminator or gained one, so it usually ends where the next leader begins.
    If it has its stated length, or has no leader itself, it ends no later than its terminator,
    since what follows may be another damaged record.
    """
    next_leader = START.search(data, start + LEADER_BYTES // 2)  # its own may have been cut short
    end = next_leader.start() if next_leader else len(data)
    stated_length = data[start : start + LEADER_BYTES][_RECORD_LENGTH]
    has_stated_length = stated_length == b"%05d" % (after_terminator - start)
    if has_stated_length or not START.match(data, start):
        return min(end, after_terminator)
    return end


def _raw_fields(record: bytes) -> RawFields:
    """Cut a record into its fields, or raise a `ValueError` that says how it is damaged."""
    if not record.endswith(END_OF_RECORD):
        raise ValueError("it is cut short")
    if record[_RECORD_LENGTH] != b"%05d" % len(record):
        raise ValueError("its leader does not give its length")
    base = int(record[_START_OF_FIELDS]) if record[_START_OF_FIELDS].isdigit() else 0
    directory = record[LEADER_BYTES:base]
    if not _DIRECTORY.fullmatch(directory):
        raise ValueError("its directory cannot be read")
    fields = []
    for position in range(0, len(directory) - 1, ENTRY_BYTES):
        entry = directory[position : position + ENTRY_BYTES]
        start = base + int(entry[_FIELD_OFFSET])
        field = record[start : start + int(entry[_FIELD_LENGTH])]
        if not field.endswith(END_OF_FIELD):
            raise ValueError(f"field {entry[_TAG].decode()} is not where its directory says")
        fields.append((entry[_TAG], field))
    if record[_ENCODING] == b"a":
        try:
            record.decode()
        except UnicodeDecodeError as error:
            raise ValueError("it is not UTF-8, as its leader says") from error
    return fields


def _assemble(leader: bytes, fields: RawFields) -> bytes:
    """Return a record of these fields, under a copy of a `leader` with its lengths put right.

    Anything after the leader is ignored, so a whole record can be given for it.
    """
    directory = []
    offset = 0
    for tag, field in fields:
        directory.append(b"%s%04d%05d" % (tag, len(field), offset))
        offset += len(field)
    base = LEADER_BYTES + ENTRY_BYTES * len(fields) + len(END_OF_FIELD)
    length = base + offset + len(END_OF_RECORD)
    if length > LONGEST_RECORD or any(len(field) > LONGEST_FIELD for _, field in fields):
        raise ValueError("it would be too long for MARC 21")
    new_leader = b"%05d%s%05d%s" % (length, leader[_CODES], base, leader[_REST_OF_LEADER])
    contents = [field for _, field in fields]
    return b"".join([new_leader, *directory, END_OF_FIELD, *contents, END_OF_RECORD])


def _with_fields(record: bytes, fields: RawFields, added: Sequence[Field]) -> bytes:
    """Return a record with each `added` field after the last one whose tag is not higher.

    The new fields are ASCII, which is the same in UTF-8 and in MARC-8.
    """
    fields = [*fields]
    for field in added:
        tag = field.tag.encode()
        earlier = [index for index, (other_tag, _) in enumerate(fields) if other_tag <= tag]
        position = earlier[-1] + 1 if earlier else 0
        fields.insert(position, (tag, field.as_marc("ascii")))
    return _assemble(record, fields)
