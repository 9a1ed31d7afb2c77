"""Tries a new model on the stored samples, so that only pages that may change are reopened."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from math import ceil

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.archive import Archive
from scriptid.errors import ScriptidError
from scriptid.execution import Executor, Pool
from scriptid.execution.progress import Progress
from scriptid.index import samples
from scriptid.index.changes import Changes
from scriptid.index.schema import PLACE, STATE, to_parquet
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.planning.relations import Relation, Row, Scratch
from scriptid.pipeline.stages.analysis import AnalysisSpec, analyse_pages, load, stored_columns
from scriptid.pipeline.stages.commits import worker_store
from scriptid.storage.retries import retry_on_outage
from scriptid.storage.waiting import waiting

FIRM, FIRM_LEAD = 0.8, 0.75  # a confidence and a variant's lead that another model seldom overturns
NOISE, LEAD_NOISE = 0.002, 0.1  # of those two: models that differ by no more say the same
CHECKED_SHARE, MOST_CHECKED = 0.01, 400  # of the pages that pass, to estimate the misses

_PASSED = pa.schema(map(STATE.field, ("page_id", "script")))


@dataclass(frozen=True)
class Screening:
    passed: Relation  # the pages that keep their result, with its `script`
    to_analyse: Relation  # the others, and those of a random check that proved to change
    checked: int
    missed: int  # an estimate of the pages that passed, and yet would change

    def pins(self, era: int) -> Iterator[tuple[int, Changes]]:
        """Yield the changes by which later runs leave the passed pages alone."""
        columns = f"{', '.join(PLACE.names)}, content, recipe, {era} AS pin, shard AS donor"
        for shard in sorted(self.passed.shards()):
            yield shard, Changes(shown=self.passed.arrow(columns, f"WHERE shard = {shard}"))


def screen(
    scratch: Scratch, context: RunContext, to_analyse: Relation, pool: Pool, progress: Progress
) -> Screening:
    spec, archive, timeout = AnalysisSpec.of(context), context.archive, context.options.timeout
    # A result can stand for the new model's only if all its other settings were the same.
    older = (replace(context.settings, model=name) for name in context.manifest.models)
    models = {settings.fingerprint: str(settings.model) for settings in older}
    recipes = scratch.of("recipes", pa.table({"recipe": pa.array(models, pa.string())}))
    candidates = scratch.table(
        "candidates",
        f"""SELECT page_id, content, recipe, shard, is_segmented
        FROM {to_analyse} SEMI JOIN {recipes} USING (recipe) WHERE is_confirmed""",
    )

    def note(rows: Sequence[Row], scripts: Sequence[str | None]) -> None:
        columns = {"page_id": [row["page_id"] for row in rows], "script": scripts}
        scratch.add_file("screened", to_parquet(pa.table(columns, _PASSED)))
        progress.advance(len(rows))

    scratch.add_file("screened", to_parquet(_PASSED.empty_table()))
    progress.start("Screening", total := len(candidates))
    rows, work = candidates.rows("ORDER BY shard"), partial(_screen_pages, spec, models)
    Executor(
        pool, archive, rows, work, note, lambda row, _: note([row], [None]), total, timeout
    ).run()
    screened = scratch.of_files("screened")
    passing = scratch.table(
        "passing", f"FROM {to_analyse} JOIN {screened} USING (page_id) WHERE script NOT NULL"
    )
    size = min(ceil(CHECKED_SHARE * len(passing)), MOST_CHECKED)
    is_changed = _check(context, pool, [*passing.rows(f"ORDER BY page_id LIMIT {size}")])
    ids = pa.array((page_id for page_id in is_changed if is_changed[page_id]), pa.string())
    changed = scratch.of("changed", pa.table({"page_id": ids}))
    passed = scratch.table(
        "passed", f"FROM {passing} ANTI JOIN {changed} USING (page_id) ORDER BY shard"
    )
    reopened = scratch.view("reopened", f"FROM {to_analyse} ANTI JOIN {passed} USING (page_id)")
    missed = len(ids) / max(len(is_changed), 1) * (len(passing) - len(is_changed))
    return Screening(passed, reopened, len(is_changed), round(missed))


def _check(context: RunContext, pool: Pool, rows: list[Row]) -> dict[str, bool]:
    """Analyse some pages that passed, and say for each whether its main script changes."""
    is_changed = {}

    def compare(rows: Sequence[Row], results: list[Row]) -> None:
        for row, result in zip(rows, results, strict=True):
            is_changed[row["page_id"]] = row["script"] != result["script"]

    rows.sort(key=lambda row: row["shard"])
    work, timeout = partial(analyse_pages, AnalysisSpec.of(context)), context.options.timeout
    Executor(pool, context.archive, rows, work, compare, lambda *_: None, len(rows), timeout).run()
    return is_changed


def _screen_pages(
    spec: AnalysisSpec, models: Mapping[str, str], _: Archive, rows: Sequence[Row]
) -> Generator[str | None, None, None]:
    """Yield the script of each page that can keep it, and None for one that must be reopened."""
    for row in rows:
        stored = _stored(spec, row["shard"]).get((row["content"], row["recipe"]))
        try:
            is_kept = stored and _stands(spec, models[row["recipe"]], row, stored)
        except ScriptidError:  # a damaged sample, or an old model that is lost
            is_kept = False
        yield stored["script"] if stored and is_kept else None


def _stands(spec: AnalysisSpec, old_model: str, row: Row, stored: Row) -> bool:
    sample, expect = stored["sample"], spec.settings.expect
    if not sample:  # a page without lines stays so, unless another detector looks at it
        return sample is not None and row["is_segmented"]
    new = load(spec, str(spec.settings.model)).screen(sample, expect)
    is_firm = stored["confidence"] >= FIRM and new.variant_lead >= FIRM_LEAD
    if is_firm and new.script == stored["script"] and new.confidence >= FIRM:
        return True
    if not (is_firm or row["is_segmented"]):  # other lines may tip it, and no sample shows those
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
    """Return a shard's answers with their samples, by content and recipe."""
    answers = stored_columns(spec, shard, "content", "recipe", "script", "confidence")
    with waiting():
        kept = retry_on_outage(lambda: samples.read(worker_store(spec.index), shard))
    by_content = dict(zip(*kept.to_pydict().values(), strict=True))
    return {
        (row["content"], row["recipe"]): row | {"sample": by_content.get(row["content"])}
        for row in answers.filter(pc.field("script").is_valid()).to_pylist()
    }
