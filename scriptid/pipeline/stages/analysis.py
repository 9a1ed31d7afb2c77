"""What runs on a worker. It needs no Prefect, and shares nothing with the driver but storage."""

import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache, partial
from operator import attrgetter
from typing import Any, Generic, TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.archive import Archive, Unavailable, read
from scriptid.errors import ScriptidError
from scriptid.execution.watchdog import watchdog
from scriptid.index import shards
from scriptid.index.changes import Changes
from scriptid.index.manifest import Manifest, Settings
from scriptid.index.schema import PLACE, REGION, SHARE, STATE, from_parquet
from scriptid.pipeline.engine import Analyser, load_engine
from scriptid.pipeline.sources import ref_of
from scriptid.pipeline.stages.pages import failed_page, label_page
from scriptid.records import Page, fields_of
from scriptid.storage.retries import retry_on_outage
from scriptid.storage.store import open_store

R = TypeVar("R")
Row = dict[str, Any]

# A batch that proves slow hands back what it has, so that a kill never loses much.
LONGEST_BATCH = 25.0

_SEGMENTED = pa.schema(map(STATE.field, ("page_id", "version", "segmenter", "segmentation")))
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
class AnalysisSpec:
    """How to analyse a page. Workers fetch the model from the index, unless it is enclosed."""

    engine: str
    settings: Settings
    fingerprint: str
    segmenter: str
    pin: int | None  # set in a rerun of some pages
    index: str
    timeout: float
    model_files: dict[str, bytes] | None = field(default=None, compare=False)


def analyse_batch(method: AnalysisSpec, archive: Archive, rows: Sequence[Row]) -> Outcome[pa.Table]:
    """Turn rows of the plan into rows of the state."""
    settings, pages, setback = method.settings, [], None
    with watchdog() as allow:
        analyser = _analyser(method)
        analyse = partial(analyser.analyse, expect=settings.expect, words=settings.words)
        started = time.monotonic()
        allow(method.timeout)
        try:
            with closing(read(archive, map(ref_of, rows))) as opened:
                for row, (ref, scan) in zip(rows, opened, strict=True):
                    known = _segmentations(method, row["shard"]) if row["is_segmented"] else {}
                    redo = partial(analyse, segmentation=known.get((row["page_id"], ref.version)))
                    pages.append((row, *label_page(ref, scan, redo, analyser.fingerprint)))
                    allow(method.timeout)
                    if time.monotonic() > started + LONGEST_BATCH:
                        break
        except Unavailable as error:
            setback = error
    return Outcome(_results(method, pages), len(pages), time.monotonic() - started, setback)


def failure(method: AnalysisSpec, row: Row, error: str, retry: bool) -> pa.Table:
    """Return the state's row for a page that no worker could finish."""
    return _results(method, [(row | {"retry": retry}, failed_page(ref_of(row), error), None)])


def commit(index: str, run: str, shard: int, changes: Changes) -> float:
    """Commit to a shard, and return the seconds that it took."""
    started = time.monotonic()
    shards.commit(_store(index), run, shard, changes)
    return time.monotonic() - started


def _results(method: AnalysisSpec, answers: Sequence[tuple[Row, Page, bytes | None]]) -> pa.Table:
    constant = {"recipe": method.settings.recipe, "current": True, "pin": method.pin}
    rows = [
        fields_of(page)
        | {name: row[name] for name in (*PLACE.names, "retry")}
        | {"scripts": [*map(_share, page.scripts)], "regions": [*map(_region, page.regions)]}
        | {"segmentation": segmentation, "segmenter": method.segmenter if segmentation else None}
        | constant
        for row, page, segmentation in answers
    ]
    return pa.Table.from_pylist(rows, STATE)


@lru_cache(maxsize=2)
def _segmentations(method: AnalysisSpec, shard: int) -> dict[tuple[str, str], bytes]:
    """Return what this segmenter has found in a shard, by page and version."""
    data = retry_on_outage(lambda: _store(method.index).read(shards.file_name("state", shard)))
    rows = from_parquet(data, _SEGMENTED).filter(pc.field("segmenter") == method.segmenter)
    return {(row["page_id"], row["version"]): row["segmentation"] for row in rows.to_pylist()}


@lru_cache(maxsize=1)
def _analyser(method: AnalysisSpec) -> Analyser:
    def fetch() -> dict[str, bytes]:
        store = _store(method.index)
        if (manifest := Manifest.find(store)) is None:
            raise ScriptidError(
                f"A worker cannot see the index at {method.index}. On a cluster, keep the index "
                "and the archive on S3, or on a disk that every machine mounts at the same path."
            )
        return manifest.model_files(store, str(method.settings.model))

    analyser = load_engine(method.engine).model_from_files(
        method.model_files or retry_on_outage(fetch)
    )
    if analyser.fingerprint != method.fingerprint:
        raise ScriptidError(
            f"A worker loads the model as {analyser.fingerprint}, and this machine as "
            f"{method.fingerprint}. Install the same scriptid on both."
        )
    return analyser
