"""How full a run keeps a large cluster, and what its driver costs: python -m benchmarks.cluster

A stand-in sleeps for a page's real time, so that a small machine can hold 64 worker threads. The
rest is real: the flow, Prefect's server, Dask, the workers' processes and the commits.
"""

import argparse
import time
import zipfile
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from distributed import Client

import scriptid
from benchmarks.measuring import BOOK_PAGES
from benchmarks.sleeper import SECONDS_A_PAGE, Sleeper, warm_up
from scriptid.execution import open_pool
from scriptid.execution.dask_pool import connect
from scriptid.execution.local_cluster import local_cluster
from scriptid.flows.api import prefect_api
from scriptid.index import shards
from scriptid.jobs import Run
from tests.standin import page


@dataclass(frozen=True)
class Measured:
    """How busy the worker threads were in one run, and what its driver cost."""

    busy: float  # the threads' share of time in tasks, from the first page to the last
    busy_in_step: float  # the same from the step's start to its end, with the last commit
    driver_seconds: float  # of CPU, while the shards run
    driver_seconds_in_all: float  # with listing and planning


def make_archive(folder: Path, pages: int, kind: str) -> Path:
    """Write ZIPs of the stand-in's pages of one kind."""
    folder.mkdir()
    for book in range(pages // BOOK_PAGES):
        with zipfile.ZipFile(folder / f"{book:05}.zip", "w") as container:
            for leaf in range(BOOK_PAGES):
                container.writestr(f"{leaf:04}.png", page("Latn", kind))
    return folder


def measure(client: Client, shard_count: int, shard_pages: int, kind: str) -> Measured:
    """Index so many shards of the stand-in's pages of one kind."""
    cpu_by_step = {}
    timed = Run.timed

    @contextmanager
    def timed_with_cpu(run, step):
        before = time.process_time()
        with timed(run, step):
            yield
        cpu_by_step[step] = time.process_time() - before

    client.get_task_stream()  # the scheduler keeps it only once it has been asked
    with (
        TemporaryDirectory() as scratch,
        patch.object(Run, "timed", timed_with_cpu),
        patch.object(shards, "SHARD_PAGES", shard_pages),
    ):
        archive = make_archive(Path(scratch, "scans"), shard_count * shard_pages, kind)
        started = time.time()
        before = time.process_time()
        summary = scriptid.index_archive(
            archive, Path(scratch, "index"), model=Sleeper(), scheduler=client.scheduler.address
        )
        cpu = time.process_time() - before

    threads = sum(client.nthreads().values())
    spans = [
        span
        for task in client.get_task_stream(start=started)
        for span in task["startstops"]
        if task["key"].startswith("analyse_pages") and span["action"] == "compute"
    ]
    first_to_last = max(span["stop"] for span in spans) - min(span["start"] for span in spans)
    working = summary.worker_seconds["analyse"]
    return Measured(
        busy=working / (threads * first_to_last),
        busy_in_step=working / (threads * summary.seconds["process"]),
        driver_seconds=cpu_by_step["process"],
        driver_seconds_in_all=cpu,
    )


def print_busy_share(client: Client, shard_count: int, shard_pages: int) -> None:
    """The pages have one line each, since building more would take the threads' shared cores."""
    run = measure(client, shard_count, shard_pages, "plain")
    print(
        f"{shard_count} x {shard_pages:,} pages: {run.busy:.1%} busy, "
        f"and {run.busy_in_step:.1%} with the last commit",
        flush=True,
    )


def print_driver_cost(client: Client, few_shards: int, many_shards: int) -> None:
    """Print the driver's CPU for each page that a long run has more than a short one.

    Subtracting a short run takes out the start and the end, which have many small batches. It must
    still be long enough for its batches to reach their full size.
    """
    short = measure(client, few_shards, shards.SHARD_PAGES, "full")
    long = measure(client, many_shards, shards.SHARD_PAGES, "full")
    extra_pages = (many_shards - few_shards) * shards.SHARD_PAGES
    page_ms = 1000 * (long.driver_seconds - short.driver_seconds) / extra_pages
    in_all_ms = 1000 * (long.driver_seconds_in_all - short.driver_seconds_in_all) / extra_pages
    print(
        f"{many_shards} x {shards.SHARD_PAGES:,} full pages: {long.busy:.1%} busy. The driver "
        f"takes {long.driver_seconds:.1f} s in all. Each page after {few_shards} shards takes "
        f"{page_ms:.3f} ms, or {in_all_ms:.3f} with planning",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=64)
    threads = parser.parse_args().threads
    with (
        TemporaryDirectory() as meeting,
        local_cluster(threads) as address,
        connect(address) as client,
        prefect_api(),
    ):
        with open_pool(scheduler=address) as pool:
            list(pool.call_each([partial(warm_up, Path(meeting), threads)] * threads))
        measure(client, 1, shards.SHARD_PAGES, "plain")  # each process loads its decoders
        print(f"{threads} threads, {1000 * SECONDS_A_PAGE:.0f} ms a page", flush=True)
        print_busy_share(client, shard_count=1, shard_pages=shards.SHARD_PAGES)
        print_busy_share(client, shard_count=100, shard_pages=BOOK_PAGES)
        print_driver_cost(client, few_shards=8, many_shards=24)


if __name__ == "__main__":
    main()
