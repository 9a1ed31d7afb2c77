import io
import os
import re

import pymarc
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scriptid
from scriptid.exports.catalogue.marc import binary
from scriptid.exports.catalogue.marc.fields import MatchField
from scriptid.exports.catalogue.records import catalogued_languages
from tests.exports.catalogue.marc_files import as_binary, as_xml, record


def check(library, tmp_path, data, **options):
    """Return the findings other than changes, and the updated file."""
    (tmp_path / "in").write_bytes(data)
    rows = scriptid.check_catalogue(library, tmp_path / "in", updated=tmp_path / "out", **options)
    assert (tmp_path / "in").read_bytes() == data
    findings = [text for text in rows["finding"].to_pylist() if not text.startswith("updated")]
    return findings, (tmp_path / "out").read_bytes()


SILENT = "not checked: the record names no language or script"
CASES = [
    (["hindi", "hin"], None),
    (["hindi", "urd"], "Devanagari is not catalogued; no script of urd found"),
    (["hindi", "urd", "546 b=Devanagari_script."], None),
    (["hindi", "urd", "546 a=Urdu_in_Devanagari_characters."], None),
    (
        ["hindi", "san", "546 a=Sanskrit b=Telugu"],
        "Devanagari is not catalogued; no script of Telu found",
    ),
    (["hindi", "hin", "041 a=hin h=rus", "546 b=Staff_notation"], None),
    *[(["hindi", code], SILENT) for code in ("|||", "   ", "und", "mul")],
    (["hindi", "hin", "546 a=In_Hindi;_title_page_also_romanized."], None),
    (["hindi", "hin", "546 a=Added_t.p._in_roman_script."], None),
    (["hindi", "hin", "546 a=Hindi,_with_some_quotations_in_Greek_characters."], None),
    (["hindi", "pan", "546 a=In_Panjabi_(Devanagari)."], None),
    (["hindi", "pan", "546 a=In_Panjabi_in_Devanāgarī."], None),
    (["hindi", "hin", "546 b=Arabic_numerals"], None),
    (["hindi", "hin", "546 3=Preface a=English; b=Roman_alphabet."], None),
    (["hindi", "rus", "041 a=rus j=hin"], None),
    (["mixed", "ger", "041 a=ger a=hin", "546 a=Gothic_type."], None),
    (["hindi", "pan", "546 b=Gurmukhī"], "Devanagari is not catalogued; no script of Guru found"),
    (["hindi", "hin", "546 a=Romanized."], "no script of Latn found"),
    (["hindi", "taj"], "Devanagari is not catalogued; no script of tgk found"),
    (["hindi", "cam"], "Devanagari is not catalogued; no script of khm found"),
    (["mixed", "ger"], "Devanagari is not catalogued"),
    (["mixed", "mul", "041 a=germar"], None),
    (["mixed", "ger", "041 a=ger b=hin"], None),
    (["mixed", "ger", "546 a=In_German_and_Sanskrit."], None),
    (["mixed", "ger", "546 a=Translated_from_Sanskrit."], "Devanagari is not catalogued"),
    (["mixed", "hin", "041 a=hin a=ger", "546 b=Devanagari"], None),
    (["mixed", "ger", "041 a=ger a=hin a=tam"], "no script of tam found"),
    (["lost"], "not in the index"),
]


@pytest.mark.parametrize("write", [as_binary, as_xml])
def test_008_041_and_546_say_what_to_expect(library, tmp_path, write):
    (tmp_path / "in").write_bytes(write(record(*fields) for fields, _ in CASES))
    found = scriptid.catalogue(library, tmp_path / "in")["finding"].to_pylist()
    assert found == [finding for _, finding in CASES if finding]


@pytest.mark.parametrize(
    ("match", "field"),
    [
        ("035$a", "035 a=(XX)hindi"),
        ("852j", "852 a=A j=hindi"),
        ("856", "856 u=https://example.org/details/hindi"),
    ],
)
def test_another_field_may_name_the_document(library, tmp_path, match, field):
    records = as_binary([record("1", "tam", field), record("hindi")])
    [wrong, unnamed], _ = check(library, tmp_path, records, match=match)
    assert wrong.startswith("Devanagari is not catalogued")
    assert re.fullmatch(rf"not checked: record 2, at byte \d+, has no {re.escape(match)}", unnamed)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
