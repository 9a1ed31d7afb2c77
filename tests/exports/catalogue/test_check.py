import pytest

import scriptid
from scriptid.exports.catalogue.languages import scripts_of, split_cell
from tests.standin import write_pages


def findings(library, tmp_path, text):
    (tmp_path / "catalogue.csv").write_text(text)
    rows = scriptid.check_catalogue(library, tmp_path / "catalogue.csv").to_pylist()
    return [row["finding"] for row in rows]


@pytest.mark.parametrize(
    ("row", "found"),
    [
        ("hindi,hin,", []),
        ("hindi,Sanskrit,", []),
        ("hindi,urd,", ["Devanagari is not catalogued; no script of urd found"]),
        ("hindi,urd,Deva", []),
        ("mixed,ger,", ["Devanagari is not catalogued"]),
        ("mixed,germar,", []),
        ('mixed,"German, Hindi and Tamil",', ["no script of Tamil found"]),
        ("mixed,mul,", ["not checked: the record names no language or script"]),
        ("hindi,taj,", ["Devanagari is not catalogued; no script of tgk found"]),
        ("mixed,Elvish,", ["not checked: no language or script is known as Elvish"]),
        ("hindi,,Gurmukhi", ["Devanagari is not catalogued; no script of Gurmukhi found"]),
        ('mixed,"German, Middle High, Sanskrit",', []),
        ("lost,eng,", ["not in the index"]),
    ],
)
def test_findings(library, tmp_path, row, found):
    assert findings(library, tmp_path, f"document,language,script\n{row}\n") == found


def test_a_spreadsheet_s_habits_change_nothing(library, tmp_path):
    text = "\ufeffOur books;\r\n\r\nDOCUMENT; Language\r\n;\r\nhindi ; TAM\r\n"
    assert findings(library, tmp_path, text) == findings(
        library, tmp_path, "document,lang\nhindi,TAM"
    )
    with pytest.raises(scriptid.ScriptidError, match="header with document"):
        findings(library, tmp_path, "title,language\nhindi,tam")


@pytest.mark.parametrize(
    ("entries", "script"),
    [
        ("gre ell el Greek grc", "Grek"),
        ("per fas Persian ota Urdu", "Arab"),
        ("ben Bengali Bangla asm", "Beng"),
        ("ori Odia Oriya", "Orya"),
        ("sr-Cyrl rus chu (N", "Cyrl"),
        ("lat Latin fre wel enm Old_English", "Latn"),
        ("tib bod dzo", "Tibt"),
        ("Lao lao", "Laoo"),
        ("chi zho Chinese", "Hani"),
        ("syr", "Syrc"),
        ("gez amh", "Ethi"),
        ("yid heb Judeo-Arabic", "Hebr"),
        ("Gurmukhi Panjabi", "Guru"),
        ("Hangul", "Kore"),
        ("Thaana Divehi", "Thaa"),
        ("Greek,_Modern_(1453-_) Greek,_Ancient_(to_1453)", "Grek"),
        ("Turkish,_Ottoman Pushto", "Arab"),
        ("Church_Slavic Kirghiz Moldavian", "Cyrl"),
        ("English,_Old_(ca._450-1100) German,_Middle_High Provençal_(to_1500)", "Latn"),
        ("Prakrit_languages Newari", "Deva"),
    ],
)
def test_codes_and_names_of_languages(entries, script):
    for entry in (entry.replace("_", " ") for entry in entries.split()):
        assert split_cell(entry) == (entry,)
        assert script in scripts_of(entry, False), entry


@pytest.mark.parametrize("level", ["document", "page"])
def test_query_s_own_csv_is_a_catalogue_that_agrees(library, cli, tmp_path, level):
    cli("query", library, "--level", level, "--output", tmp_path / "own.csv")
    assert scriptid.check_catalogue(library, tmp_path / "own.csv").to_pylist() == []
    wrong = (tmp_path / "own.csv").read_text().replace("Grek", "Cyrl")
    assert findings(library, tmp_path, wrong)[0].startswith("Greek is not catalogued")


def test_names_match_as_people_type_them(run, tmp_path):
    for folder in ("Cafe\u0301/vol1", "Cafe\u0301/vol2", "other/vol1"):
        write_pages(tmp_path / "scans" / folder, 1, "Grek")
    run(tmp_path / "scans", tmp_path / "index")
    for name, documents in {"Caf\xe9\\vol1": 1, "Caf\xe9": 2, "vol2": 1, "vol1": 0}.items():
        found = findings(tmp_path / "index", tmp_path, f"document,script\n{name},Latn")
        assert sum(text.startswith("Greek is not") for text in found) == documents, name
