"""Runs any function over pages on Dask. It knows no model and no index.

    with open_pool(workers, scheduler) as pool:
        Executor(pool, archive, items, work, on_result, on_failure).run()

The driver cuts the items into batches (`executor`) and submits them (`dask_pool`). Each thread of a
Dask worker hands its batch to a process of its own and watches it (`supervisor`, `heartbeat`). That
process runs the function (`child`, `batch`), so a crash or a hang costs neither worker nor driver.
"""

from scriptid.execution.batch import ItemFailure
from scriptid.execution.executor import Executor, Pace
from scriptid.execution.heartbeat import allow
from scriptid.execution.pool import Death, InProcessPool, Pool, open_pool

__all__ = [
    "Death",
    "Executor",
    "InProcessPool",
    "ItemFailure",
    "Pace",
    "Pool",
    "allow",
    "open_pool",
]
