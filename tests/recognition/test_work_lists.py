import json
from pathlib import PurePosixPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

import scriptid
from scriptid.exports.paths import folder_of
from scriptid.recognition.routes import DEFAULT, RouteTable


def lists_in(folder):
    files = folder.glob("*.jsonl")
    return {file.stem: [*map(json.loads, file.read_text().splitlines())] for file in files}


def test_every_page_lands_in_a_list(library, tmp_path):
    counts = scriptid.route(library, tmp_path)
    lists = lists_in(tmp_path)

    assert counts == {f"{name}.jsonl": len(rows) for name, rows in lists.items()}
    listed = {row["page_id"] for rows in lists.values() for row in rows}
    assert listed == set(scriptid.query(library)["page_id"].to_pylist())
    assert [row["source"] for row in lists["failed"] + lists["no-text"]] == [
        "mixed/5.png",
        "mixed/4.png",
    ]
    assert [row["regions"] for row in lists["tesseract-Fraktur"]] == [None, None]
    for model, script, y in [("Devanagari", "Deva", 0), ("Latin", "Latn", 1)]:
        [region] = lists[f"tesseract-{model}"][0]["regions"]
        assert (region["script"], region["y"]) == (script, y)
    with pytest.raises(scriptid.ScriptidError, match="not empty"):
        scriptid.route(library, tmp_path)


def test_an_edited_table_is_followed(library, tmp_path):
    (table := tmp_path / "routes.toml").write_text(
        "\ufeffreview_below = 0.6\n[[routes]]\n"
        'script = "latin"\nengine = "Kraken"\nmodel = "../x"\n'
    )
    counts = scriptid.route(library, tmp_path / "out", routes=table, document="mixed")
    assert counts == {"kraken-x.jsonl": 2, "review.jsonl": 1, "no-text.jsonl": 1, "failed.jsonl": 1}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("routes = [{script = 'Devnagri', engine = 'x'}]", "Did you mean Devanagari"),
        ("routes = [{scrpt = 'Deva', engine = 'x'}]", "route 1 has scrpt"),
        ("routes = [{vertical = 'yes', engine = 'x'}]", "true or false"),
        ("routes = [{engine = 'tesseract'}]", "names no model"),
        ("routes = [{engine = 'x', command = ['x', '{line}']}]", "must take its input"),
        ("routes = [{engine = 'x', command = 'x {page} {model}'}]", "names no model"),
        ("routes = [{engine = 'x', timeout = '9'}]", "timeout must be in seconds"),
        ("review_below = 50\nroutes = []", "from 0 to 1"),
        ("routes = [", "not valid"),
    ],
)
def test_a_mistake_in_the_table_is_named(tmp_path, text, cause):
    (tmp_path / "routes.toml").write_text(text)
    with pytest.raises(scriptid.ScriptidError, match=cause):
        RouteTable.load(tmp_path / "routes.toml")


def test_the_default_table_has_both_names_and_the_vertical_models():
    find = RouteTable.load(DEFAULT).find
    assert find("Aran", False, False).model == ("script/Arabic", "Arabic")
    assert find("Hant", False, True).model == ("script/HanT_vert", "HanT_vert")
    assert [find(*kind).engine for kind in [("Deva", True, False), ("Bali", False, False)]] == [
        "handwriting",
        "review",
    ]


NAMES = st.text("./\\%a2E\0:", max_size=6) | st.text(min_size=150, max_size=300)


@given(NAMES, NAMES)
def test_no_name_leads_outside_or_to_another_s_folder(first, second):
    path = PurePosixPath(f"{folder_of(first)}0001.xml")
    assert not path.is_absolute() and ".." not in path.parts
    assert all(len(part.encode()) < 255 and "\\" not in part for part in path.parts)
    assert (path.parent == PurePosixPath(folder_of(second))) == (first == second)
