"""Runs any function over pages on Dask. It knows no model and no index.

    with open_pool(workers, scheduler) as pool:
        for done in Executor(pool, archive, items, work):
            ...

The driver, which is the process that the user started, cuts the items into batches (`executor`) and
submits them (`pool`, `dask_pool`). Each thread of a Dask worker hands its batch to a child process
and watches it (`supervisor`, `heartbeat`). The child runs the function (`child`, `batch`), so a
crash or a hang harms neither the worker nor the driver. Several threads of the driver may each have
an executor on the same cluster (`slots`).
"""

import lazy_loader

# The servers that a run starts import this package, and must not wait for the image libraries.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
