"""Pages, workers and storage fail, and no other page is the worse for it."""

import os
import resource
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest

import scriptid
from scriptid.errors import FatalError, ScriptidError
from tests.runs import by_source, count_pages, counts
from tests.servers import wait_for
from tests.standin import page, write_pages

pytestmark = pytest.mark.usefixtures("no_pauses")


@contextmanager
def midway(run, archive, index, **options):
    """Give the future of a run that has committed some pages, but not all."""
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(run, archive, index, **options)
        wait_for(lambda: count_pages(index) or future.done())
        yield future


@pytest.fixture
def slow_archive(archive, monkeypatch):
    monkeypatch.setattr("scriptid.execution.executor.BATCH_SECONDS", 0.2)
    monkeypatch.setattr("scriptid.pipeline.stages.commits.LONGEST_WAIT", 0.1)
    write_pages(archive, 150, kind="slow")
    return archive


@pytest.mark.parametrize(
    ("kind", "timeout", "cause"),
    [("crash", 60, "crashed"), ("hang", 3, "timed out")],
)
def test_a_bad_page_is_failed_alone_and_once(
    run, archive, index, monkeypatch, kind, timeout, cause
):
    monkeypatch.setattr("scriptid.execution.executor.TRIES", 2)
    write_pages(archive, 12)
    (archive / "3.png").write_bytes(page(kind=kind))

    assert run(archive, index, timeout=timeout).pages_failed == 1
    errors = by_source(index, "error")
    assert cause in errors.pop("3.png")
    assert list(errors.values()) == [None] * 11
    assert counts(run(archive, index)) == (0, 12, 0)


def test_a_second_run_is_refused_and_the_first_goes_on(run, slow_archive, index):
    with midway(run, slow_archive, index) as first:
        with pytest.raises(ScriptidError, match="Another run is writing"):
            run(slow_archive, index)
        assert counts(first.result()) == (150, 0, 0)


def test_a_file_that_is_away_is_tried_again_by_the_next_run(run, slow_archive, index, tmp_path):
    with midway(run, slow_archive, index) as first:
        (slow_archive / "150.png").rename(tmp_path / "away")
        assert first.result().pages_failed == 1
    (tmp_path / "away").rename(slow_archive / "150.png")

    assert counts(run(slow_archive, index)) == (1, 149, 0)
    assert set(by_source(index, "status").values()) == {"ok"}


def test_a_mount_lost_in_mid_run_stops_it_and_fails_no_page(
    run, slow_archive, index, tmp_path, monkeypatch
):
    monkeypatch.setattr("scriptid.storage.retries.PATIENCE", 0.5)
    with midway(run, slow_archive, index) as first:
        slow_archive.rename(tmp_path / "away")
        slow_archive.mkdir()
        with pytest.raises(ScriptidError, match="still mounted"):
            first.result()
    assert set(by_source(index, "status").values()) == {"ok"}


def test_a_long_streak_of_failures_stops_the_run(run, slow_archive, index, monkeypatch):
    monkeypatch.setattr("scriptid.execution.executor.LONGEST_STREAK", 5)
    with midway(run, slow_archive, index) as first:
        for number in range(100, 151):
            (slow_archive / f"{number}.png").unlink()
        with pytest.raises(ScriptidError, match="5 pages failed in a row"):
            first.result()


@pytest.fixture(params=["in mid-shard", "at the shard's end"])
def either_commit(request, monkeypatch):
    """Settle when results are first committed, which otherwise depends on the clock."""
    is_due = request.param == "in mid-shard"
    monkeypatch.setattr("scriptid.pipeline.stages.commits.is_due", lambda *_: is_due)


@pytest.mark.usefixtures("either_commit")
def test_a_cluster_lost_during_a_commit_costs_no_analysis(run_quickly, archive, index, monkeypatch):
    def lose_cluster(*_):
        raise FatalError("The Dask scheduler no longer answers.")

    write_pages(archive, 1)
    monkeypatch.setattr("scriptid.pipeline.stages.shard.commit_on_worker", lose_cluster)
    with pytest.raises(ScriptidError, match="no longer answers"):
        run_quickly(archive, index)
    assert by_source(index, "status") == {"1.png": "ok"}


@pytest.mark.usefixtures("either_commit")
def test_a_full_disk_stops_the_run_and_tears_nothing(run, cluster, archive, index):
    write_pages(archive / "first", 2)
    run(archive, index)
    write_pages(archive / "second", 2)
    [worker] = map(psutil.Process, cluster.run(os.getpid).values())
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    # The kernel then cuts the workers' writes short, as on a disk that fills up.
    for process in [worker, *worker.children()]:
        process.rlimit(resource.RLIMIT_FSIZE, (5000, usual[1]))
    try:
        with pytest.raises(ScriptidError, match="File too large"):
            run(archive, index)
    finally:
        for process in [worker, *worker.children()]:
            process.rlimit(resource.RLIMIT_FSIZE, usual)

    assert set(by_source(index)) == {"first/1.png", "first/2.png"}
    assert not list(index.glob(".unfinished/*"))
    assert counts(run(archive, index)) == (2, 2, 0)


def test_s3_stopped_and_restarted_in_mid_run_costs_nothing(run, minio, bucket, slow_archive):
    minio.fs.put(str(slow_archive), f"{bucket}/scans", recursive=True)
    with midway(run, f"{bucket}/scans", f"{bucket}/index") as future:
        minio.stop()
        try:
            with pytest.raises(TimeoutError):
                future.result(timeout=8)  # longer than the S3 client's own retries
        finally:
            minio.start()
        summary = future.result()
    assert (counts(summary), summary.pages_failed) == ((150, 0, 0), 0)
    assert scriptid.stats(f"{bucket}/index").pages == 150
