"""Indexes an archive while killing its processes at random. A benchmark uses it too."""

import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil

from tests.runs import Command, contents, count_pages
from tests.servers import wait_for

# Small shards and eager commits, so that kills often land in the middle of one.
EAGER = {
    "index.shards.SHARD_PAGES": 25,
    "pipeline.stages.commits.LONGEST_WAIT": 0.05,
    "execution.executor.BATCH_SECONDS": 0.1,
}


def index_under_fire(archive, index, rounds, seed, meanwhile=lambda: None):
    """Kill a worker and then the driver in each round, finish the run, and count the kills.

    `meanwhile` is called in another thread before each kill.
    """
    chance = random.Random(seed)
    kills = 0
    arguments = "index", archive, index, "--no-prefect", "--workers", 2
    for _ in range(rounds):
        before = count_pages(index)
        with Command(*arguments, constants=EAGER) as command, ThreadPoolExecutor(1) as aside:
            command.wait_for_pages(index, before)
            calls = []
            for victims in (command.workers, lambda: [command.process]):
                calls.append(aside.submit(meanwhile))
                time.sleep(chance.uniform(0, 0.4))
                if command.is_running() and (found := victims()):
                    with suppress(psutil.NoSuchProcess):
                        chance.choice(found).kill()
                        kills += 1
                assert len(contents(index)[0]) >= before
            assert command.wait() in {0, -signal.SIGKILL}, command.err
            wait_for(lambda: not command.processes())
            contents(index)  # which checks that no row is there twice
        for call in calls:
            call.result()
    with Command(*arguments, constants=EAGER) as command:
        assert command.wait(3600) == 0, command.err
    return kills
