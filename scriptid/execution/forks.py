"""Spreads a short job over this machine's cores, with forks that start in a few milliseconds."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from itertools import chain, islice
from typing import Any, TypeVar

from scriptid.errors import ScriptidError
from scriptid.storage.prefetch import ahead

T = TypeVar("T")
R = TypeVar("R")

# A fork is worth making only for this many items. Each is also handed this many ahead.
ITEMS_PER_WORKER = 4

_function: Callable[[Any], Any]  # set in each fork, which inherits it without pickling


def forked_map(function: Callable[[T], R], items: Iterable[T], workers: int) -> Iterator[R]:
    """Like `map`, but in up to `workers` forks of this process.

    The first result is made here, so that the forks inherit what it has loaded. Forking is safe
    only on Linux and while no other thread runs. Otherwise, or with few items, nothing is forked.
    """
    items = iter(items)
    yield from map(function, islice(items, 1))
    if workers > 1 and sys.platform == "linux" and threading.active_count() == 1:
        waiting = [*islice(items, workers * ITEMS_PER_WORKER)]
        items = chain(waiting, items)
        workers = len(waiting) // ITEMS_PER_WORKER
        if workers > 1 and threading.active_count() == 1:  # taking the items may start a thread
            yield from _in_forks(function, items, workers)
    yield from map(function, items)  # none are left if the forks have run


def _in_forks(function: Callable[[T], R], items: Iterable[T], workers: int) -> Iterator[R]:
    """Yield the results in order, with only a few items submitted ahead of the one awaited."""
    pool = ProcessPoolExecutor(
        workers,
        multiprocessing.get_context("fork"),
        initializer=_prepare_fork,
        initargs=(function,),
    )
    try:
        share = 1 / (workers * ITEMS_PER_WORKER)  # each item's part of what may be under way
        for _, future in ahead(lambda item: pool.submit(_call, item), items, lambda _: share):
            yield future.result()
    except BrokenExecutor as error:
        raise ScriptidError(
            "A page crashed its process, or ran it out of memory. `scriptid index` goes on past "
            "such a page, and names it."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _prepare_fork(function: Callable[[Any], Any]) -> None:
    """Give a new fork its function, and make it end on Ctrl-C or when its parent dies."""
    global _function
    _function = function
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.SIG_DFL)
    threading.Thread(target=_follow_parent, daemon=True).start()


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(item: Any) -> Any:
    return _function(item)
