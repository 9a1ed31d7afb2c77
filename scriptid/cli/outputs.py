"""The commands that turn an index into a folder of files."""

import json
from dataclasses import asdict
from typing import Annotated

from typer import Argument, Exit, Option

import scriptid
from scriptid.cli.arguments import SOME_FAILED, Documents, Index, Json, Scheduler, Workers
from scriptid.cli.export import export as export
from scriptid.cli.text import print_table, say

Out = Annotated[str, Argument(metavar="OUT", help="A new folder, or an s3:// URL.")]
Routes = Annotated[
    str | None, Option(metavar="FILE", help="A route table. `route` writes one to start from.")
]


def route(index: Index, out: Out, routes: Routes = None, document: Documents = None) -> None:
    """Write one work list for each OCR engine and model.

    \b
    Example:
      scriptid route scans-index/ work-lists/
    """
    lists = scriptid.route(index, out, routes=routes, document=document or None)
    print_table(("list", "pages"), lists.items())


def ocr(
    index: Index,
    out: Out,
    routes: Routes = None,
    document: Documents = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Read each region with its script's Tesseract model, into text and hOCR.

    The same command resumes, and reads again what has changed.

    \b
    Example:
      scriptid ocr scans-index/ text/ --document 'books/*'
    """
    done = scriptid.ocr(
        index,
        out,
        routes=routes,
        document=document or None,
        workers=workers,
        scheduler=scheduler,
        progress=True,
    )
    for failure in done.first_failures:
        say(f"Failed: {failure.source}, page {failure.page}: {failure.error}")
    if as_json:
        print(json.dumps(asdict(done)))
    else:
        print(f"Pages: {done.pages_read:,} read, {done.pages_unchanged:,} unchanged", end=", ")
        print(f"{done.pages_failed:,} failed")
        for name, pages in done.left.items():
            print(f"Not for Tesseract, wholly or in part: {pages:,} in `route`'s list {name}")
    if done.pages_failed:
        raise Exit(SOME_FAILED)
