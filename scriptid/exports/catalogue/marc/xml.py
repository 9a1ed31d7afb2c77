"""MARCXML, on its own or inside a reply such as OAI-PMH's. Each record is parsed alone."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from mmap import mmap
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from pymarc import Field, Record, Subfield

from scriptid.exports.catalogue.entries import CataloguePiece
from scriptid.exports.catalogue.marc.fields import MatchField, piece_of

DECLARATION_BYTES = 200  # at the start of a file, in which its XML declaration is looked for

# The patterns for tags also match comments, so that a tag inside a comment is passed over.
_PREFIX = rb"(?:[\w.-]+:)?"  # of a namespace, such as marc:
_RECORD_TAG = re.compile(rb"<(?:!--.*?--|(?P<slash>/?)%srecord(?:\s[^<>]*)?)>" % _PREFIX, re.DOTALL)
_FIELD = re.compile(
    rb"<!--.*?-->|"
    rb"(?P<indentation>\s*)<(?P<prefix>%s)(?:control|data)field\s"
    rb"[^>]*?\btag\s*=\s*[\"'](?P<tag>\w+)[^>]*?"
    rb"(?:/>|>.*?\s*</(?P=prefix)(?:control|data)field\s*>)" % _PREFIX,
    re.DOTALL,
)
_MARC_CONTENT = re.compile(rb"<%s(?:leader|controlfield|datafield)\b" % _PREFIX)
_COMMENT = re.compile(rb"<!--.*?-->", re.DOTALL)
_LINK_NUMBER = re.compile(rb"code\s*=\s*[\"']8[\"']\s*>\s*(\d{1,9})")  # in a subfield $8
_DECLARATION = re.compile(rb"<\?xml\s[^>]*>")
_DECLARED_PREFIX = re.compile(rb"\bxmlns:([\w.-]+)")


def pieces(data: bytes | mmap, match: MatchField) -> Iterator[CataloguePiece]:
    """Cut a whole file into records, damaged records, and the markup between them."""
    declared = _DECLARATION.search(data[:DECLARATION_BYTES])
    declaration = declared[0] if declared else b""
    prefixes: set[bytes] = set()
    tags = match.tags
    number = 0
    line = 1
    for chunk in _chunks(data):
        if not _MARC_CONTENT.search(_COMMENT.sub(b"", chunk)):
            prefixes.update(_DECLARED_PREFIX.findall(chunk))
            yield CataloguePiece(chunk)
        else:
            number += 1
            place = f"record {number}, at line {line}"
            try:
                record = _parse(_as_document(chunk, declaration, prefixes), tags)
            except (ElementTree.ParseError, ValueError, LookupError) as error:
                cause = str(error).partition(": line")[0]  # its line is not that of the file
                yield CataloguePiece(chunk, place=place, damage=cause)
            else:
                links = _LINK_NUMBER.findall(chunk)
                with_fields = partial(_with_fields, chunk)
                yield piece_of(chunk, place, record, match, links=links, with_fields=with_fields)
        line += chunk.count(b"\n")


def _chunks(data: bytes | mmap) -> Iterator[bytes]:
    """Cut before each tag that opens a record, and after each that closes one."""
    start = 0
    for tag in _RECORD_TAG.finditer(data):
        is_comment = tag["slash"] is None
        if not is_comment:
            end = tag.end() if tag["slash"] else tag.start()
            yield data[start:end]
            start = end
    yield data[start:]


def _as_document(record: bytes, declaration: bytes, prefixes: set[bytes]) -> bytes:
    """Wrap one record so that it can be parsed alone, with the file's encoding and prefixes.

    The result has no DTD, so a record can define no entity that would expand without limit.
    """
    namespaces = b"".join(b' xmlns:%s="%s"' % (prefix, prefix) for prefix in prefixes)
    return b"%s<wrapper%s>%s</wrapper>" % (declaration, namespaces, record)


def _parse(xml: bytes, tags: set[str]) -> Record:
    """Return the fields with these tags, from a record that `_as_document` has wrapped."""
    record = Record()
    for element in ElementTree.fromstring(xml)[0]:
        if (tag := element.get("tag", "")) in tags:
            subfields = [Subfield(part.get("code", ""), part.text or "") for part in element]
            record.add_field(Field(tag, subfields=subfields, data=element.text or ""))
    return record


def _with_fields(record: bytes, added: Sequence[Field]) -> bytes:
    """Insert each field in the order of the tags, with the record's own prefix and indentation."""
    fields = [field for field in _FIELD.finditer(record) if field["tag"]]
    indentation = fields[0]["indentation"]
    prefix = fields[0]["prefix"].decode()
    insertions = []
    for field in added:
        earlier_ends = (other.end() for other in fields if other["tag"] <= field.tag.encode())
        insertions.append((max(earlier_ends, default=fields[0].start()), field.tag, field))
    for position, _, field in sorted(insertions, reverse=True):  # so earlier positions stay right
        record = record[:position] + indentation + _as_xml(field, prefix) + record[position:]
    return record


def _as_xml(field: Field, prefix: str) -> bytes:
    """Return a field as a `datafield` element, whose tags have the namespace `prefix`."""
    subfields = "".join(
        f'<{prefix}subfield code="{code}">{escape(value)}</{prefix}subfield>'
        for code, value in field.subfields
    )
    attributes = f'tag="{field.tag}" ind1="{field.indicator1}" ind2="{field.indicator2}"'
    return f"<{prefix}datafield {attributes}>{subfields}</{prefix}datafield>".encode()
