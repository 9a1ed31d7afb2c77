"""Tries a new model on the stored samples, so that only pages that may change are reopened."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.archive import Archive
from scriptid.errors import ScriptidError
from scriptid.index import samples
from scriptid.jobs import Run
from scriptid.pipeline.planning.plan import Shard
from scriptid.pipeline.planning.workspace import Row
from scriptid.pipeline.stages.analysis import (
    AnalysisSpec,
    analyse_pages,
    load,
    stored_results,
    tasks_of,
)
from scriptid.pipeline.stages.commits import worker_store
from scriptid.storage.retries import retry_on_outage
from scriptid.storage.waiting import waiting

# A confidence, and a lead of one variant over another, that another model seldom overturns.
FIRM = 0.8
FIRM_LEAD = 0.75
# Models that differ in those two by no more than this say the same.
NOISE = 0.002
LEAD_NOISE = 0.1


@dataclass(frozen=True)
class Screening:
    passed: list[int]  # the positions of the pages that keep their result
    checked: int  # pages that the samples let through, and that were analysed all the same
    missed: int  # those of them whose main script changed. They have not passed


def screen(run: Run, shard: Shard, pages: pa.Table) -> Screening:
    """Screen some of a shard's planned rows."""
    context = shard.context
    spec = AnalysisSpec.of(context, run.name)
    # A result can stand for the new model's only if all its other settings were the same.
    older = (replace(context.settings, model=name) for name in context.manifest.models)
    models = {settings.analysis_key: str(settings.model) for settings in older}
    candidates = (
        pages.select(["scan", "analysis_key", "is_confirmed"])
        .append_column("position", pa.arange(0, len(pages)))
        .filter(pc.field("is_confirmed") & pc.field("analysis_key").isin([*models]))
    )
    scripts: dict[int, str] = {}
    work = partial(_screen_pages, spec, shard.number, models)
    timeout = context.options.timeout
    for done in run.map(work, context.archive, candidates.to_pylist(), timeout=timeout):
        for row, script in zip(done.items, done.results or (), strict=True):
            if script:
                scripts[row["position"]] = script

    ids = pages["page_id"].to_pylist()  # hashes, so their order is random
    drawn = sorted(scripts, key=ids.__getitem__)[: shard.checks]
    changes = _check(
        run, shard, pages.take(pa.array(drawn, pa.int64())), [scripts[n] for n in drawn]
    )
    missed = {drawn[position] for position, is_changed in changes.items() if is_changed}
    return Screening(sorted(scripts.keys() - missed), checked=len(changes), missed=len(missed))


def _check(run: Run, shard: Shard, pages: pa.Table, scripts: list[str]) -> dict[int, bool]:
    """Analyse pages in full, and say by position whether each gets another main script."""
    context = shard.context
    work = partial(analyse_pages, AnalysisSpec.of(context, run.name))
    tasks = [*tasks_of(pages)]
    return {
        task["position"]: result["script"] != scripts[task["position"]]
        for done in run.map(work, context.archive, tasks, timeout=context.options.timeout)
        for task, result in zip(done.items, done.results or (), strict=True)
    }


def _screen_pages(
    spec: AnalysisSpec, shard: int, models: Mapping[str, str], _: Archive, rows: Sequence[Row]
) -> Generator[str | None, None, None]:
    """Yield the script of each page that can keep it, and None for one that must be reopened."""
    for row in rows:
        stored = _stored(spec, shard).get((row["scan"], row["analysis_key"]))
        try:
            is_kept = stored and _stands(spec, models[row["analysis_key"]], stored)
        except ScriptidError:  # a damaged sample, or an old model that is lost
            is_kept = False
        yield stored["script"] if stored and is_kept else None


def _stands(spec: AnalysisSpec, old_model: str, stored: Row) -> bool:
    sample = stored["sample"]
    expect = spec.settings.expect
    if not sample:  # a page without lines stays so, unless another detector looks at it
        return sample is not None and stored["has_same_lines"]
    new = load(spec, str(spec.settings.model)).screen(sample, expect)
    is_firm = stored["confidence"] >= FIRM and new.variant_lead >= FIRM_LEAD
    if is_firm and new.script == stored["script"] and new.confidence >= FIRM:
        return True
    if not (is_firm or stored["has_same_lines"]):  # other lines may tip it, and no sample has those
        return False
    # A sample may mislead any model, so the new one is held against the old on the same sample.
    old = load(spec, old_model).screen(sample, expect)
    if is_firm:
        is_near = old.confidence - new.confidence <= stored["confidence"] - 0.5
    else:
        shift = abs(min(old.variant_lead, FIRM_LEAD) - min(new.variant_lead, FIRM_LEAD))
        is_near = abs(old.confidence - new.confidence) <= NOISE and shift <= LEAD_NOISE
    return is_near and new.script == old.script


@lru_cache(maxsize=1)
def _stored(spec: AnalysisSpec, shard: int) -> dict[tuple[str, str], Row]:
    """Return a shard's answers with their samples, by scan and analysis key."""
    columns = "scan", "analysis_key", "script", "confidence", "segmenter"
    answers = (
        stored_results(spec, shard, *columns).filter(pc.field("script").is_valid()).to_pylist()
    )
    with waiting():
        kept = retry_on_outage(lambda: samples.read(worker_store(spec.index), shard))
    sample_of = dict(zip(*kept.to_pydict().values(), strict=True))
    segmented = {row["scan"] for row in answers if row["segmenter"] == spec.segmenter}
    return {
        (row["scan"], row["analysis_key"]): row
        | {"sample": sample_of.get(row["scan"]), "has_same_lines": row["scan"] in segmented}
        for row in answers
    }
