"""`scriptid export`: writes an index in the formats that library systems take in.

OUT is the folder that is written, as in the command's help.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from scriptid.errors import ScriptidError, UsageError
from scriptid.exports.finishing import finish_export
from scriptid.exports.folder import ownership
from scriptid.exports.folder.destination import Destination
from scriptid.exports.format import DocumentFormat, PageFormat  # plug-ins import PageFormat here
from scriptid.exports.options import Exported, ExportOptions, FolderOptions
from scriptid.exports.pages import documents_by_shard
from scriptid.exports.plan import ExportPart, Plan, make_plan
from scriptid.exports.target import Target, Wanted
from scriptid.exports.updating import PartResult, update_part
from scriptid.index.manifest import open_index
from scriptid.jobs import Failure, Run, map_shards, open_run
from scriptid.jobs.options import listed
from scriptid.jobs.summary import FAILURES_SHOWN
from scriptid.pipeline.sources import archive_of
from scriptid.storage.names import OLD_MARK
from scriptid.storage.store import Store


def run_export(options: ExportOptions) -> Exported:
    """Plan, export and finish without Prefect. The Prefect flow has the same three as tasks."""
    with open_run("export", options) as run:
        plan = plan_export(run, options)
        results = map_shards(run, export_part, plan.parts, stage="Exporting")
        return finish(run, plan, results)


def plan_export(run: Run, options: ExportOptions) -> Plan:
    """Check the options, and find the documents whose files may have to be written.

    It also marks the output folder as this index's, so that no other index writes into it.
    """
    target, before = target_of(options, [Wanted(options.format)])
    base_url = options.base_url or target.base_url
    # A workspace is a flat folder in which each page's file lies beside its image.
    target = replace(target, is_workspace=options.images, base_url=base_url)
    # Only a format whose files refer to an image states a media type.
    refers_to_images = any(output.writer.media_type for output in target.outputs(PageFormat))
    if options.images and not refers_to_images:
        raise UsageError(f"--images is for a format such as page or alto, not {options.format}.")
    if target.folder.is_file(OLD_MARK):
        raise ScriptidError(
            f"An earlier release's `ocr` has written {target.out}. Run `scriptid ocr` on it first, "
            "or name a new folder."
        )
    ownership.claim(target.folder, target.described(before))
    record_if_writable(run, target.store, out=target.out, format=options.format)
    with run.timed("plan"):
        return make_plan(target)


def export_part(run: Run, part: ExportPart) -> PartResult:
    """Bring one part's files up to date, and report its progress and failures to the run.

    A part is a group of whole documents, whose pages may lie in several of the index's shards.
    """
    result = update_part(run, part, on_pages=run.report)
    failures = [Failure(page.source, page.page, cause) for page, cause in result.failures]
    run.report(done=0, failures=failures)  # these pages have been counted as done already
    return result


def finish(run: Run, plan: Plan, results: Sequence[PartResult]) -> Exported:
    """Tidy OUT, write the files about the whole index, and return the run's summary."""
    with run.timed("finish"):
        totals = finish_export(plan, results)
    target = plan.target
    # A page without text is worth a mention only in a format that is made for it, as txt and PDF
    # are.
    is_for_text = any(output.writer.needs_text for output in target.outputs(PageFormat))
    is_for_text |= any(output.writer.needs_scans for output in target.outputs(DocumentFormat))
    without_text = sum(report.pages_without_text for report in totals.reports)
    summary = Exported(
        files=totals.written.total(),
        files_deleted=totals.deleted,
        left_alone=totals.left_alone,
        pages_failed=sum(report.pages_failed for report in totals.reports),
        pages_without_text=without_text if is_for_text else 0,
        scans_unread=sum(len(result.failures) for result in results),
        first_unread=run.tally.failures[:FAILURES_SHOWN],
    )
    return run.conclude(summary)


def target_of(
    options: FolderOptions, wanted: Sequence[Wanted]
) -> tuple[Target, ownership.Description]:
    """Return what to write, and the description that earlier runs left in OUT.

    An option that was not given takes the value that OUT remembers. This raises an error if OUT
    holds anything but this index's files.
    """
    store, manifest = open_index(options.index)
    if options.document is not None:
        documents_by_shard(store, listed(options.document))  # raises if none matches
    folder = Destination(options.out)
    before = ownership.inspect(folder, store)
    target = Target(
        index=store.url,
        out=folder.url,
        archive=replace(archive_of(manifest), rate=options.rate),
        wanted=tuple(wanted),
        patterns=None if options.document is None else listed(options.document),
        base_url=before.base_url,
        replace_text=before.replace_text if options.replace_text is None else options.replace_text,
    )
    return target, before


def record_if_writable(run: Run, store: Store, **details: object) -> None:
    """Keep the run's record in the index, unless that is read-only, which is no fault here."""
    with suppress(ScriptidError):
        run.record_in(store, **details)
