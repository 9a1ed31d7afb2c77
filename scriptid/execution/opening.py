"""Opens a pool on the user's Dask cluster, or on a local one."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from scriptid.execution.keys import address_of
from scriptid.execution.pool import Pool

if TYPE_CHECKING:
    from distributed.deploy import Cluster


@contextmanager
def open_pool(
    workers: int | None = None,
    scheduler: "str | Cluster | None" = None,
    tracebacks: list[str] | None = None,
) -> Iterator[Pool]:
    """Give a pool on `scheduler`, or else on a local cluster of `workers` that ends with the pool.

    The tracebacks of unexpected errors on workers are added to `tracebacks`.
    """
    from scriptid.execution.local_cluster import local_cluster

    with ExitStack() as stack:
        address = address_of(scheduler or stack.enter_context(local_cluster(workers)))
        # Dask is slow to import, so that waits until a local cluster is on its way.
        from scriptid.execution.dask_pool import DaskPool, connect

        client = stack.enter_context(connect(address))
        yield DaskPool(client, tracebacks, may_grow=bool(scheduler))
