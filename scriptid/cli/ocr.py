"""`scriptid ocr`: the text of an index's pages."""

import json
from dataclasses import asdict
from typing import Any

from typer import Exit

import scriptid
from scriptid.cli.arguments import SOME_FAILED, Index, Json, Out, with_options
from scriptid.cli.text import printable, say
from scriptid.recognition.options import OcrOptions, OcrSummary, advice


@with_options(OcrOptions)
def ocr(index: Index, out: Out, as_json: Json = False, **options: Any) -> None:
    """Read each word with the model for its script and language, into files and the index.

    The same command resumes, and reads again what has changed. Files in OUT that you have edited
    or added are left alone.

    \b
    Example:
      scriptid ocr scans-index/ text/ --format txt,pdf --document 'books/*'
    """
    done = scriptid.ocr(index, out, progress=True, **options)
    for failure in done.first_failures:
        say(f"Failed: {failure}")
    if done.not_stored:
        say(f"The text is in {out}, but not all of it in the index: {done.not_stored}")
    if as_json:
        print(json.dumps(asdict(done)))
    else:
        _print_summary(done)
    if done.has_failures:
        raise Exit(SOME_FAILED)


def _print_summary(done: OcrSummary) -> None:
    print(done)
    if done.remembered:
        print(printable(f"As in earlier runs: {'; '.join(done.remembered)}"))
    if done.languages:
        print(f"Pages by language: {_counts(done.languages)}")
    if done.pdfs_written:
        print(f"PDFs written: {done.pdfs_written:,}")
    for name, pages in done.left.items():
        print(f"Not for Tesseract, wholly or in part: {pages:,} in `route`'s list {name}")
    if done.missing:
        print(f"Pages that lack a model: {_counts(done.missing)}")
        print(f"Run again to read them better. {advice(done.missing)}")
    for line in done.about_files():
        print(printable(line))


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())
