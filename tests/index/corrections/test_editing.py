import csv
import io
from unicodedata import normalize

import pytest

import scriptid
from scriptid.errors import ScriptidError, UsageError
from scriptid.index.checks import faults
from scriptid.index.editing.publishing import publish_corrections
from scriptid.index.editing.steps import StaleCorrection
from scriptid.storage.store import open_store
from tests.index.built import body, build, line, scan

FAILED = {"status": "failed", "error": "damaged"}


@pytest.fixture
def index(tmp_path):
    pages = [scan(body("Deva", 2)), scan(body("Deva", 2)), scan([]), FAILED, scan(body("Deva", 2))]
    return build(tmp_path / "index", {"book": pages})


def shown(index, column="script"):
    return scriptid.query(index, document="book")[column].to_pylist()


def seen(index, number):
    return [scriptid.query(index).to_pylist()[number - 1]]


def test_a_range_spares_blank_and_failed_pages_but_turns_the_blank_ones(cli, index):
    status, _, said = cli("correct", index, "book", "2-5", "bengali", "--handwritten")
    assert (status, said) == (
        0,
        "Pages corrected: 2. Marked as: Bengali (Beng), handwritten. "
        "Left out as blank: 1. Left out as failed: 1.\n",
    )
    assert shown(index) == ["Deva", "Beng", "Zxxx", None, "Beng"]
    assert shown(index, "handwritten") == [False, True, False, None, True]
    assert cli("correct", index, "book", "all", "tamil", "--rotation", 90)[0] == 0
    assert shown(index) == ["Taml", "Taml", "Zxxx", None, "Taml"]
    assert shown(index, "rotation") == [90, 90, 90, None, 90]
    scriptid.correct(index, "book", 3, "Grek")
    scriptid.correct(index, "book", range(1, 4), "Thai")
    assert shown(index) == ["Thai", "Thai", "Thai", None, "Taml"]


def test_undo_takes_back_one_step_and_the_log_keeps_all(cli, index):
    tables = [scriptid.query(index)]
    for arguments in ("all Beng", "2 Grek --line 0", "1-2 --printed --author Reviewer"):
        cli("correct", index, "book", *arguments.split())
        tables.append(scriptid.query(index))
    assert cli("corrections", index)[1].split()[:3] == ["document", "document_page", "script"]
    listed = csv.DictReader(io.StringIO(cli("corrections", index, "--format", "csv")[1]))
    *_, last = (row for row in listed if row["document_page"] == "2")
    assert (last["author"], last["handwritten"], last["made"][-6:]) == (
        "Reviewer",
        "False",
        "+00:00",
    )

    not_theirs = cli("correct", index, "book", "all", "--undo", "--author", "Nobody")
    assert not_theirs[2] == "There is no correction by Nobody to undo.\n"
    for table in reversed(tables[:-1]):
        assert cli("correct", index, "book", "all", "--undo")[0] == 0
        assert scriptid.query(index).equals(table)
    assert cli("correct", index, "book", 1, "--undo")[2] == "There is no correction to undo.\n"
    assert (len(scriptid.corrections(index)), len(scriptid.corrections(index, history=True))) == (
        0,
        12,
    )


def test_undo_on_one_page_leaves_the_rest_of_its_range(index):
    scriptid.correct(index, "book", "all", "Beng")
    scriptid.correct(index, "book", 2)
    assert shown(index) == ["Beng", "Deva", "Zxxx", None, "Beng"]


def test_undo_takes_back_the_step_that_it_names_and_only_its_author_s(index):
    first = scriptid.correct(index, "book", 1, "Beng", author="first")
    scriptid.correct(index, "book", 1, handwritten=True, author="first")
    scriptid.correct(index, "book", 1, rotation=90, author="second")
    assert not scriptid.correct(index, "book", 1, undo=first.step, author="second").revisions

    def labels():
        return [shown(index, name)[0] for name in ("script", "handwritten", "rotation")]

    scriptid.correct(index, "book", 1, undo=first.step)
    assert labels() == ["Deva", True, 90]
    scriptid.correct(index, "book", 1, author="first")
    assert labels() == ["Deva", False, 90]


def test_a_named_step_is_stored_once_however_often_it_is_sent(index):
    page = seen(index, 1)
    answers = [scriptid.correct(index, "book", 1, "Grek", seen=page, step="a") for _ in range(2)]
    assert answers[0] == answers[1]
    assert len(scriptid.corrections(index, history=True)) == 1


def test_a_line_given_as_its_row_is_the_same_line_after_a_half_turn(index):
    top = scriptid.query(index, level="line").to_pylist()[0]
    scriptid.correct(index, "book", 1, rotation=180)
    scriptid.correct(index, "book", 1, "Grek", line=top)
    assert scriptid.query(index, level="line", script="Grek")["y"].to_pylist() == [top["y"]]
    scriptid.correct(index, "book", 1, "Zxxx", line=top)
    with pytest.raises(StaleCorrection, match="no longer has that line"):
        scriptid.correct(index, "book", 1, "Thai", line=top)


