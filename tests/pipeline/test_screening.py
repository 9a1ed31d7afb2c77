"""A new model is tried on the samples, and reopens only the pages that may change."""

import shutil

import pytest

import scriptid
from scriptid.index import samples
from scriptid.pipeline.stages import screening
from scriptid.storage.store import open_store
from scriptid.vision.samples import SampleLabel
from tests.histories import Killed
from tests.runs import by_source, contents, counts
from tests.standin import StandIn, page, write_pages

BETTER = StandIn("default+Beng")


@pytest.fixture
def run(run_quickly):
    return run_quickly


@pytest.fixture
def old(run, archive, index):
    """The model of an index with ten sure pages, a blank one, and two that BETTER changes."""
    write_pages(archive / "sure", 10, "Taml")
    write_pages(archive / "unsure", 2, "Deva", "unsure")
    (archive / "blank.png").write_bytes(page("Zxxx"))
    return run(archive, index, samples=True).model


def test_only_pages_that_change_are_reopened_and_plain_runs_leave_the_rest(
    run, archive, index, old
):
    before = contents(index)[0]
    summary = run(archive, index, model=BETTER, screen=True)
    assert counts(summary) == (2, 11, 0)
    assert (summary.pages_screened, summary.pages_checked, summary.estimated_missed) == (11, 1, 0)
    changed = [row for key, row in contents(index)[0].items() if row != before[key]]
    assert [(row["script"], row["model"]) for row in changed] == [("Beng", summary.model)] * 2

    (archive / "sure").rename(archive / "renamed")
    write_pages(archive / "new", 1)
    assert counts(run(archive, index)) == (1, 13, 0)
    assert scriptid.stats(index).models == {old: 11, summary.model: 3}
    assert counts(run(archive, index, model=StandIn("default+Cyrl"), screen=True)) == (2, 12, 0)
    assert counts(run(archive, index, model=BETTER)) == (11, 3, 0)


@pytest.fixture
def screened(monkeypatch):
    """The scans whose samples are tried."""
    scans = []
    stands = screening._passes

    def note(spec, old_model, stored):
        scans.append(stored["scan"])
        return stands(spec, old_model, stored)

    monkeypatch.setattr(screening, "_passes", note)
    return scans


def test_the_same_screening_again_does_nothing(run, archive, index, old, screened):
    run(archive, index, model=BETTER, screen=True)
    files = {file: file.read_bytes() for file in index.glob("*/*.parquet")}
    assert counts(run(archive, index, model=BETTER, screen=True)) == (0, 13, 0)
    assert len(screened) == 13
    assert {file: file.read_bytes() for file in files} == files


def test_a_screening_ends_a_trial_made_since_the_last(run, archive, index, old):
    run(archive, index, model=BETTER, screen=True)
    run(archive, index, model=StandIn("default+Cyrl"), only_below=0.9)
    assert "Cyrl" not in run(archive, index, model=BETTER, screen=True).scripts


@pytest.mark.parametrize("resuming", [{}, {"model": BETTER, "screen": True}])
def test_a_killed_screening_goes_on_where_it_was(
    run, archive, index, small_shards, screened, monkeypatch, resuming
):
    write_pages(archive, 30, "Taml")
    run(archive, index, samples=True)
    screen_pages = screening._screen_pages

    def die_in_the_last_shard(spec, shard, *others):
        if shard == 2:
            raise Killed
        return screen_pages(spec, shard, *others)

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(screening, "_screen_pages", die_in_the_last_shard)
        run(archive, index, model=BETTER, screen=True)
    summary = run(archive, index, **resuming)
    assert (counts(summary), summary.pages_screened) == ((0, 30, 0), 10)
    assert len(screened) == len(set(screened)) == 30


def test_samples_are_kept_only_when_asked_for(run, archive, index):
    write_pages(archive, 2)
    run(archive, index)
    assert not list(index.glob("samples/*"))
    assert counts(run(archive, index, model=BETTER, screen=True)) == (2, 0, 0)
    write_pages(archive / "new", 1)
    run(archive, index)
    assert len(samples.read(open_store(index), 0)) == 3


def test_the_summary_estimates_the_changes_that_samples_hide(run, archive, index, monkeypatch):
    monkeypatch.setattr("scriptid.pipeline.planning.plan.CHECKED_SHARE", 0.25)
    monkeypatch.setattr(StandIn, "screen", lambda *_: SampleLabel("Deva", 0.5))
    write_pages(archive, 12, "Deva", "unsure")
    run(archive, index, samples=True)
    summary = run(archive, index, model=BETTER, screen=True)
    assert (summary.pages_checked, summary.pages_processed, summary.estimated_missed) == (3, 3, 9)
    assert summary.scripts == {"Deva": 9, "Beng": 3}


@pytest.mark.parametrize("loss", [shutil.rmtree, lambda f: (f / "00000.parquet").write_text("?")])
def test_a_page_without_a_sample_is_reopened_and_gets_one(run, archive, index, old, loss):
    loss(index / "samples")
    assert counts(run(archive, index, model=BETTER, screen=True)) == (13, 0, 0)
    assert counts(run(archive, index, model=StandIn("default+Cyrl"), screen=True)) == (2, 11, 0)


def test_what_a_sample_cannot_show_is_reopened(run, archive, index, old):
    (archive / "sure/1.png").write_bytes(page("Grek"))
    other = StandIn("another detector")
    assert counts(run(archive, index, model=other, screen=True)) == (4, 9, 0)
    models = by_source(index, "model")
    assert models["blank.png"] == models["unsure/1.png"] == other.fingerprint
    assert counts(run(archive, index, model=BETTER, screen=True, words=True)) == (13, 0, 0)


def test_a_near_tie_between_variants_is_reopened_for_another_detector_only(run, archive, index):
    write_pages(archive, 2, "Hans", "tied")
    run(archive, index, samples=True)
    assert counts(run(archive, index, model=BETTER, screen=True)) == (0, 2, 0)
    assert counts(run(archive, index, model=StandIn("another detector"), screen=True)) == (2, 0, 0)


def test_no_scrap_stays_of_a_pruned_page_or_under_no_samples(run, archive, index, old):
    shutil.rmtree(archive / "unsure")
    run(archive, index, prune=True)
    assert len(samples.read(open_store(index), 0)) == 11

    run(archive, index, samples=False)
    write_pages(archive / "new", 1)
    run(archive, index, model=BETTER, screen=True)
    assert not list(index.glob("samples/*"))
