"""Work for the executor's tests. An item is an order to behave in some way."""

import ctypes
import logging
import os
import time
from pathlib import Path

from scriptid.archive import Archive
from scriptid.errors import FatalError, Unavailable, UnreadablePage, UsageError
from scriptid.execution import Executor
from scriptid.storage.waiting import progressed, waiting

HERE = Archive.at(Path(__file__).parent)


def obey(archive, orders):
    for order in orders:
        match order:
            case "crash":
                os.kill(os.getpid(), 9)
            case "hang":
                ctypes.PyDLL(None).sleep(600)  # in native code, holding the interpreter's lock
            case "bug":
                raise IndexError("off the page")
            case "away":
                raise Unavailable("away")
            case "refused":
                raise UsageError("an error of a class that nobody foresaw")
            case "full disk":
                raise FatalError("The disk is full.")
            case "log":
                logging.getLogger("scriptid.work").info("noted on a worker")
            case ("wait", seconds):
                with waiting():
                    time.sleep(seconds)
            case ("plod", seconds):
                for _ in range(round(seconds * 100)):
                    time.sleep(0.01)
                    progressed()
            case ("meet", folder, count):
                Path(folder, str(os.getpid())).touch()
                wait_for_files(Path(folder), count)
        yield UnreadablePage("bad") if order == "bad" else (order, archive.rate)


def wait_for_files(folder, count):
    while len(list(folder.iterdir())) < count:
        time.sleep(0.02)


def touch_each(_archive, files):
    for file in files:
        yield file.touch()


def execute(pool, orders, archive=HERE, **options):
    """Return the results, and each failed order with its failure."""
    results, failures = [], []
    for done in Executor(pool, archive, orders, obey, total=len(orders), **options):
        answers = done.results or []
        assert list(done.items) == [order for order, _ in answers]
        results += answers
        failures += done.failures
    return results, failures
