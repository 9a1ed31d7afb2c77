"""`scriptid ocr`: reads the text of an index's pages, and prints a summary or a forecast."""

import json
from dataclasses import asdict
from typing import Any

from typer import Exit

import scriptid
from scriptid.cli.arguments import SOME_FAILED, Index, Json, Out, with_options
from scriptid.cli.text import print_table, printable, say
from scriptid.recognition.options import Forecast, OcrOptions, OcrSummary, advice


@with_options(OcrOptions)
def ocr(index: Index, out: Out, as_json: Json = False, **options: Any) -> None:
    """Read the text of each page, with the right OCR model for each word's script and language.

    The text goes into files in OUT, and into the index for `search`. Run the same command again to
    resume, or to read what has changed. Files in OUT that you have edited or added are left alone.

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
    elif done.forecast:
        _print_forecast(done.forecast)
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
    for line in (*done.about_hard_pages(), *done.about_files()):
        print(printable(line))


def _print_forecast(forecast: Forecast) -> None:
    """Print what a dry run expects, in all and for each route."""
    print(f"Pages to read: {forecast.pages_to_read:,}")
    print(f"CPU time for Tesseract, roughly: {_cpu_time(forecast.core_hours)}")
    print(f"Pages that would be sent away, roughly: {forecast.pages_sent_away:,}")
    if not forecast.routes:
        return
    print()
    header = "route", "kind", "pages", "more if unreadable", "most in a run", "CPU time"
    rows = (
        (
            name,
            route.kind,
            route.pages,
            round(route.more_expected) or None,
            route.max_pages,
            _cpu_time(route.core_hours) if route.core_hours else None,
        )
        for name, route in forecast.routes.items()
    )
    print_table(header, rows)
    print()
    print(
        "A page counts under each route that it takes. Unlike `route` and the report, this counts"
    )
    print(
        "only pages that are still to be read, and `ocr` tries doubtful and handwritten ones too."
    )


def _cpu_time(core_hours: float) -> str:
    from scriptid.reporting.wording import duration  # slow to import

    if core_hours >= 2:
        return f"{core_hours:,.0f} core-hours"
    return duration(core_hours * 3600) if core_hours else "none"


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())
