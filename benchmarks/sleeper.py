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
    """Start every thread's process. On a real cluster each has a core of its own to start on."""
    import_module("scriptid.pipeline.stages.analysis")
    import_module("scriptid.models").prepare_process()
    (meeting / str(os.getpid())).touch()
    while len(list(meeting.iterdir())) < threads:
        time.sleep(0.5)
