"""A dry run: what a run would find and do, and how long it would take. It writes nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Unpack

import pyarrow as pa

from scriptid.errors import ScriptidError
from scriptid.execution.batching import Batches
from scriptid.execution.pool import Pool
from scriptid.pipeline.context import RunContext
from scriptid.pipeline.engine import Location
from scriptid.pipeline.options import Choices, IndexOptions
from scriptid.pipeline.planning.discovery import surveyed
from scriptid.pipeline.stages.analysis import Outcome, Row, analyse_batch

SAMPLE_PAGES = 24  # about a second's work, and good to within a quarter on most archives


@dataclass(frozen=True)
class Reason:
    reason: str
    files: int
    example: str


@dataclass(frozen=True)
class Preview:
    documents: int
    pages: int
    pages_to_process: int
    pages_to_remove: int
    skipped: tuple[Reason, ...]
    workers: int
    estimated_seconds: float  # of analysis, from a random sample of the pages to process
    refusal: str | None  # why the run itself would stop, if it would


def dry_run(archive: Location, index: Location, **choices: Unpack[Choices]) -> Preview:
    """Say what `index_archive` would do with the same arguments."""
    context = RunContext.prepare(IndexOptions.of(archive, index, choices))
    with surveyed(context) as (pool, plan, counts):
        try:
            plan.refuse_accidents(counts)
            refusal = None
        except ScriptidError as error:
            refusal = str(error)
        seconds = counts.to_analyse * _seconds_a_page(context, pool, plan.sample(SAMPLE_PAGES))
        workers = max(pool.size, 1)
        return Preview(
            documents=counts.documents,
            pages=counts.pages,
            pages_to_process=counts.to_analyse,
            pages_to_remove=counts.to_remove,
            skipped=tuple(Reason(*row) for row in plan.skipped_reasons()),
            workers=workers,
            estimated_seconds=round(seconds / workers, 1),
            refusal=refusal,
        )


def _seconds_a_page(context: RunContext, pool: Pool, rows: list[Row]) -> float:
    seconds = []

    def on_result(_: Sequence[Row], outcome: Outcome[pa.Table]) -> None:
        seconds.append(outcome.seconds)

    work = partial(analyse_batch, replace(context.method, model_files=context.model_files))
    Batches(context, pool, iter(rows), work, on_result, lambda *_: None, len(rows)).run()
    return sum(seconds) / max(len(rows), 1)
