import pytest

import scriptid
from scriptid.exports.catalogue.languages import scripts_of, split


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
        ("mixed,mul,", []),
        ("mixed,Elvish,", ["not checked: no language or script is known as Elvish"]),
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
        ("yid heb", "Hebr"),
    ],
)
def test_codes_and_names_of_languages(entries, script):
    for entry in (entry.replace("_", " ") for entry in entries.split()):
        assert split(entry) == [entry]
        assert script in scripts_of(entry, False), entry
