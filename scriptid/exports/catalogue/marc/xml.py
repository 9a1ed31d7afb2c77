"""MARCXML, on its own or inside a reply such as OAI-PMH's. Each record is parsed alone."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from mmap import mmap
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from pymarc import Field, Record, Subfield

from scriptid.exports.catalogue.entries import Piece
from scriptid.exports.catalogue.marc.fields import MatchField, piece_of

_PREFIX = rb"(?:[\w.-]+:)?"
_RECORD_TAG = re.compile(rb"<(?:!--.*?--|(/?)%srecord(?:\s[^<>]*)?)>" % _PREFIX, re.DOTALL)
_CONTENT = re.compile(rb"<%s(?:leader|controlfield|datafield)\b" % _PREFIX)
_COMMENT = re.compile(rb"<!--.*?-->", re.DOTALL)
_FIELD = re.compile(
    rb"<!--.*?-->|(\s*)<(%s)(?:control|data)field\s[^>]*?\btag\s*=\s*[\"'](\w+)[^>]*?"
    rb"(?:/>|>(.*?)\s*</\2(?:control|data)field\s*>)" % _PREFIX,
    re.DOTALL,
)
_LINK = re.compile(rb"code\s*=\s*[\"']8[\"']\s*>\s*(\d{1,9})")
_DECLARATION = re.compile(rb"<\?xml\s[^>]*>")
_DECLARED_PREFIX = re.compile(rb"\bxmlns:([\w.-]+)")


def pieces(data: bytes | mmap, match: MatchField) -> Iterator[Piece]:
    declaration = b"".join(_DECLARATION.findall(data[:200])[:1])
    prefixes: set[bytes] = set()
    tags = match.tags
    number = 0
    line = 1
    for chunk in _chunks(data):
        if not _CONTENT.search(_COMMENT.sub(b"", chunk)):
            prefixes.update(_DECLARED_PREFIX.findall(chunk))
            yield Piece(chunk)
        else:
            number += 1
            place = f"record {number}, at line {line}"
            # With no DTD before it, a record can define no entity.
            names = b"".join(b' xmlns:%s="%s"' % (prefix, prefix) for prefix in prefixes)
            try:
                record = _record(b"%s<in%s>%s</in>" % (declaration, names, chunk), tags)
            except (ElementTree.ParseError, ValueError, LookupError) as error:
                yield Piece(chunk, place=place, damage=str(error).partition(": line")[0])
            else:
                adding = partial(_with_fields, chunk)
                links = _LINK.findall(chunk)
                yield piece_of(chunk, place, record, match, links=links, with_fields=adding)
        line += chunk.count(b"\n")


def _chunks(data: bytes | mmap) -> Iterator[bytes]:
    """Cut before each tag that opens a record, and after each that closes one."""
    start = 0
    for tag in _RECORD_TAG.finditer(data):
        if tag[1] is not None:
            end = tag.end() if tag[1] else tag.start()
            yield data[start:end]
            start = end
    yield data[start:]


def _record(xml: bytes, tags: set[str]) -> Record:
    record = Record()
    for element in ElementTree.fromstring(xml)[0]:
        if (tag := element.get("tag", "")) in tags:
            subfields = [Subfield(part.get("code", ""), part.text or "") for part in element]
            record.add_field(Field(tag, subfields=subfields, data=element.text or ""))
    return record


def _with_fields(record: bytes, added: Sequence[Field]) -> bytes:
    """Insert each field in the order of the tags, with the record's own prefix and indentation."""
    fields = [field for field in _FIELD.finditer(record) if field[3]]
    indentation, prefix = fields[0].group(1, 2)
    insertions = []
    for field in added:
        earlier = (other.end() for other in fields if other[3] <= field.tag.encode())
        insertions.append((max(earlier, default=fields[0].start()), field.tag, field))
    for place, _, field in sorted(insertions, reverse=True):
        record = record[:place] + indentation + _as_xml(field, prefix.decode()) + record[place:]
    return record


def _as_xml(field: Field, prefix: str) -> bytes:
    subfields = "".join(
        f'<{prefix}subfield code="{code}">{escape(value)}</{prefix}subfield>'
        for code, value in field.subfields
    )
    attributes = f'tag="{field.tag}" ind1="{field.indicator1}" ind2="{field.indicator2}"'
    return f"<{prefix}datafield {attributes}>{subfields}</{prefix}datafield>".encode()
