"""Trying a model on some pages, switching to it, comparing, and going back."""

import pytest

import scriptid
from scriptid.errors import ScriptidError, UsageError
from scriptid.index import scans
from scriptid.storage.store import open_store
from tests.runs import by_source, contents, counts
from tests.standin import StandIn, page, write_pages

BETTER = StandIn("default+Beng")


@pytest.fixture
def old(run, archive, index):
    """The model of an index with three sure pages and two unsure ones."""
    write_pages(archive / "sure", 3, "Taml")
    write_pages(archive / "unsure", 2, "Deva", "unsure")
    return run(archive, index).model


def pages_of(index, model):
    return {source for source, found in by_source(index, "model").items() if found == model}


def test_a_new_classifier_reuses_the_lines_of_unchanged_pages(run, archive, index, old):
    (archive / "sure/1.png").write_bytes(page("Grek"))
    for model, finders in [
        (BETTER, [b"default"] * 4 + [b"default+Beng"]),
        (StandIn("x"), [b"x"] * 5),
    ]:
        run(archive, index, model=model)
        shown = scans.places(open_store(index), 0)["segmentation"].to_pylist()
        assert sorted(shown) == [b"found by " + name for name in finders]


@pytest.mark.parametrize(
    ("only", "chosen"),
    [
        ({"only_below": 0.9}, {"unsure/1.png", "unsure/2.png"}),
        ({"only_script": "devanagari,greek"}, {"unsure/1.png", "unsure/2.png"}),
        ({"only_document": "SU*"}, {"sure/1.png", "sure/2.png", "sure/3.png"}),
        ({"only_document": "sure", "only_below": 0.9}, set()),
    ],
)
def test_a_rerun_of_some_pages_takes_just_those(run, archive, index, old, only, chosen):
    summary = run(archive, index, model=BETTER, **only)
    assert counts(summary) == (len(chosen), 5 - len(chosen), 0)
    assert pages_of(index, summary.model) == chosen


def test_a_plain_run_neither_undoes_nor_extends_a_trial(run, archive, index, old):
    new = run(archive, index, model=BETTER, only_sample=2).model
    tried = pages_of(index, new)
    assert len(tried) == 2
    assert counts(run(archive, index, model=BETTER, only_sample=2)) == (0, 5, 0)
    for book in ("sure", "unsure"):
        (archive / book / "0.png").write_bytes(page("Deva", "unsure"))

    assert counts(run(archive, index)) == (2, 5, 0)
    assert pages_of(index, new) == tried
    assert by_source(index, "page")["sure/3.png"] == 4
    (archive / (changed := tried.pop())).write_bytes(page("Cyrl"))
    assert counts(run(archive, index)) == (1, 6, 0)
    assert pages_of(index, new) == tried and changed in pages_of(index, old)
    assert counts(run(archive, index, model=old)) == (0, 7, 0)
    assert not pages_of(index, new)


def test_a_trial_removes_nothing_and_needs_an_index(run, archive, index, old, tmp_path):
    (archive / "unsure/1.png").unlink()
    assert counts(run(archive, index, model=BETTER, only_below=0.9))[::2] == (1, 0)
    assert len(contents(index)[0]) == 5
    with pytest.raises(ScriptidError, match="no index"):
        run(archive, tmp_path / "other", only_sample=1)
    with pytest.raises(UsageError, match="--prune"):
        run(archive, index, only_sample=1, prune=True)


def test_diff_counts_what_changed(run, archive, index, old):
    new = run(archive, index, model=BETTER).model
    found = scriptid.diff(index, "default", new[:6])
    assert (found.old, found.new, found.pages, found.pages_changed) == (old, new, 5, 2)
    assert (found.lines, found.lines_changed, found.lines_lost, found.lines_gained) == (5, 2, 0, 0)
    assert found.moves.to_pylist() == [{"old_script": "Deva", "new_script": "Beng", "pages": 2}]
    assert found.changed["source"].to_pylist() == ["unsure/1.png", "unsure/2.png"]
    with pytest.raises(ScriptidError, match=f"has not run here.*{old}"):
        scriptid.diff(index, old, StandIn("another"))


def test_only_a_model_out_of_use_can_be_dropped(run, archive, index, old):
    new = run(archive, index, model=BETTER, only_below=0.9).model
    listed = [(m.fingerprint, m.is_own, m.share, m.results) for m in scriptid.list_models(index)]
    assert listed == [(old, True, 0.6, 5), (new, False, 0.4, 2)]
    for model in (old, new):
        with pytest.raises(ScriptidError, match="in use"):
            scriptid.drop_model(index, model)

    assert counts(run(archive, index, model=new)) == (3, 2, 0)
    before = contents(index)
    assert scriptid.drop_model(index, old) == 5
    assert [model.fingerprint for model in scriptid.list_models(index)] == [new]
    assert contents(index) == before
    assert counts(run(archive, index, model="default")) == (5, 0, 0)
