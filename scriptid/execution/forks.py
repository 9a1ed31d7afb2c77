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

ITEMS_A_WORKER = 4  # fewer would not repay a fork, and this many are handed out ahead

_function: Callable[[Any], Any]


def forked_map(function: Callable[[T], R], items: Iterable[T], workers: int) -> Iterator[R]:
    """Yield results in order. The first is made here, so the forks inherit what it has loaded.

    Forking is safe only on Linux, and while no other thread runs. Otherwise nothing is forked.
    """
    items = iter(items)
    yield from map(function, islice(items, 1))
    if workers > 1 and sys.platform == "linux" and threading.active_count() == 1:
        waiting = [*islice(items, workers * ITEMS_A_WORKER)]
        items, workers = chain(waiting, items), len(waiting) // ITEMS_A_WORKER
        if workers > 1 and threading.active_count() == 1:
            yield from _in_forks(function, items, workers)
    yield from map(function, items)


def _in_forks(function: Callable[[T], R], items: Iterable[T], workers: int) -> Iterator[R]:
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start, (function,))
    try:
        share = 1 / (workers * ITEMS_A_WORKER)
        for _, future in ahead(lambda item: pool.submit(_call, item), items, lambda _: share):
            yield future.result()
    except BrokenExecutor as error:
        raise ScriptidError(
            "A page crashed its process, or ran it out of memory. `scriptid index` goes on past "
            "such a page, and names it."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start(function: Callable[[Any], Any]) -> None:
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
