"""Analyses pages on a worker, which shares nothing with the driver but storage."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache, partial
from operator import attrgetter
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.archive import Archive, PageRef, read
from scriptid.errors import FatalError, fatal
from scriptid.execution import ItemFailure
from scriptid.index import shards
from scriptid.index.manifest import Manifest, Settings
from scriptid.index.schema import REGION, RESULTS, SAMPLES, SHARE, Row
from scriptid.models import Model, prepare_process
from scriptid.pipeline.committing import worker_store
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.planning.digests import digest_of, stand_in_digest
from scriptid.pipeline.sources import ref_of
from scriptid.pipeline.stages.pages import failed_page, label_page
from scriptid.records import Analysis, Page, fields_of
from scriptid.storage.retries import retry_on_outage
from scriptid.storage.waiting import waiting

TASKS_AT_ONCE = 500  # rows that the driver turns into Python objects at a time
_WITH_SAMPLE = RESULTS.append(SAMPLES.field("sample"))
_region_values = attrgetter(*REGION.names)
_share_values = attrgetter(*SHARE.names)


@dataclass(frozen=True)
class AnalysisSpec:
    """All that a worker needs to analyse a page. It is also the key of the worker's caches.

    The worker fetches the model's files from the index, unless they are enclosed in `files`.
    """

    model_class: type[Model]  # a class stays equal to itself when unpickled, as a key must
    settings: Settings
    fingerprint: str  # of the model
    segmenter: str  # the fingerprint of the part of it that finds lines
    index: str  # its URL
    run: str  # so that a worker does not use what it cached in an earlier run
    files: Mapping[str, bytes] | None = field(default=None, compare=False)

    @classmethod
    def of(cls, context: RunContext, run: str) -> Self:
        return cls(
            model_class=type(context.model),
            settings=context.settings,
            fingerprint=context.model.fingerprint,
            segmenter=context.model.segmenter,
            index=context.store.url,
            run=run,
        )


def tasks_of(pages: pa.Table) -> Iterator[Row]:
    """Yield a task for each row of a plan: what a worker needs of it, and the row's `position`."""
    names = [*PageRef.__slots__, "shard", "found_scan", "is_confirmed", "failed_before"]
    columns = {name: pages[name] for name in names} | {
        "version": pages["listed_version"],
        "size": pages["listed_size"],
        "position": pa.arange(0, len(pages)),
    }
    for batch in pa.table(columns).to_batches(TASKS_AT_ONCE):
        yield from batch.to_pylist()


def analyse_pages(
    spec: AnalysisSpec, archive: Archive, tasks: Sequence[Row]
) -> Generator[Row | Exception, None, None]:
    """Yield for each task a row of `results` with its `sample`, or else a temporary error.

    If the same segmenter has found the lines of the same scan before, they are used again.
    """
    settings = spec.settings
    model = load_on_worker(spec, str(settings.model))
    analyse = partial(
        model.analyse, expect=settings.expect, words=settings.words, sample=bool(settings.samples)
    )
    with closing(read(archive, map(ref_of, tasks))) as opened:
        for task, (ref, scan) in zip(tasks, opened, strict=True):
            if isinstance(digest := digest_of(ref, scan), Exception):
                yield digest
                continue
            known = segmentations(spec, task["shard"]) if task["is_confirmed"] else {}
            reusing = partial(analyse, segmentation=known.get(digest))
            page, analysis = label_page(ref, scan, reusing, model.fingerprint)
            yield _result_row(spec, page, digest, analysis)


def failed_row(spec: AnalysisSpec, task: Row, failure: ItemFailure) -> Row:
    """Return the result for a page that no worker could finish.

    A temporary failure gets no `scan`, so that it is not stored and the next run tries again.
    """
    ref = ref_of(task)
    scan = None
    if failure.is_lasting:
        scan = task["found_scan"] or stand_in_digest(ref, failure.cause)
    return _result_row(spec, failed_page(ref, failure.cause), scan, analysis=None)


def result_table(rows: list[Row]) -> pa.Table:
    """Pack the rows of `analyse_pages` into a table, which is cheaper to send to the driver."""
    return pa.Table.from_pylist(rows, _WITH_SAMPLE)


def _result_row(spec: AnalysisSpec, page: Page, scan: str | None, analysis: Analysis | None) -> Row:
    """Return a page's record as a row of `results`, with its segmentation and sample if any."""
    row = fields_of(page) | {
        "scan": scan,
        "analysis_key": spec.settings.analysis_key,
        "scripts": [*map(_share_values, page.scripts)],
        "regions": [*map(_region_values, page.regions)],
    }
    if analysis and analysis.segmentation:
        row |= {"segmentation": analysis.segmentation, "segmenter": spec.segmenter}
    if analysis and spec.settings.samples:
        row["sample"] = analysis.sample
    return row


def stored_results(spec: AnalysisSpec, shard: int, *columns: str) -> pa.Table:
    """Read some columns of a shard's results on a worker, outside the page's time limit."""
    with waiting(), fatal():
        store = worker_store(spec.index)
        return retry_on_outage(partial(shards.read, store, "results", shard, columns))


@lru_cache(maxsize=2)
def segmentations(spec: AnalysisSpec, shard: int) -> dict[str, bytes]:
    """Return the stored lines of a shard's scans, by digest, if the run's segmenter found them."""
    rows = stored_results(spec, shard, "scan", "segmenter", "segmentation")
    rows = rows.filter(pc.field("segmenter") == spec.segmenter)
    return {row["scan"]: row["segmentation"] for row in rows.to_pylist()}


@lru_cache(maxsize=3)
def load_on_worker(spec: AnalysisSpec, name: str) -> Model:
    """Return the model with this fingerprint: the run's own, or an older one in the index.

    Raises `FatalError` if the worker cannot see the index, or does not compute the same
    fingerprint.
    """

    def fetch() -> dict[str, bytes]:
        store = worker_store(spec.index)
        if (manifest := Manifest.find(store)) is None:
            raise FatalError(
                f"A worker cannot see the index at {spec.index}. On a cluster, keep the index "
                "and the archive on S3, or on a disk that every machine mounts at the same path."
            )
        return manifest.model_files(store, name)

    with waiting(), fatal():
        prepare_process()
        model = spec.model_class.from_files(spec.files or retry_on_outage(fetch))
    if name == spec.settings.model and model.fingerprint != spec.fingerprint:
        raise FatalError(
            f"A worker loads the model as {model.fingerprint}, and this machine as "
            f"{spec.fingerprint}. Install the same scriptid on both."
        )
    return model