def test_the_second_of_two_reviewers_is_refused_and_told_why(index):
    page = seen(index, 1)
    done = scriptid.correct(index, "book", 1, "Grek", seen=page, author="first")
    for script in ("Cyrl", None):
        with pytest.raises(StaleCorrection, match="first marked it as Greek at 2"):
            scriptid.correct(index, "book", 1, script, seen=page)
    assert done.revisions == {1: shown(index, "revision")[0]}
    scriptid.correct(index, "book", 1, "Cyrl", seen=seen(index, 1))
    assert shown(index)[0] == "Cyrl"


def test_a_correction_for_another_scan_or_another_model_s_line_is_refused(index):
    first, second = seen(index, 1), seen(index, 2)
    analysed_again = scan([line("Latn", 100), *body("Deva", 2)], content=second[0]["content"])
    build(index, {"book": [scan(body("Taml", 2)), analysed_again | {"model": "n", "recipe": "s"}]})
    with pytest.raises(StaleCorrection, match="no longer the scan"):
        scriptid.correct(index, "book", 1, "Grek", seen=first)
    with pytest.raises(StaleCorrection, match="Another model"):
        scriptid.correct(index, "book", 2, "Grek", line=0, seen=second)
    assert not scriptid.corrections(index, history=True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("book 9 greek", "no page 9"),
        ("book 2-9 greek", "no page 9"),
        ("nook all greek", "no document 'nook'"),
        ("book 3-1 greek", "a range such as"),
        ("book 4 greek", "could not be read"),
        ("book 1 greek --line 7", "no line 7"),
        ("book 1-2 greek --line 0", "just one"),
        ("book 1 greek --box 0,0,9999,1", "1000 by 1500"),
        ("book 1 --handwritten --box 0,0,9,9", "name its script"),
        ("book 1 --rotation 45", "0, 90, 180 or 270"),
        ("book 1 --rotation 90 --line 0", "whole pages"),
        ("book 1 --undo --printed", "or else pass --undo"),
        ("book 1", "or else pass --undo"),
    ],
)
def test_a_refused_correction_leaves_no_trace(cli, index, arguments, cause):
    status, _, message = cli("correct", index, *arguments.split())
    assert (status, cause in message) == (2, True), message
    assert "corrections.parquet" not in open_store(index).names()


def test_a_correction_that_is_stored_is_not_reported_as_refused(cli, index, monkeypatch):
    def full(*_):
        raise ScriptidError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr("scriptid.index.shards.publish", full)
        status, _, message = cli("correct", index, "book", 1, "greek")
    assert (status, "It is stored" in message, shown(index)[0]) == (0, True, "Deva")
    publish_corrections(open_store(index))
    assert shown(index)[0] == "Grek"


def test_a_step_whose_reply_is_lost_is_stored_once(index, monkeypatch):
    from scriptid.storage.store import Conflict, DiskStore

    replace = DiskStore.replace

    def unanswered(store, name, data, tag):
        replace(store, name, data, tag)
        if name == "corrections.parquet":
            raise Conflict(name)

    page = seen(index, 1)
    monkeypatch.setattr(DiskStore, "replace", unanswered)
    scriptid.correct(index, "book", 1, "Grek", seen=page)
    assert (shown(index)[0], len(scriptid.corrections(index, history=True))) == ("Grek", 1)


def test_a_copy_of_the_scan_in_another_shard_follows_and_an_older_backup_rules(store):
    original = scan(body("Deva", 2))
    build(store.url, {"book": [original, scan(body("Deva", 2))]})
    build(store.url, {"copy": [original]}, shard=1)
    assert scriptid.correct(store.url, "book", 2, "Beng").copies == 0
    backup = store.read("corrections.parquet")
    assert scriptid.correct(store.url, "book", 1, "Grek").copies == 1
    assert scriptid.query(store.url)["script"].to_pylist() == ["Grek", "Beng", "Grek"]

    store.write("corrections.parquet", backup)
    publish_corrections(store)
    assert scriptid.query(store.url)["script"].to_pylist() == ["Deva", "Beng", "Deva"]
    assert not [*faults(store)]


def test_a_name_is_found_however_its_accents_are_composed(tmp_path):
    build(tmp_path, {normalize("NFD", "Gītā"): [scan(body("Deva", 2))]})
    scriptid.correct(tmp_path, "Gītā", 1, "Beng")
    assert scriptid.query(tmp_path, document="Gītā")["script"].to_pylist() == ["Beng"]
    with pytest.raises(UsageError):
        scriptid.correct(tmp_path, "Gita", 1, "Beng")
