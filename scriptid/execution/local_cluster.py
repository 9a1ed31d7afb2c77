"""A Dask scheduler and worker for one run, on loopback.

Whoever reaches a scheduler can run code on it, and every account on a machine can reach loopback.
So they take only TLS connections, with a key that is made for the run and given to it by a pipe.

They have a process of their own, since Dask changes the environment, the import path and the
logging of the one that it runs in.
"""

import asyncio
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from scriptid.execution import companion
from scriptid.execution.keys import KEYS

GIB = 2**30
USUAL_MEMORY = 1 * GIB  # planned for each process. Book pages need well under this
LARGE_PAGE_MEMORY = 4 * GIB  # one process may always use this much, for the rare wall map
# Seconds of silence after which the scheduler drops its worker: a year, since a laptop may sleep.
WORKER_TTL = 365 * 86_400

SETTINGS = {
    # Dask would keep each connection's last thousand messages, with all the pages in them.
    "distributed.admin.low-level-log-length": 0,
    # The worker holds no results worth spilling, and if it paused it would never resume.
    "distributed.worker.memory.target": False,
    "distributed.worker.memory.spill": False,
    "distributed.worker.memory.pause": False,
    "distributed.worker.profile.enabled": False,
    # Dask's own gauges, which nobody sees here, would keep a few percent of a core busy.
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "10s",
    # Their web pages take no key.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}


@contextmanager
def local_cluster(workers: int | None) -> Iterator[str]:
    """Start a cluster for the length of the block, and give its address.

    It makes `workers` calls at once. The default is one for each core, as far as memory allows.
    """
    with companion.start(
        "scriptid.execution.local_cluster",
        str(workers or 0),
        environment=os.environ,
        failure_message="The local Dask cluster did not start.",
    ) as cluster:
        from distributed import Security  # slow to import, so this waits beside the cluster

        address, certificate, key = json.loads(cluster.first_line())
        KEYS[address] = Security(
            require_encryption=True,
            tls_ca_file=certificate,
            tls_client_cert=certificate,
            tls_client_key=key,
        )
        try:
            yield address
        finally:
            del KEYS[address]


async def _serve(workers: int, scratch: str) -> None:
    """Run a scheduler and one worker, and print the address and the keys as a line of JSON.

    This is the main program of the cluster's process. The worker has `workers` threads, or the
    default number for 0.
    """
    import dask
    from dask.system import CPU_COUNT
    from distributed import Scheduler, Security, Worker
    from distributed.system import MEMORY_LIMIT

    dask.config.set({**SETTINGS, "temporary-directory": scratch})
    count = workers or max(1, min(CPU_COUNT, MEMORY_LIMIT // USUAL_MEMORY))
    memory = min(MEMORY_LIMIT, max(MEMORY_LIMIT // count, LARGE_PAGE_MEMORY))
    security = Security.temporary()
    loopback: dict[str, Any] = {
        "host": "127.0.0.1",
        "protocol": "tls",
        "security": security,
        "dashboard": False,
        "dashboard_address": "127.0.0.1:0",
    }
    async with (
        Scheduler(port=0, worker_ttl=WORKER_TTL, **loopback) as scheduler,
        Worker(scheduler.address, nthreads=count, memory_limit=memory, **loopback) as worker,
    ):
        scheduler.http_server.stop()  # Dask has no setting that keeps these from listening
        worker.http_server.stop()
        keys = security.tls_ca_file, security.tls_client_key
        print(json.dumps([scheduler.address, *keys]), flush=True)
        await scheduler.finished()


if __name__ == "__main__":
    companion.serve(lambda scratch: asyncio.run(_serve(int(sys.argv[1]), scratch)))
