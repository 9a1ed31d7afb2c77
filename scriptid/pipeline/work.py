"""What runs on a worker. It needs no Prefect, and shares nothing with the driver but storage."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache, partial
from operator import attrgetter
from typing import Any, Generic, TypeVar

import pyarrow as pa

from scriptid.archive import Archive, PageRef, Unavailable, read
from scriptid.errors import ScriptidError
from scriptid.index import shards
from scriptid.index.changes import Changes
from scriptid.index.manifest import Manifest, Settings
from scriptid.index.outages import patiently
from scriptid.index.schema import PLACE, REGION, SHARE, STATE
from scriptid.index.store import open_store
from scriptid.pipeline.engine import Analyser, load_engine
from scriptid.pipeline.pages import failed_page, label_page
from scriptid.pipeline.watchdog import watchdog
from scriptid.records import Page, fields_of

R = TypeVar("R")
Row = dict[str, Any]

# A batch that proves slow hands back what it has, so that a kill never loses much.
LONGEST_BATCH = 25.0

_store = lru_cache(maxsize=1)(open_store)
_region, _share = attrgetter(*REGION.names), attrgetter(*SHARE.names)


@dataclass(frozen=True)
class Outcome(Generic[R]):
    """What became of a batch: the `result` of its first `done` items."""

    result: R
    done: int
    seconds: float
    setback: Unavailable | None = None  # what stopped the next item


@dataclass(frozen=True)
class Method:
    """How to analyse a page. Workers fetch the model from the index, unless it is enclosed."""

    engine: str
    settings: Settings
    fingerprint: str
    index: str
    timeout: float
    model_files: dict[str, bytes] | None = field(default=None, compare=False)


def analyse_batch(method: Method, archive: Archive, rows: Sequence[Row]) -> Outcome[pa.Table]:
    """Turn rows of the plan into rows of the state."""
    settings, pages, setback = method.settings, [], None
    with watchdog() as allow:
        analyser = _analyser(method)
        analyse = partial(analyser.analyse, expect=settings.expect, words=settings.words)
        started = time.monotonic()
        allow(method.timeout)
        try:
            with closing(read(archive, map(ref_of, rows))) as opened:
                for ref, scan in opened:
                    pages.append(label_page(ref, scan, analyse, analyser.fingerprint))
                    allow(method.timeout)
                    if time.monotonic() > started + LONGEST_BATCH:
                        break
        except Unavailable as error:
            setback = error
    results = _results(settings, zip(rows, pages, strict=False))
    return Outcome(results, len(pages), time.monotonic() - started, setback)


def failure(settings: Settings, row: Row, error: str, retry: bool) -> pa.Table:
    """Return the state's row for a page that no worker could finish."""
    return _results(settings, iter([(row | {"retry": retry}, failed_page(ref_of(row), error))]))


def commit(index: str, run: str, shard: int, changes: Changes) -> float:
    """Commit to a shard, and return the seconds that it took."""
    started = time.monotonic()
    shards.commit(_store(index), run, shard, changes)
    return time.monotonic() - started


def ref_of(row: Row) -> PageRef:
    return PageRef(**{name: row[name] for name in PageRef.__slots__})


def _results(settings: Settings, answers: Iterator[tuple[Row, Page]]) -> pa.Table:
    constant = {"recipe": settings.recipe, "current": True}
    rows = [
        fields_of(page)
        | {name: row[name] for name in (*PLACE.names, "retry")}
        | {"scripts": [*map(_share, page.scripts)], "regions": [*map(_region, page.regions)]}
        | constant
        for row, page in answers
    ]
    return pa.Table.from_pylist(rows, STATE)


@lru_cache(maxsize=1)
def _analyser(method: Method) -> Analyser:
    def fetch() -> dict[str, bytes]:
        store = _store(method.index)
        if (manifest := Manifest.find(store)) is None:
            raise ScriptidError(
                f"A worker cannot see the index at {method.index}. On a cluster, keep the index "
                "and the archive on S3, or on a disk that every machine mounts at the same path."
            )
        return manifest.model_files(store, str(method.settings.model))

    analyser = load_engine(method.engine).load_model(method.model_files or patiently(fetch))
    if analyser.fingerprint != method.fingerprint:
        raise ScriptidError(
            f"A worker loads the model as {analyser.fingerprint}, and this machine as "
            f"{method.fingerprint}. Install the same scriptid on both."
        )
    return analyser
