"""Runs any function over pages on Dask. It knows no model and no index.

    with open_pool(workers, scheduler) as pool:
        for done in Executor(pool, archive, items, work):
            ...

The driver cuts the items into batches (`executor`) and submits them (`dask_pool`). Each thread of a
Dask worker hands its batch to a process of its own and watches it (`supervisor`, `heartbeat`). That
process runs the function (`child`, `batch`), so a crash or a hang costs neither worker nor driver.
Several threads may each have an executor on one cluster (`slots`).
"""

import lazy_loader

# The servers that a run starts import this package, and must not wait for the image libraries.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
