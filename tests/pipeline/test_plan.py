"""A plan is a value, and making one writes nothing."""

from scriptid.pipeline.context import RunContext
from scriptid.pipeline.options import IndexOptions
from scriptid.pipeline.planned import planned
from tests.standin import page, write_pages


def test_the_plan_says_what_becomes_of_each_page(run, cluster, archive, index):
    write_pages(archive / "a", 3)
    write_pages(archive / "b", 2)
    run(archive, index)
    (archive / "a/2.png").unlink()
    (archive / "a/4.png").write_bytes(page("Thai"))
    before = {file: file.read_bytes() for file in index.rglob("*.*") if file.is_file()}

    options = IndexOptions(archive, index, scheduler=cluster.scheduler.address)
    with planned(RunContext.prepare(options)) as (_, listing, plan):
        assert [row["origin"] for row in listing.unchanged.rows()] == ["b"]
        assert (plan.documents, plan.pages, plan.refusal) == (2, 5, None)
        assert [(row["source"], row["page"]) for row in plan.to_analyse.rows()] == [("a/4.png", 3)]
        assert [(row["source"], row["page"]) for row in plan.to_show.rows()] == [("a/3.png", 2)]
        assert len(plan.to_remove) == 1
    assert {file: file.read_bytes() for file in before} == before
