"""What `--updated` writes into a record, and what it withholds."""

import io
import re

import pymarc
import pytest
from lxml import etree

import scriptid
from tests.exports.catalogue.marc_files import as_binary, as_xml, record
from tests.here import export
from tests.index.built import body, build, scan


def pages(script, count, confidence=0.99, **more):
    return [scan(body(script), confidence=confidence, **more) for _ in range(count)]


@pytest.fixture
def index(tmp_path):
    documents = {
        "hindi": pages("Deva", 2),
        "unsure": pages("Deva", 2, 0.6),
        "manuscript": pages("Latn", 2, handwritten=True),
        "fraktur": pages("Latf", 3),
        "leaflet": pages("Hans", 1),
        "two-faces": pages("Latf", 4) + pages("Latn", 3),
        "preface": pages("Deva", 20) + pages("Latn", 3),
        "set/1": pages("Latf", 3),
        "set/2": pages("Latn", 3),
    }
    return build(tmp_path / "index", documents)


def update(index, tmp_path, data, **options):
    (tmp_path / "in").write_bytes(data)
    rows = scriptid.catalogue(index, tmp_path / "in", updated=tmp_path / "out", **options)
    return rows["finding"].to_pylist(), (tmp_path / "out").read_bytes()


def written(index, tmp_path, *fields, **options):
    _, data = update(index, tmp_path, as_binary([record(*fields)]), **options)
    notes = [note for note in pymarc.Record(data).get_fields("546") if note.get("8")]
    return [name for note in notes for name in note.get_subfields("b")]


@pytest.mark.parametrize(
    ("fields", "names"),
    [
        (["hindi", "hin"], ["Devanagari"]),
        (["hindi", "san"], ["Devanagari"]),
        (["hindi", "urd"], []),
        (["hindi", "und"], []),
        (["hindi", "hin", "546 b=Nagari."], []),
        (["hindi", "hin", "546 3=Preface b=Nagari."], ["Devanagari"]),
        (["unsure", "hin"], ["Devanagari"]),
        (["unsure", "san"], []),
        (["manuscript", "arm"], []),
        (["manuscript", "lat"], ["Latin"]),
        (["fraktur", "ger"], ["Fraktur"]),
        (["fraktur", "ger", "546 b=Roman_alphabet"], []),
        (["leaflet", "chi"], ["Han"]),
        (["two-faces", "ger"], ["Latin"]),
        (["set", "ger"], ["Latin"]),
        (["preface", "hin"], ["Devanagari"]),
        (["preface", "hin", "041 a=hin b=eng"], ["Devanagari", "Latin"]),
    ],
)
def test_only_what_agrees_with_the_record_is_written(index, tmp_path, fields, names):
    assert written(index, tmp_path, *fields) == names


def test_a_person_s_word_is_written_whatever_the_record_says(index, tmp_path):
    scriptid.correct(index, "manuscript", "all", "Armn")
    scriptid.correct(index, "leaflet", 1, "Hant")
    scriptid.correct(index, "hindi", 1, rotation=90)
    assert written(index, tmp_path, "manuscript", "geo") == ["Armenian"]
    assert pymarc.Record((tmp_path / "out").read_bytes())["883"].indicator1 == "1"
    assert written(index, tmp_path, "leaflet", "chi") == ["Traditional Han"]
    assert written(index, tmp_path, "hindi", "urd") == []


def test_mods_has_the_same_guard(index, tmp_path):
    def scripts():
        export(index, tmp_path / "mods", format="mods")
        names = ("hindi", "unsure", "manuscript", "leaflet", "fraktur")
        files = (etree.parse(tmp_path / "mods" / name / "mods.xml") for name in names)
        return [file.xpath("//*[@authority='iso15924']/text()") for file in files]

    assert scripts() == [["Deva"], [], [], ["Hani"], ["Latf"]]
    scriptid.correct(index, "manuscript", "all", "Armn")
    assert scripts()[2] == ["Armn"]


def test_the_model_can_be_trusted_with_sure_print_alone(index, tmp_path):
    names = ("hindi", "unsure", "manuscript")
    found = [written(index, tmp_path, name, "und", trust_model=True) for name in names]
    assert found == [["Devanagari"], [], []]


@pytest.mark.parametrize(
    ("write", "encoding"), [(as_binary, "utf-8"), (as_binary, "marc-8"), (as_xml, "utf-8")]
)
def test_a_change_is_listed_and_marked_and_made_only_once(index, tmp_path, write, encoding):
    own = ["082 8=4\\p a=891", "546 a=In_Hindi.", "900 a=Local"]
    before = record("preface", "hin", *own, encoding=encoding)

    findings, data = update(index, tmp_path, write([before]))

    assert findings == [
        "updated: added Devanagari to 546 $b",
        "not updated: Latin must be confirmed by a person",
    ]
    if write is as_xml:
        [after] = pymarc.parse_xml_to_array(io.BytesIO(data))
    else:
        after = pymarc.Record(data)
    assert [field.tag for field in after][3:] == ["245", "546", "546", "650", "883", "900"]
    note, provenance = after.get_fields("546")[1], after["883"]
    assert str(note) == "=546  \\\\$85\\p$bDevanagari"
    assert re.fullmatch(r"=883  0\\\$85\\p\$ascriptid \S+\$c0.99\$d20\d{6}", str(provenance))
    assert update(index, tmp_path, data) == (findings[1:], data)
    if write is as_binary:
        raw = pymarc.Record(data, to_unicode=encoding == "utf-8")
        raw.remove_field(raw.get_fields("546")[1])
        raw.remove_fields("883")
        assert raw.as_marc() == before.as_marc()
