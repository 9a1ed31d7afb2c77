import json
from dataclasses import asdict
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

import scriptid
from scriptid.cli.arguments import SOME_FAILED, Index, Json, with_options
from scriptid.cli.text import print_table, say
from scriptid.errors import ScriptidError
from scriptid.pipeline.options import IndexOptions
from scriptid.pipeline.summary import Summary
from scriptid.scripts import script_name

if TYPE_CHECKING:
    from scriptid.pipeline.preview import Preview

Archive = Annotated[
    str, Argument(metavar="ARCHIVE", help="A folder, S3 prefix, file, list or IIIF manifest.")
]
DryRun = Annotated[
    bool, Option("--dry-run", help="Say what a run would do and how long it would take.")
]


@with_options(IndexOptions)
def index(
    archive: Archive, index: Index, as_json: Json = False, dry_run: DryRun = False, **options: Any
) -> None:
    """Label every page of an archive, into a Parquet index.

    The same command resumes a run and updates an index. The index remembers --model, --expect,
    --words, --include, --exclude, --video and --samples. With --only-*, the first three apply to
    those pages alone.

    \b
    Example:
      scriptid index s3://library/scans s3://library/index --exclude '*/covers/*'
    """
    if dry_run:
        preview = scriptid.dry_run(archive, index, progress=True, **options)
        print(json.dumps(asdict(preview))) if as_json else _print_preview(preview)
        if preview.refusal:
            raise ScriptidError(preview.refusal)
        return
    try:
        summary = scriptid.index_archive(archive, index, progress=True, **options)
    except KeyboardInterrupt:
        say("Stopped. The same command goes on from here.")
        raise
    _report_trouble(summary)
    print(json.dumps(asdict(summary))) if as_json else _print_summary(summary)
    if summary.has_failures:
        raise Exit(SOME_FAILED)


def _report_trouble(summary: Summary) -> None:
    for failure in summary.first_failures:
        say(f"Failed: {failure.source}, page {failure.page}: {failure.error}")
    if summary.pages_failed > len(summary.first_failures):
        say("`scriptid query INDEX --failed` lists all failed pages.")
    if summary.documents_unopened:
        say(f"Documents that would not open, and keep their pages: {summary.documents_unopened:,}.")
    if changed := summary.corrected_but_changed:
        say(f"Pages changed since they were corrected: {changed:,}. See `scriptid corrections`.")
    if summary.files_skipped:
        say(f"Files skipped: {summary.files_skipped:,}. `scriptid query INDEX --skipped` says why.")


def _print_summary(summary: Summary) -> None:
    print(f"{summary}\n")
    if summary.pages_screened:
        missed, left = summary.estimated_missed, summary.pages_screened
        most = min(3 * left // max(summary.pages_checked, 1), left)  # the rule of three: 95% sure
        amount = f"about {missed:,}" if missed else f"none to {most:,}"
        print(
            f"Screening left {summary.pages_screened:,} pages with their old model. Going by "
            f"{summary.pages_checked:,} checked, {amount} would change.\n"
        )
    rows = ((script_name(code), pages) for code, pages in summary.scripts.items())
    print_table(("script", "pages"), rows)


def _print_preview(preview: "Preview") -> None:
    time = timedelta(seconds=round(preview.estimated_seconds))
    print(f"Documents: {preview.documents:,}")
    print(
        f"Pages: {preview.pages:,} found, {preview.pages_to_process:,} to analyse, "
        f"{preview.pages_to_remove:,} to remove"
    )
    print(f"Time: about {time} (workers: {preview.workers})")
    if preview.skipped:
        print()
        rows = ((found.files, found.reason, found.example) for found in preview.skipped)
        print_table(("skipped", "reason", "example"), rows)
