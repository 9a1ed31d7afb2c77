"""`scriptid ocr`: plan, then for each shard read its pages and export them, then finish."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from scriptid.archive.references import digest
from scriptid.exports.finishing import finish_export
from scriptid.exports.folder import ownership
from scriptid.exports.folder.pending import PendingTranscripts
from scriptid.exports.plan import Plan, make_plan
from scriptid.exports.run import record_if_writable, target_of
from scriptid.exports.target import Target, Wanted
from scriptid.exports.updating import OcrOutcome, PartResult, update_part
from scriptid.jobs import Failure, Run, map_shards, open_run
from scriptid.recognition import forecast, keys
from scriptid.recognition.audit.run import pages_in_wrong_script
from scriptid.recognition.counts import Counts
from scriptid.recognition.engines import ENGINES
from scriptid.recognition.old_folders import upgrade_folder
from scriptid.recognition.options import SUFFIXES, OcrOptions, OcrSummary
from scriptid.recognition.requirements import lacking, require_engines
from scriptid.recognition.routes import Route
from scriptid.recognition.sending.allowance import Allowance
from scriptid.recognition.settings import Settings
from scriptid.recognition.shard_pages import OcrShard
from scriptid.recognition.shard_reading import ReadResult, read_part


@dataclass(frozen=True)
class OcrPlan:
    export: Plan
    shards: Sequence[OcrShard]
    remembered: Sequence[str]  # the options of earlier runs that apply
    not_stored: str | None  # why the index could not take text that earlier runs left in OUT


@dataclass(frozen=True)
class ShardResult:
    export: PartResult
    reading: ReadResult
    pages_failed: int


def run_ocr(options: OcrOptions) -> OcrSummary:
    with open_run("ocr", options) as run:
        if options.dry_run:
            return preview(run, options)
        plan = plan_ocr(run, options)
        work = partial(ocr_shard, Allowance())
        results = map_shards(run, work, plan.shards, stage="Reading")
        return finish(run, plan, results)


def plan_ocr(run: Run, options: OcrOptions) -> OcrPlan:
    """Check the options, take OUT, and find the documents in which something may have changed."""
    target, description = _target(options)
    settings = Settings.load(options, target)
    lacks = _lacking(run, options, target, settings)

    ownership.claim(target.folder, description)
    settings.save(target)
    record_if_writable(run, target.store, out=target.out, formats=options.formats)
    upgrade_folder(run, target)
    not_stored = PendingTranscripts(target.folder, target.store).catch_up()
    to_redo = pages_in_wrong_script(run, target) if options.redo else None
    with run.timed("plan"):
        plan = make_plan(target, _fingerprints(run, options, settings, lacks))
    shards = [OcrShard(part, settings, lacks, to_redo) for part in plan.parts]
    return OcrPlan(plan, shards, settings.remembered, not_stored)


def preview(run: Run, options: OcrOptions) -> OcrSummary:
    """Do a dry run, whose summary has only a forecast."""
    target, _ = _target(options)
    settings = Settings.load(options, target)
    lacks = _lacking(run, options, target, settings)
    to_redo = pages_in_wrong_script(run, target) if options.redo else None
    plan = make_plan(target, _fingerprints(run, options, settings, lacks), is_dry_run=True)
    shards = [OcrShard(part, settings, lacks, to_redo) for part in plan.parts]
    calls = [partial(forecast.forecast_part, shard) for shard in shards]
    parts = [*run.call_each(calls)] if len(calls) > 1 else [call() for call in calls]
    return OcrSummary(forecast=forecast.total(parts), remembered=settings.remembered)


def _target(options: OcrOptions) -> tuple[Target, ownership.Description]:
    """Return what is to be written where, and the description of that which OUT keeps."""
    wanted = [Wanted(name, suffix, name in options.formats) for name, suffix in SUFFIXES.items()]
    target, before = target_of(options, wanted)
    target = replace(target, only_read=True)
    return target, target.described(before)


def _lacking(run: Run, options: OcrOptions, target: Target, settings: Settings) -> dict[Route, str]:
    """Return what the workers lack for each route. Refuse the run if they can read no page."""
    tables = [*settings.tables.values()]
    lacks = run.call(partial(lacking, tables)) if options.scheduler else lacking(tables)
    require_engines(target.store, tables, lacks, target.patterns)
    return lacks


def _fingerprints(
    run: Run, options: OcrOptions, settings: Settings, lacks: Mapping[Route, str]
) -> Callable[[str], str]:
    """Return what gives each document a digest of how it is read."""
    installed = digest([keys.VERSION, *ENGINES, *sorted(set(lacks.values()))])
    # A run with `redo` skips pages, so no later run may take its documents to be up to date.
    only_now = run.name if options.redo else ""

    def fingerprint(document: str) -> str:
        own = settings.of(document)
        chosen = own.table.text, own.languages, own.is_chosen, own.min_confidence
        return digest([installed, *chosen, only_now])

    return fingerprint


def ocr_shard(allowance: Allowance, run: Run, shard: OcrShard) -> ShardResult:
    """Read the pages of some documents, and bring their files up to date."""
    read = read_part(run, shard, allowance)
    reading = OcrOutcome(
        reports={name: vars(counts) | {"document": name} for name, counts in read.counts.items()},
        unfinished=read.unfinished,
        only_pages=shard.only_pages,
    )
    exported = update_part(run, shard.part, reading)
    failed = {page.page_id for page in read.failed}
    unread = {page.page_id: (page, cause) for page, cause in exported.failures}
    others = [pair for page_id, pair in unread.items() if page_id not in failed]
    run.report(0, [Failure(page.source, page.page, cause) for page, cause in others])
    return ShardResult(exported, replace(read, counts={}, failed=[]), len(failed) + len(others))


def finish(run: Run, plan: OcrPlan, results: Sequence[ShardResult]) -> OcrSummary:
    """Tidy OUT, and sum up all the chosen documents, also those that this run did not touch."""
    with run.timed("finish"):
        totals = finish_export(plan.export, [result.export for result in results])
    reports = [report.reading for report in totals.reports if report.reading]
    counts = Counts.total(reports)
    readings = [result.reading for result in results]
    pages_read = sum(reading.pages_read for reading in readings)
    refusals = [plan.not_stored, *(reading.not_stored for reading in readings)]
    unreadable = {each["document"]: sorted(each["unreadable"]) for each in reports}
    summary = OcrSummary(
        pages_read=pages_read,
        pages_unchanged=counts.with_text - pages_read,
        pages_failed=sum(result.pages_failed for result in results),
        pages_unreadable=len(counts.unreadable),
        pages_partly_read=counts.partly_read,
        pages_sent=sum(reading.pages_sent for reading in readings),
        pdfs_written=totals.written["pdf"],
        files_deleted=totals.deleted,
        left_alone=totals.left_alone,
        unreadable={name: pages for name, pages in sorted(unreadable.items()) if pages},
        rejected=_ranked(counts.rejected),
        waiting=dict(sum((reading.waiting for reading in readings), Counter[str]())),
        languages=_ranked(counts.languages),
        left=_ranked(counts.left),
        missing=_ranked(counts.missing),
        not_stored=next(filter(None, refusals), None),
        remembered=[*plan.remembered],
    )
    return run.conclude(summary)


def _ranked(counts: Counter[str]) -> dict[str, int]:
    """Return the commonest first. Equal counts go by name, as pages finish in no fixed order."""
    return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])))
