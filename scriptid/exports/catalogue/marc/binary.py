"""MARC 21 as it is exchanged (ISO 2709), in UTF-8 or MARC-8."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from mmap import mmap

from pymarc import Field, Record
from pymarc.exceptions import PymarcException

from scriptid.exports.catalogue.entries import Piece
from scriptid.exports.catalogue.marc.fields import MatchField, piece_of

END_OF_FIELD, END_OF_RECORD, SUBFIELD = b"\x1e", b"\x1d", b"\x1f"
LEADER_BYTES, ENTRY_BYTES = 24, 12
LONGEST_FIELD, LONGEST_RECORD = 9_999, 99_999
# A leader, with the first entry of the directory
START = re.compile(rb"\d{5}[A-Za-z ]{3}[ -~]{4}\d{5}[ -~]{3}45[ -~]{2}\w{3}\d{9}")
_LINK = re.compile(rb"\x1f8(\d{1,9})")
_PADDING = re.compile(rb"(?:[\s\0\x1a]|\xef\xbb\xbf)*")

Fields = list[tuple[bytes, bytes]]  # each tag, with its data and terminator


def pieces(data: bytes | mmap, match: MatchField) -> Iterator[Piece]:
    tags = {tag.encode() for tag in match.tags}
    start = number = 0
    while start < len(data):
        if (padding := _PADDING.match(data, start)) and padding[0]:
            yield Piece(padding[0])
            start = padding.end()
            continue
        number += 1
        place = f"record {number}, at byte {start}"
        end = data.find(END_OF_RECORD, start) + 1 or len(data)
        try:
            fields = _fields(chunk := data[start:end])
            wanted = [(tag, field) for tag, field in fields if tag in tags]
            record = (
                Record(_assemble(chunk, wanted), hide_utf8_warnings=True) if wanted else Record()
            )
        except (ValueError, IndexError, PymarcException) as error:
            end = _end_of_damage(data, start, end)
            yield Piece(data[start:end], place=place, damage=str(error))
        else:
            adding = partial(_with_fields, chunk, fields)
            links = _LINK.findall(chunk)
            yield piece_of(chunk, place, record, match, links=links, with_fields=adding)
        start = end


def _end_of_damage(data: bytes | mmap, start: int, terminator: int) -> int:
    """A damaged record may have lost its terminator, or gained one."""
    following = START.search(data, start + LEADER_BYTES // 2)
    end = following.start() if following else len(data)
    # What follows a terminator is another damaged record, if the first has its stated length.
    is_whole = data[start : start + 5] == b"%05d" % (terminator - start)
    return min(end, terminator) if is_whole or not START.match(data, start) else end


def _fields(record: bytes) -> Fields:
    if not record.endswith(END_OF_RECORD):
        raise ValueError("it is cut short")
    if record[:5] != b"%05d" % len(record):
        raise ValueError("its leader does not give its length")
    base = int(record[12:17]) if record[12:17].isdigit() else 0
    directory = record[LEADER_BYTES:base]
    if not re.fullmatch(rb"(?:\w{3}\d{9})+\x1e", directory):
        raise ValueError("its directory cannot be read")
    fields = []
    for at in range(0, len(directory) - 1, ENTRY_BYTES):
        tag, start = directory[at : at + 3], base + int(directory[at + 7 : at + 12])
        field = record[start : start + int(directory[at + 3 : at + 7])]
        if not field.endswith(END_OF_FIELD):
            raise ValueError(f"field {tag.decode()} is not where its directory says")
        fields.append((tag, field))
    if record[9:10] == b"a":
        try:
            record.decode()
        except UnicodeDecodeError as error:
            raise ValueError("it is not UTF-8, as its leader says") from error
    return fields


def _assemble(leader: bytes, fields: Fields) -> bytes:
    entries, offset = [], 0
    for tag, field in fields:
        entries.append(b"%s%04d%05d" % (tag, len(field), offset))
        offset += len(field)
    base = LEADER_BYTES + ENTRY_BYTES * len(fields) + 1
    if base + offset >= LONGEST_RECORD or any(len(field) > LONGEST_FIELD for _, field in fields):
        raise ValueError("it would be too long for MARC 21")
    head = b"%05d%s%05d%s" % (base + offset + 1, leader[5:12], base, leader[17:LEADER_BYTES])
    return b"".join([head, *entries, END_OF_FIELD, *(field for _, field in fields), END_OF_RECORD])


def _with_fields(record: bytes, fields: Fields, added: Sequence[Field]) -> bytes:
    """The new fields are ASCII, which is the same in both encodings."""
    fields = [*fields]
    for field in added:
        tag = field.tag.encode()
        place = max((n + 1 for n, (other, _) in enumerate(fields) if other <= tag), default=0)
        fields.insert(place, (tag, field.as_marc("ascii")))
    return _assemble(record, fields)
