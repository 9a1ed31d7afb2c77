"""`scriptid index`: labels an archive, and prints a summary of the run."""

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
from scriptid.pipeline.summary import IndexSummary
from scriptid.scripts import script_name

if TYPE_CHECKING:
    from scriptid.pipeline.preview import Preview

Archive = Annotated[
    str,
    Argument(
        metavar="ARCHIVE",
        help="A folder, an S3 prefix, a file, a list of files or a IIIF manifest.",
    ),
]
DryRun = Annotated[
    bool, Option("--dry-run", help="Say what a run would do and how long it would take.")
]


@with_options(IndexOptions)
def index(
    archive: Archive, index: Index, as_json: Json = False, dry_run: DryRun = False, **options: Any
) -> None:
    """Label every page of an archive, into a Parquet index.

    Run the same command again to resume a stopped run, or to pick up what has changed. The index
    remembers --model, --expect, --words, --include, --exclude, --video and --samples. With an
    --only-* option, --model, --expect and --words apply to the chosen pages alone.

    \b
    Example:
      scriptid index s3://library/scans s3://library/index --exclude '*/covers/*'
    """
    if dry_run:
        preview = scriptid.dry_run(archive, index, progress=True, **options)
        if as_json:
            print(json.dumps(asdict(preview)))
        else:
            _print_preview(preview)
        if options["prune"]:
            say("--prune would also delete all that is kept of removed scans, from any run.")
        if preview.refusal:
            raise ScriptidError(preview.refusal)
        return
    try:
        summary = scriptid.index_archive(archive, index, progress=True, **options)
    except KeyboardInterrupt:
        say("Stopped. The same command goes on from here.")
        raise
    _report_trouble(summary)
    if IndexOptions(archive, index, **options).is_partial and not summary.pages_processed:
        say(
            "Nothing was analysed. Either no page fits the --only-* options, or each already has "
            "a result for this --model, --expect and --words."
        )
    if options["prune"]:
        say(f"Removed scans that were deleted for good: {summary.scans_pruned:,}.")
    if as_json:
        print(json.dumps(asdict(summary)))
    else:
        _print_summary(summary)
    if summary.has_failures:
        raise Exit(SOME_FAILED)


def _report_trouble(summary: IndexSummary) -> None:
    """Tell the user, on standard error, of pages and files that need their attention."""
    for failure in summary.first_failures:
        say(f"Failed: {failure}")
    if summary.pages_failed_in_index > summary.pages_failed:
        say(
            f"Failed pages, with those of earlier runs: {summary.pages_failed_in_index:,}. "
            "`scriptid query INDEX --failed` lists them. Replace their files, or pass "
            "--retry-failed."
        )
    elif summary.pages_failed > len(summary.first_failures):
        say("`scriptid query INDEX --failed` lists all failed pages.")
    if summary.documents_unopened:
        say(f"Documents that would not open, and keep their pages: {summary.documents_unopened:,}.")
    if changed := summary.corrected_but_changed:
        say(f"Pages changed since they were corrected: {changed:,}. See `scriptid corrections`.")
    if summary.files_skipped:
        say(f"Files skipped: {summary.files_skipped:,}. `scriptid query INDEX --skipped` says why.")


def _print_summary(summary: IndexSummary) -> None:
    print(f"{summary}\n")
    if summary.pages_screened:
        print(
            f"Screening left {summary.pages_screened:,} pages with their old model. A trial on "
            f"{summary.pages_checked:,} suggests that the new one would change "
            f"{_misses_in_words(summary)} of them.\n"
        )
    rows = [(script_name(code), pages) for code, pages in summary.scripts.items()]
    if summary.pages_failed_in_index:
        rows.append(("Failed", summary.pages_failed_in_index))
    print_table(("script", "pages"), rows)


def _misses_in_words(summary: IndexSummary) -> str:
    """Say how many of the pages that --screen left alone the new model would have changed."""
    if summary.estimated_missed:
        return f"about {summary.estimated_missed:,}"
    # The rule of three: if none of n checks fails, the rate is below 3/n with 95% confidence.
    upper_bound = 3 * summary.pages_screened // max(summary.pages_checked, 1)
    return f"at most {min(upper_bound, summary.pages_screened):,}"


def _print_preview(preview: "Preview") -> None:
    time = timedelta(seconds=round(preview.estimated_seconds))
    print(f"Documents: {preview.documents:,}")
    moved = f", {preview.pages_moved:,} moved" if preview.pages_moved else ""
    print(
        f"Pages: {preview.pages:,} found, {preview.pages_to_process:,} to analyse, "
        f"{preview.pages_to_remove:,} to remove{moved}"
    )
    about_time = f"about {time}" if time else "under a second"
    print(f"Time: {about_time} (workers: {preview.workers})")
    if preview.skipped:
        print()
        rows = ((found.files, found.reason, found.example) for found in preview.skipped)
        print_table(("skipped", "reason", "example"), rows)