def test_marcxml_may_have_prefixes_comments_and_a_wrapper(library, tmp_path, encoding):
    inner = re.sub("<(/?)", r"<\1m:", pymarc.record_to_xml(record("hindi", "hin")).decode())
    text = f"""<?xml version="1.0" encoding="{encoding}"?>
        <OAI-PMH xmlns:m="http://www.loc.gov/MARC21/slim"><!-- é {inner} -->
        <record><header status="deleted"/></record>
        <record><metadata>{inner}</metadata></record></OAI-PMH>"""
    found, updated = check(library, tmp_path, text.encode(encoding))
    assert found == []
    [one] = pymarc.parse_xml_to_array(io.BytesIO(updated), strict=True)
    assert one["546"]["b"] == "Devanagari"


@pytest.mark.parametrize(
    ("write", "harm"),
    [
        (as_binary, lambda data: b"x" + data[1:]),
        (as_binary, lambda data: data[:70]),
        (as_binary, lambda data: data[:-1]),
        (as_binary, lambda data: data[:30] + b"77" + data[32:]),
        (as_binary, lambda data: data.replace(b"Poe", b"P\x1de")),
        (as_binary, lambda data: data.replace(b"Poe", b"P\xffe")),
        (as_xml, lambda data: data.replace(b"Poetry", b"A & B")),
        (as_xml, lambda data: data.replace(b"Poetry", b"\x1b")),
        (as_xml, lambda data: data[:150]),
    ],
)
def test_a_damaged_record_is_reported_and_kept_and_costs_no_other(
    library, cli, tmp_path, write, harm
):
    victim = record("victim")
    whole = victim.as_marc() if write is as_binary else pymarc.record_to_xml(victim)
    data = write([record("hindi"), victim, record("hindi")]).replace(whole, harm(whole))
    [found], updated = check(library, tmp_path, data)
    assert found.startswith("damaged: record 2, at ")
    assert harm(whole) in updated
    assert updated.count(b"Devanagari") == 2
    assert cli("catalogue", library, tmp_path / "in")[0] == 3


@given(st.integers(0, 2), st.integers(0, 200), st.integers(0, 9), st.binary(max_size=5))
def test_no_harm_to_a_record_loses_a_byte_or_another_record(victim, at, cut, added):
    records = [record(f"r{number}").as_marc() for number in range(3)]
    at %= len(records[victim])
    records[victim] = records[victim][:at] + added + records[victim][at + cut :]
    pieces = [*binary.pieces(b"".join(records), MatchField.parse(None))]
    assert b"".join(piece.data for piece in pieces) == b"".join(records)
    names = {name for piece in pieces if piece.entry for name in piece.entry.names}
    assert names >= {f"r{number}" for number in range(3) if number != victim}


def test_a_record_that_would_be_too_long_is_left_as_it_is(library, tmp_path):
    data = as_binary([record("hindi", "hin", *10 * [f"500 a={'x' * 9960}"])])
    assert check(library, tmp_path, data) == (
        ["not updated: it would be too long for MARC 21"],
        data,
    )


@pytest.mark.parametrize("write", [as_binary, as_xml])
def test_unimarc_is_neither_checked_nor_changed(library, tmp_path, write):
    unimarc = record("hindi", "hin", "101 a=hin", "200 a=Title")
    unimarc.remove_fields("008", "245")
    [found], updated = check(library, tmp_path, write([unimarc]), trust_model=True)
    assert (found.endswith("is UNIMARC and not MARC 21"), updated) == (True, write([unimarc]))


def test_records_that_match_nothing_get_a_hint(library, cli, tmp_path):
    (tmp_path / "in").write_bytes(as_binary([record("12345")]))
    assert "--match" in cli("catalogue", library, tmp_path / "in")[2]


def test_the_catalogue_is_never_overwritten(library, cli, tmp_path):
    (source := tmp_path / "in.mrc").write_bytes(data := as_binary([record("hindi")]))
    (tmp_path / "link").symlink_to(source)
    os.link(source, tmp_path / "twin")
    for option in ("--updated", "--output"):
        for name in (source, f"{tmp_path}/./in.mrc", tmp_path / "link", tmp_path / "twin"):
            assert cli("catalogue", library, source, option, name)[0] == 2
    assert source.read_bytes() == data


def test_catalogued_languages_are_in_iso_639_3(library, tmp_path):
    records = [record("mixed", "ger", "041 a=gersan h=fre"), record("hindi", "und")]
    (tmp_path / "in.xml").write_bytes(as_xml(records))
    assert catalogued_languages(library, tmp_path / "in.xml") == {"mixed": ("deu", "san")}
    (tmp_path / "in.csv").write_text("document,language,script\nhindi,Hindi; per,Deva")
    assert catalogued_languages(library, tmp_path / "in.csv") == {"hindi": ("hin", "fas")}
