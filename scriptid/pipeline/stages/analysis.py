"""Analyses pages on a worker, which shares nothing with the driver but storage."""

from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache, partial
from operator import attrgetter
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.archive import Archive, read
from scriptid.errors import FatalError, fatal
from scriptid.execution import ItemFailure
from scriptid.index import shards
from scriptid.index.manifest import Manifest, Settings
from scriptid.index.schema import PLACE, REGION, SAMPLES, SHARE, STATE, from_parquet
from scriptid.models import Model, prepare_process
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.planning.relations import Row
from scriptid.pipeline.sources import ref_of
from scriptid.pipeline.stages.commits import worker_store
from scriptid.pipeline.stages.digests import content_of, unreadable
from scriptid.pipeline.stages.pages import failed_page, label_page
from scriptid.records import Analysis, Page, fields_of
from scriptid.storage.retries import retry_on_outage
from scriptid.storage.waiting import waiting

_SAMPLED = STATE.append(SAMPLES.field("sample"))
_region, _share = attrgetter(*REGION.names), attrgetter(*SHARE.names)


@dataclass(frozen=True)
class AnalysisSpec:
    """How to analyse a page. Workers fetch the model's files from the index, unless enclosed."""

    kind: type[Model]  # which unlike a method is still equal to itself when it is unpickled
    settings: Settings
    fingerprint: str
    segmenter: str
    pin: int | None  # set in a rerun of some pages
    index: str
    run: str  # so that no worker goes by what it has cached of the index in an earlier run
    files: Mapping[str, bytes] | None = field(default=None, compare=False)

    @classmethod
    def of(cls, context: RunContext) -> Self:
        model = context.model
        names = model.fingerprint, model.segmenter
        places = context.store.url, context.run
        return cls(type(model), context.settings, *names, context.pin, *places)


def analyse_pages(
    spec: AnalysisSpec, archive: Archive, rows: Sequence[Row]
) -> Generator[Row | Exception, None, None]:
    """Turn rows of the plan into rows of the state."""
    settings, model = spec.settings, load(spec, str(spec.settings.model))
    analyse = partial(
        model.analyse, expect=settings.expect, words=settings.words, sample=settings.samples
    )
    with closing(read(archive, map(ref_of, rows))) as opened:
        for row, (ref, scan) in zip(rows, opened, strict=True):
            if isinstance(content := content_of(ref, scan), Exception):
                yield content
                continue
            known = _segmentations(spec, row["shard"]) if row["is_segmented"] else {}
            redo = partial(analyse, segmentation=known.get(content))
            page, analysis = label_page(ref, scan, redo, model.fingerprint)
            yield _state_row(spec, row, page, content, analysis)


def failed_row(spec: AnalysisSpec, row: Row, failure: ItemFailure) -> Row:
    """Return the state's row for a page that no worker could finish."""
    ref = ref_of(row)
    content = row["content"] or unreadable(ref, failure.cause) if failure.is_lasting else None
    return _state_row(spec, row, failed_page(ref, failure.cause), content, None)


def state_table(rows: list[Row]) -> pa.Table:
    return pa.Table.from_pylist(rows, _SAMPLED)


def _state_row(
    spec: AnalysisSpec, row: Row, page: Page, content: str | None, analysis: Analysis | None
) -> Row:
    state = (
        fields_of(page)
        | {name: row[name] for name in PLACE.names}
        | {"content": content, "retry": content is None}
        | {"scripts": [*map(_share, page.scripts)], "regions": [*map(_region, page.regions)]}
        | {"recipe": spec.settings.fingerprint, "current": True, "pin": spec.pin}
    )
    if analysis and analysis.segmentation:
        state |= {"segmentation": analysis.segmentation, "segmenter": spec.segmenter}
    return state | {"sample": analysis.sample if analysis and spec.settings.samples else None}


def stored_columns(spec: AnalysisSpec, shard: int, *columns: str) -> pa.Table:
    with waiting():
        name = shards.file_name("state", shard)
        data = retry_on_outage(lambda: worker_store(spec.index).read(name))
    return from_parquet(data, pa.schema(map(STATE.field, columns)))


@lru_cache(maxsize=2)
def _segmentations(spec: AnalysisSpec, shard: int) -> dict[str, bytes]:
    """Return what this segmenter has found in a shard, by content."""
    rows = stored_columns(spec, shard, "content", "segmenter", "segmentation")
    rows = rows.filter(pc.field("segmenter") == spec.segmenter)
    return {row["content"]: row["segmentation"] for row in rows.to_pylist()}


@lru_cache(maxsize=3)
def load(spec: AnalysisSpec, name: str) -> Model:
    """Return the run's model, or an older one of the index."""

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
        model = spec.kind.from_files(spec.files or retry_on_outage(fetch))
    if name == spec.settings.model and model.fingerprint != spec.fingerprint:
        raise FatalError(
            f"A worker loads the model as {model.fingerprint}, and this machine as "
            f"{spec.fingerprint}. Install the same scriptid on both."
        )
    return model
