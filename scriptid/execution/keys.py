"""The TLS keys of the clusters that this process knows, by their schedulers' addresses.

Options name a cluster by its address alone, since Prefect and the run's record keep them.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from distributed import Security
    from distributed.deploy import Cluster

KEYS: "dict[str, Security]" = {}


def address_of(scheduler: "str | Cluster") -> str:
    """Return a cluster's address, and remember its keys."""
    if isinstance(scheduler, str):
        return scheduler
    KEYS[scheduler.scheduler_address] = scheduler.security  # type: ignore[attr-defined]
    return scheduler.scheduler_address
