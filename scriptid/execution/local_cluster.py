"""A Dask scheduler and worker for one run, on loopback.

They have a process of their own, since Dask changes the environment, the import path and the
logging of the one that it runs in.
"""

import asyncio
import os
import sys
from contextlib import AbstractContextManager
from typing import Any

from scriptid.execution import companion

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
}


def local_cluster(workers: int | None) -> AbstractContextManager[companion.Companion]:
    """Start a cluster that runs so many calls at once. By default that is one for each core."""
    return companion.start(
        "scriptid.execution.local_cluster",
        str(workers or 0),
        environment=os.environ,
        complaint="The local Dask cluster did not start.",
    )


async def _serve(workers: int, scratch: str) -> None:
    import dask
    from dask.system import CPU_COUNT
    from distributed import Scheduler, Security, Worker
    from distributed.system import MEMORY_LIMIT

    dask.config.set({**SETTINGS, "temporary-directory": scratch})
    count = workers or max(1, min(CPU_COUNT, MEMORY_LIMIT // USUAL_MEMORY))
    memory = min(MEMORY_LIMIT, max(MEMORY_LIMIT // count, MOST_MEMORY))
    loopback: dict[str, Any] = {
        "host": "127.0.0.1",
        "protocol": "tls" if Security().require_encryption else "tcp",
        "dashboard": False,
        "dashboard_address": "127.0.0.1:0",
    }
    async with (
        Scheduler(port=0, worker_ttl=365 * 86_400, **loopback) as scheduler,  # a laptop may sleep
        Worker(scheduler.address, nthreads=count, memory_limit=memory, **loopback),
    ):
        print(scheduler.address, flush=True)
        await scheduler.finished()


if __name__ == "__main__":
    companion.serve(lambda scratch: asyncio.run(_serve(int(sys.argv[1]), scratch)))
