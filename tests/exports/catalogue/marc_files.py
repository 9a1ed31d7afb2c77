"""MARC records as library systems export them. The benchmark uses them too."""

from pymarc import Field, Indicators, RawField, Record, Subfield, record_to_xml

# "Bhāṣā", and a word in Cyrillic, whose escapes a round trip through Unicode would lose
MARC_8_TITLE = b"Bh\xe5a\xf2s\xe5a \x1b(NKNIGA\x1b(B"
TITLE = "Bha\u0304ṣā книга <&>"


def record(name, language="hin", *fields, encoding="utf-8"):
    """Each of `fields` is such as "041 a=hin h=san", with _ for a space."""
    is_raw = encoding == "marc-8"
    kind, text = (RawField, str.encode) if is_raw else (Field, str)
    made = Record(to_unicode=not is_raw, force_utf8=not is_raw)
    made.add_field(kind("001", data=text(name)))
    made.add_field(kind("008", data=text(f"{'850101s1885    ii':35}{language:3} d")))
    title = Subfield("a", MARC_8_TITLE if is_raw else TITLE)
    made.add_field(kind("245", Indicators("1", "0"), [title]))
    for described in (*fields, "650 a=Poetry"):
        tag, *parts = described.split()
        subfields = [Subfield(part[0], text(part[2:].replace("_", " "))) for part in parts]
        made.add_ordered_field(kind(tag, Indicators(" ", " "), subfields))
    return made


def as_binary(records):
    return b"".join(one.as_marc() for one in records)


def as_xml(records):
    body = b"\n".join(map(record_to_xml, records))
    return b'<collection xmlns="http://www.loc.gov/MARC21/slim">\n%s\n</collection>\n' % body
