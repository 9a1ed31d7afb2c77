from __future__ import annotations

import json
from dataclasses import asdict
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

import scriptid
from scriptid.cli.arguments import SOME_FAILED, Expect, Index, Json, Scheduler, Workers
from scriptid.cli.text import print_table, say
from scriptid.errors import ScriptidError
from scriptid.pipeline.options import Choices, IndexOptions
from scriptid.scripts import script_name

if TYPE_CHECKING:
    from scriptid.pipeline.preview import Preview
    from scriptid.pipeline.summary import Summary


def index(
    archive: Annotated[
        str, Argument(metavar="ARCHIVE", help="A folder, S3 prefix, file, list or IIIF manifest.")
    ],
    index: Index,
    as_json: Json = False,
    model: Annotated[
        str | None,
        Option(metavar="M", help="A model's folder, `default`, or a fingerprint in the index."),
    ] = None,
    expect: Expect = None,
    words: Annotated[bool | None, Option(help="Label each word too.", show_default=False)] = None,
    include: Annotated[
        list[str] | None, Option(metavar="PATTERN", help="Read only such files. May be repeated.")
    ] = None,
    exclude: Annotated[
        list[str] | None, Option(metavar="PATTERN", help="Leave such files out. May be repeated.")
    ] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    no_prefect: Annotated[
        bool, Option("--no-prefect", help="Run the same steps without Prefect's start-up time.")
    ] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Say what a run would do and how long it would take.")
    ] = False,
    retry_failed: Annotated[
        bool, Option("--retry-failed", help="Try the failed pages again, changed or not.")
    ] = False,
    allow_removals: Annotated[
        bool, Option("--allow-removals", help="Accept that much or all of the archive is gone.")
    ] = False,
    moved: Annotated[
        bool, Option("--moved", help="The archive was moved or copied: match by path and size.")
    ] = False,
    prune: Annotated[
        bool, Option("--prune", help="Delete the results and corrections of removed pages.")
    ] = False,
    only_below: Annotated[
        float | None, Option(metavar="C", help="Rerun only pages below this confidence.")
    ] = None,
    only_script: Annotated[
        list[str] | None, Option(metavar="SCRIPTS", help="Rerun only pages with such a script.")
    ] = None,
    only_document: Annotated[
        list[str] | None, Option(metavar="PATTERN", help="Rerun only such documents.")
    ] = None,
    only_sample: Annotated[
        int | None, Option(metavar="N", help="Rerun only this many pages, chosen at random.")
    ] = None,
    timeout: Annotated[
        float, Option(metavar="SECONDS", help="The longest that one page may take.")
    ] = IndexOptions.timeout,
    rate: Annotated[
        float, Option(metavar="N", help="The most requests a second to one web server.")
    ] = IndexOptions.rate,
) -> None:
    """Label every page of an archive, into a Parquet index.

    The same command resumes a run and updates an index. The index remembers --model, --expect,
    --words, --include and --exclude. With --only-*, they apply to those pages alone.

    \b
    Example:
      scriptid index s3://library/scans s3://library/index --exclude '*/covers/*'
    """
    choices = Choices(
        model=model,
        expect=expect,
        words=words,
        include=include or None,
        exclude=exclude or None,
        workers=workers,
        scheduler=scheduler,
        retry_failed=retry_failed,
        allow_removals=allow_removals,
        moved=moved,
        prune=prune,
        only_below=only_below,
        only_script=only_script or None,
        only_document=only_document or None,
        only_sample=only_sample,
        timeout=timeout,
        rate=rate,
        progress=True,
    )
    if dry_run:
        preview = scriptid.dry_run(archive, index, **choices)
        print(json.dumps(asdict(preview))) if as_json else _print_preview(preview)
        if preview.refusal:
            raise ScriptidError(preview.refusal)
        return
    try:
        summary = scriptid.index_archive(archive, index, prefect=not no_prefect, **choices)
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
    print(
        f"Pages: {summary.pages_processed:,} analysed ({summary.pages_failed:,} failed), "
        f"{summary.pages_unchanged:,} unchanged, {summary.pages_removed:,} removed\n"
    )
    rows = ((script_name(code), pages) for code, pages in summary.scripts.items())
    print_table(("script", "pages"), rows)


def _print_preview(preview: Preview) -> None:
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
