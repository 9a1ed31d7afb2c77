"""`scriptid ocr`: the text of an index's pages."""

import json
from dataclasses import asdict

from typer import Exit

import scriptid
from scriptid.cli.arguments import SOME_FAILED, Documents, Index, Json, Out, Scheduler, Workers
from scriptid.cli.route import Routes
from scriptid.cli.text import say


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
