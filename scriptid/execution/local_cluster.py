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
# Book pages need well under 1 GiB a process, but there must be room for the rare wall map.
USUAL_MEMORY, MOST_MEMORY = 1 * GIB, 4 * GIB

SETTINGS = {
    # Dask would keep each connection's last thousand messages, with all the pages in them.
    "distributed.admin.low-level-log-length": 0,
    # The worker holds no results worth spilling, and if it paused it would never resume.
    "distributed.worker.memory.target": False,
    "distributed.worker.memory.spill": False,
    "distributed.worker.memory.pause": False,
    "distributed.worker.profile.enabled": False,
    # Their web pages take no key.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}


@contextmanager
def local_cluster(workers: int | None) -> Iterator[str]:
    """Give the address of a cluster that runs so many calls at once: by default, one a core."""
    with companion.start(
        "scriptid.execution.local_cluster",
        str(workers or 0),
        environment=os.environ,
        complaint="The local Dask cluster did not start.",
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
    import dask
    from dask.system import CPU_COUNT
    from distributed import Scheduler, Security, Worker
    from distributed.system import MEMORY_LIMIT

    dask.config.set({**SETTINGS, "temporary-directory": scratch})
    count = workers or max(1, min(CPU_COUNT, MEMORY_LIMIT // USUAL_MEMORY))
    memory = min(MEMORY_LIMIT, max(MEMORY_LIMIT // count, MOST_MEMORY))
    security = Security.temporary()
    loopback: dict[str, Any] = {
        "host": "127.0.0.1",
        "protocol": "tls",
        "security": security,
        "dashboard": False,
        "dashboard_address": "127.0.0.1:0",
    }
    async with (
        Scheduler(port=0, worker_ttl=365 * 86_400, **loopback) as scheduler,  # a laptop may sleep
        Worker(scheduler.address, nthreads=count, memory_limit=memory, **loopback) as worker,
    ):
        scheduler.http_server.stop()  # Dask has no setting that keeps these from listening
        worker.http_server.stop()
        keys = security.tls_ca_file, security.tls_client_key
        print(json.dumps([scheduler.address, *keys]), flush=True)
        await scheduler.finished()


if __name__ == "__main__":
    companion.serve(lambda scratch: asyncio.run(_serve(int(sys.argv[1]), scratch)))
