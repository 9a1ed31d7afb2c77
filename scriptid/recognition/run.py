"""`scriptid ocr`: plan, then for each shard read its pages and export them, then finish."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from scriptid.archive.references import digest
from scriptid.errors import UsageError
from scriptid.exports.finishing import finish_export
from scriptid.exports.folder import ownership
from scriptid.exports.folder.pending import Pending
from scriptid.exports.pages import documents_by_shard
from scriptid.exports.plan import Plan, make_plan
from scriptid.exports.run import record_if_writable, target_of
from scriptid.exports.target import Wanted
from scriptid.exports.updating import PartResult, Reading, update_part
from scriptid.jobs import Failure, Run, map_shards, open_run
from scriptid.recognition import keys
from scriptid.recognition.audit.run import pages_in_wrong_script
from scriptid.recognition.engines import ENGINES
from scriptid.recognition.old_folders import upgrade_folder
from scriptid.recognition.options import SUFFIXES, OcrOptions, OcrSummary
from scriptid.recognition.requirements import lacking, require_engines
from scriptid.recognition.settings import Settings
from scriptid.recognition.shard_reading import Counts, OcrShard, read_part


@dataclass(frozen=True)
class OcrPlan:
    export: Plan
    shards: Sequence[OcrShard]
    remembered: Sequence[str]
    not_stored: str | None


@dataclass(frozen=True)
class ShardResult:
    export: PartResult
    pages_read: int
    pages_failed: int
    not_stored: str | None


def run_ocr(options: OcrOptions) -> OcrSummary:
    with open_run("ocr", options) as run:
        plan = plan_ocr(run, options)
        results = map_shards(run, ocr_shard, plan.shards, stage="Reading")
        return finish(run, plan, results)


def plan_ocr(run: Run, options: OcrOptions) -> OcrPlan:
    """Check the options, take OUT, and find the documents in which something may have changed."""
    wanted = [Wanted(name, suffix, name in options.formats) for name, suffix in SUFFIXES.items()]
    target, before = target_of(options, wanted)
    target = replace(target, only_read=True)
    description = target.described(before)
    if target.patterns is not None and not documents_by_shard(target.store, target.patterns):
        raise UsageError(
            f"No document matches {' or '.join(target.patterns)}. "
            "`scriptid query --level document` lists them."
        )
    settings = Settings.load(options, target)
    tables = [*settings.tables.values()]
    lacks = run.call(partial(lacking, tables)) if options.scheduler else lacking(tables)
    require_engines(target.store, tables, lacks, target.patterns)

    ownership.claim(target.folder, description)
    settings.save(target)
    record_if_writable(run, target.store, out=target.out, formats=options.formats)
    upgrade_folder(run, target)
    not_stored = Pending(target.folder, target.store).catch_up()
    to_redo = pages_in_wrong_script(run, target) if options.redo else None
    installed = digest([keys.VERSION, *ENGINES, *sorted(set(lacks.values()))])

    def settings_of(document: str) -> str:
        own = settings.of(document)
        # What a run with `redo` has seen to says nothing of the next run.
        only_now = run.name if options.redo else ""
        return digest([installed, own.table.text, own.languages, own.is_chosen, only_now])

    with run.timed("plan"):
        plan = make_plan(target, settings_of)
    shards = [OcrShard(part, settings, lacks, to_redo) for part in plan.parts]
    remembered = [str(choice) for choice in settings.earlier if choice.value]
    return OcrPlan(plan, shards, remembered, not_stored)


def ocr_shard(run: Run, shard: OcrShard) -> ShardResult:
    """Read the pages of some documents, and bring their files up to date."""
    read = read_part(run, shard)
    reading = Reading(
        reports={document: vars(counts) for document, counts in read.counts.items()},
        unfinished={page.document for page in read.failed},
        only_pages=shard.only_pages,
    )
    exported = update_part(run, shard.part, reading)
    failed = {page.page_id for page in read.failed}
    unread = {page.page_id: (page, cause) for page, cause in exported.unread}
    others = [pair for page_id, pair in unread.items() if page_id not in failed]
    run.report(0, [Failure(page.source, page.page, cause) for page, cause in others])
    return ShardResult(exported, read.pages_read, len(failed) + len(others), read.not_stored)


def finish(run: Run, plan: OcrPlan, results: Sequence[ShardResult]) -> OcrSummary:
    with run.timed("finish"):
        totals = finish_export(plan.export, [result.export for result in results])
    counts = Counts.total(report.reading for report in totals.reports)
    pages_read = sum(result.pages_read for result in results)
    refusals = [plan.not_stored, *(result.not_stored for result in results)]
    summary = OcrSummary(
        pages_read=pages_read,
        pages_unchanged=counts.with_text - pages_read,
        pages_failed=sum(result.pages_failed for result in results),
        pdfs_written=totals.written["pdf"],
        files_deleted=totals.deleted,
        left_alone=totals.left_alone,
        languages=dict(counts.languages.most_common()),
        left=dict(counts.left.most_common()),
        missing=dict(counts.missing.most_common()),
        not_stored=next(filter(None, refusals), None),
        remembered=[*plan.remembered],
    )
    return run.conclude(summary)
