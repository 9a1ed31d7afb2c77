"""What the workers of `benchmarks.cluster` run: a model that only takes a real page's time."""

import os
import time
from importlib import import_module
from pathlib import Path

from tests.standin import StandIn

SECONDS_A_PAGE = 0.06


class Sleeper(StandIn):
    def analyse(self, scan, **options):
        time.sleep(SECONDS_A_PAGE)
        return super().analyse(scan, **options)


def warm_up(meeting: Path, threads: int) -> None:
    """Import what analysis needs, and wait until all other threads' processes have done so too.

    Each leaves a file in the folder `meeting`. This start-up is not measured, since on a real
    cluster each process has a core of its own for it.
    """
    import_module("scriptid.pipeline.stages.analysis")
    import_module("scriptid.models").prepare_process()
    (meeting / str(os.getpid())).touch()
    while len(list(meeting.iterdir())) < threads:
        time.sleep(0.5)
