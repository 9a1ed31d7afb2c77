"""`scriptid ocr`: the text of an index's pages."""

import json
from dataclasses import asdict
from typing import Annotated

from typer import Exit, Option

import scriptid
from scriptid.cli.arguments import (
    SOME_FAILED,
    Documents,
    Index,
    Json,
    Out,
    Rate,
    Scheduler,
    Workers,
)
from scriptid.cli.route import Routes
from scriptid.cli.text import say
from scriptid.storage.web import RATE


def ocr(
    index: Index,
    out: Out,
    format: Annotated[
        list[str] | None,
        Option(metavar="FORMATS", help="Any of txt,hocr,alto,page,pdf. The default is txt,hocr."),
    ] = None,
    languages: Annotated[
        list[str] | None,
        Option(
            metavar="CODES", help="Read in these languages, such as hin,eng, and find no others."
        ),
    ] = None,
    catalogue: Annotated[
        str | None, Option(metavar="FILE", help="Take each document's languages from CSV or MARC.")
    ] = None,
    routes: Routes = None,
    document: Documents = None,
    redo: Annotated[bool, Option("--redo", help="Read only the pages that `audit` lists.")] = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    rate: Rate = RATE,
    as_json: Json = False,
) -> None:
    """Read each word with the model for its script and language, into files and the index.

    The same command resumes, and reads again what has changed.

    \b
    Example:
      scriptid ocr scans-index/ text/ --format txt,pdf --document 'books/*'
    """
    from scriptid.recognition.options import DEFAULT_FORMATS, advice

    done = scriptid.ocr(
        index,
        out,
        format=format or DEFAULT_FORMATS,
        languages=languages or (),
        catalogue=catalogue,
        routes=routes,
        document=document or None,
        redo=redo,
        workers=workers,
        scheduler=scheduler,
        rate=rate,
        progress=True,
    )
    for failure in done.first_failures:
        say(f"Failed: {failure.source}, page {failure.page}: {failure.error}")
    if done.not_stored:
        say(f"The text is in {out}, but not all of it in the index: {done.not_stored}")
    if as_json:
        print(json.dumps(asdict(done)))
    else:
        print(f"Pages: {done.pages_read:,} read, {done.pages_unchanged:,} unchanged", end=", ")
        print(f"{done.pages_failed:,} failed")
        if done.languages:
            print(f"Pages by language: {_counts(done.languages)}")
        if done.pdfs_written:
            print(f"PDFs written: {done.pdfs_written:,}")
        for name, pages in done.left.items():
            print(f"Not for Tesseract, wholly or in part: {pages:,} in `route`'s list {name}")
        if done.missing:
            print(f"Pages that lack a model: {_counts(done.missing)}")
            print(f"Run again to read them better. {advice(done.missing)}")
    if done.pages_failed:
        raise Exit(SOME_FAILED)


def _counts(counts: dict[str, int]) -> str:
    ranked = sorted(counts, key=lambda name: -counts[name])
    return ", ".join(f"{name} {counts[name]:,}" for name in ranked)
