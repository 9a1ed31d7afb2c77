"""Runs --screen, which tries a new model on stored samples to find the pages that may change.

A page passes the screen if the new model would probably give it the same main script. It then keeps
its old result, and its file is not opened.
"""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.archive import Archive
from scriptid.errors import ScriptidError
from scriptid.index import samples
from scriptid.index.schema import Row
from scriptid.jobs import Run
from scriptid.pipeline.committing import worker_store
from scriptid.pipeline.planning.plan import ShardPlan
from scriptid.pipeline.stages.analysis import (
    AnalysisSpec,
    analyse_pages,
    load_on_worker,
    stored_results,
    tasks_of,
)
from scriptid.storage.retries import retry_on_outage
from scriptid.storage.waiting import waiting

# An answer is firm, so that another model seldom overturns it, if it has this confidence, and its
# script has this lead over a variant such as Nastaliq for Naskh.
FIRM = 0.8
FIRM_LEAD = 0.75
# Two models give the same answer if their confidences and leads differ by no more than this.
NOISE = 0.002
LEAD_NOISE = 0.1
TIPPING_POINT = 0.5  # below this confidence, another script may be likelier


@dataclass(frozen=True)
class Screening:
    """The outcome of screening a shard's pages."""

    passed: list[int]  # the positions of the pages that keep their result
    checked: int  # pages that the samples let through, and that were analysed all the same
    missed: int  # those of them whose main script changed. They have not passed


def screen(run: Run, shard: ShardPlan, pages: pa.Table) -> Screening:
    """Screen some rows of a shard's plan, and check a few of those that pass by analysing them."""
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
    scripts: dict[int, str] = {}  # of the pages that pass, by position
    work = partial(_screen_pages, spec, shard.number, models)
    timeout = context.options.timeout
    for done in run.map(work, context.archive, candidates.to_pylist(), timeout=timeout):
        for row, script in zip(done.items, done.results or (), strict=True):
            if script:
                scripts[row["position"]] = script

    ids = pages["page_id"].to_pylist()  # hashes, so their order is random
    drawn = sorted(scripts, key=ids.__getitem__)[: shard.checks]
    drawn_pages = pages.take(pa.array(drawn, pa.int64()))
    changes = _check(run, shard, drawn_pages, [scripts[position] for position in drawn])
    missed = {drawn[position] for position, is_changed in changes.items() if is_changed}
    return Screening(sorted(scripts.keys() - missed), checked=len(changes), missed=len(missed))


def _check(run: Run, shard: ShardPlan, pages: pa.Table, scripts: list[str]) -> dict[int, bool]:
    """Analyse pages in full, and say by position whether each gets another script than it had."""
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
    """Yield the script of each page that passes, and None for each that must be analysed.

    `models` has the fingerprint of the old model behind each analysis key.
    """
    for row in rows:
        stored = _stored_answers(spec, shard).get((row["scan"], row["analysis_key"]))
        try:
            is_kept = stored and _passes(spec, models[row["analysis_key"]], stored)
        except ScriptidError:  # a damaged sample, or an old model that is lost
            is_kept = False
        yield stored["script"] if stored and is_kept else None


def _passes(spec: AnalysisSpec, old_model: str, stored: Row) -> bool:
    """Say whether the new model would probably give a page the main script that is `stored`."""
    sample = stored["sample"]
    expect = spec.settings.expect
    if sample is None:
        return False
    if not sample:  # the page has no lines, and only another segmenter could find some
        return stored["has_same_lines"]
    new = load_on_worker(spec, str(spec.settings.model)).screen(sample, expect)
    if new.advice and new.advice.contradicts(stored["script"], stored["handwritten"]):
        return False
    is_firm = stored["confidence"] >= FIRM and new.variant_lead >= FIRM_LEAD
    if is_firm and new.script == stored["script"] and new.confidence >= FIRM:
        return True
    if not (is_firm or stored["has_same_lines"]):  # other lines could tip a doubtful page
        return False
    # A sample may mislead any model, so the new one is compared with the old on the same sample.
    old = load_on_worker(spec, old_model).screen(sample, expect)
    if new.script != old.script or new.advice or old.advice:
        return False
    confidence_lost = old.confidence - new.confidence
    if is_firm:
        return confidence_lost <= stored["confidence"] - TIPPING_POINT
    lead_shift = abs(min(old.variant_lead, FIRM_LEAD) - min(new.variant_lead, FIRM_LEAD))
    return abs(confidence_lost) <= NOISE and lead_shift <= LEAD_NOISE


@lru_cache(maxsize=1)
def _stored_answers(spec: AnalysisSpec, shard: int) -> dict[tuple[str, str], Row]:
    """Return a shard's results by scan and analysis key, each with its `sample` or None.

    `has_same_lines` says that the run's segmenter has seen the scan, and so would find no other
    lines.
    """
    columns = "scan", "analysis_key", "script", "confidence", "handwritten", "segmenter"
    answers = (
        stored_results(spec, shard, *columns).filter(pc.field("script").is_valid()).to_pylist()
    )
    with waiting():
        kept = retry_on_outage(lambda: samples.read(worker_store(spec.index), shard))
    sample_of = dict(zip(kept["content"].to_pylist(), kept["sample"].to_pylist(), strict=True))
    segmented = {row["scan"] for row in answers if row["segmenter"] == spec.segmenter}
    return {
        (row["scan"], row["analysis_key"]): row
        | {"sample": sample_of.get(row["scan"]), "has_same_lines": row["scan"] in segmented}
        for row in answers
    }
