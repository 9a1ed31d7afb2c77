"""The Dask client: of a local cluster that lives as long as the run, or of the user's."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory

import dask
import psutil
from dask.system import CPU_COUNT
from distributed import Client, LocalCluster
from distributed.system import MEMORY_LIMIT

from scriptid.errors import ScriptidError

# It reports each connection to a worker that was stopped, with a traceback.
logging.getLogger("distributed.batched").setLevel(logging.WARNING)

GIB = 2**30
# A worker needs well under 1 GiB on book pages, but must have room for the rare wall map.
USUAL_MEMORY, MOST_MEMORY = 1 * GIB, 4 * GIB

CLIENT_SETTINGS = {
    # A folder of a million files travels to a worker in one task, as is meant.
    "distributed.admin.large-graph-warning-threshold": "1 TB",
    # Dask would keep each connection's last thousand messages, with all the pages in them.
    "distributed.admin.low-level-log-length": 0,
}
LOCAL_SETTINGS = {
    # The run hears of every death at once, and finds out for itself which page is to blame.
    "distributed.scheduler.allowed-failures": 0,
    # Dask would drop for good a worker that is restarting again 15 seconds after a death.
    "distributed.deploy.lost-worker-timeout": "365 days",
    # Workers hold no results worth spilling, and one that paused would never resume.
    "distributed.worker.memory.target": False,
    "distributed.worker.memory.spill": False,
    "distributed.worker.memory.pause": False,
    "distributed.worker.profile.enabled": False,
}


@contextmanager
def open_client(workers: int | None, scheduler: str | None) -> Iterator[Client]:
    connection = _remote(scheduler) if scheduler else _local(workers)
    with dask.config.set(CLIENT_SETTINGS), connection as client:
        yield client


@contextmanager
def _remote(scheduler: str) -> Iterator[Client]:
    try:
        client = Client(scheduler, set_as_default=False)  # Dask reads its own TLS settings
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise ScriptidError(
            f"Cannot reach a Dask scheduler at {scheduler} ({error}). "
            "Start one with `dask scheduler`, or leave --scheduler out."
        ) from error
    try:
        yield client
    finally:
        client.close()


@contextmanager
def _local(workers: int | None) -> Iterator[Client]:
    count = workers or max(1, min(CPU_COUNT, MEMORY_LIMIT // USUAL_MEMORY))
    with (
        TemporaryDirectory(prefix="scriptid-", ignore_cleanup_errors=True) as scratch,
        dask.config.set({**LOCAL_SETTINGS, "temporary-directory": scratch}),
        LocalCluster(
            n_workers=count,
            threads_per_worker=1,
            memory_limit=min(MEMORY_LIMIT, max(MEMORY_LIMIT // count, MOST_MEMORY)),
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        try:
            yield client
        finally:
            _kill_workers(cluster)


def _kill_workers(cluster: LocalCluster) -> None:
    """Dask would wait for a busy worker. Commits are atomic, so there is no need."""
    for nanny in cluster.workers.values():
        nanny.close_gracefully()  # so that it starts no other
        with suppress(psutil.NoSuchProcess):
            if nanny.pid:
                psutil.Process(nanny.pid).kill()
