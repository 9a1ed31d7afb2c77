"""A plan is a value, making one writes nothing, and each shard's part can be done twice."""

import pytest

from scriptid.jobs import open_run
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.options import IndexOptions
from scriptid.pipeline.planning.listing import list_archive
from scriptid.pipeline.planning.plan import DEPARTURES, WORK, plan_pages
from scriptid.pipeline.planning.sharding import read_shard
from scriptid.pipeline.stages import shard
from tests.runs import by_source, counts
from tests.standin import StandIn, page, write_pages


def test_the_plan_says_what_becomes_of_each_page(run, cluster, archive, index):
    write_pages(archive / "a", 5)
    write_pages(archive / "untouched", 2)
    run(archive, index)
    (archive / "a/2.png").unlink()
    (archive / "a/4.png").write_bytes(page("Grek"))
    (archive / "a/5.png").rename(archive / "a/6.png")
    (archive / "a/7.png").write_bytes(page("Thai"))
    (archive / "a/8.png").symlink_to("unmounted")
    before = {file: file.read_bytes() for file in index.rglob("*.*") if file.is_file()}

    options = IndexOptions(archive, index, scheduler=cluster.scheduler.address)
    with open_run("test", options) as planning:
        listing = list_archive(planning, RunContext.prepare(options))
        plan = plan_pages(planning, listing)
        [only] = plan.shards
        work = read_shard(only.folder, WORK).to_pylist()
        departures = read_shard(only.folder, DEPARTURES)["presence"].to_pylist()
    assert (listing.documents, listing.pages, plan.refusal) == (2, 8, None)
    assert [(row["source"], row["page"], row["change"], row["needs_analysis"]) for row in work] == [
        ("a/3.png", 2, "unchanged", False),
        ("a/4.png", 3, "rescanned", True),
        ("a/6.png", 4, "moved", False),
        ("a/7.png", 5, "new", True),
        ("a/8.png", 6, "away", False),
    ]
    assert (sorted(departures), plan.pages_removed) == (["former", "removed"], 1)
    assert {file: file.read_bytes() for file in before} == before


@pytest.mark.parametrize("commits_made", [1, 2])
def test_a_shard_that_is_tried_again_goes_on_where_it_was(
    run_quickly, archive, index, monkeypatch, commits_made
):
    write_pages(archive, 2, "Deva")
    run_quickly(archive, index)
    (archive / "2.png").rename(archive / "9.png")
    (archive / "2.png").write_bytes(page("Grek"))
    commit = shard.commit_on_worker
    commits = []
    analyse = StandIn.analyse
    analyses = []

    def fail_once(*arguments):
        commits.append(commit(*arguments))
        if len(commits) == commits_made:
            raise ConnectionError
        return commits[-1]

    monkeypatch.setattr("scriptid.jobs.shards.RETRY_PAUSE", 0)
    monkeypatch.setattr(shard, "commit_on_worker", fail_once)
    monkeypatch.setattr(StandIn, "analyse", lambda *a, **k: analyses.append(1) or analyse(*a, **k))
    assert (counts(run_quickly(archive, index)), len(analyses)) == ((1, 2, 0), 1)
    assert by_source(index) == {"1.png": "Deva", "2.png": "Grek", "9.png": "Deva"}
