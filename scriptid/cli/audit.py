from typer import Exit

import scriptid
from scriptid.cli.arguments import (
    SOME_FAILED,
    Documents,
    FormatOption,
    Index,
    Output,
    Rate,
    Scheduler,
    Workers,
)
from scriptid.cli.text import say
from scriptid.storage.web import RATE


def audit(
    index: Index,
    document: Documents = None,
    format: FormatOption = None,
    output: Output = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    rate: Rate = RATE,
) -> None:
    """List the pages whose existing text is not in the scripts of their image.

    The text is a PDF's text layer, or ALTO, hOCR, PAGE or plain text beside the scan. No OCR is
    run. Exits with 3 if some text could not be read.

    \b
    Example:
      scriptid audit scans-index/ --format csv
    """
    from scriptid.cli.formats import write_rows

    report = scriptid.audit(
        index, document=document, workers=workers, scheduler=scheduler, rate=rate, progress=True
    )
    write_rows(report.rows.to_reader(), format, output, index)
    say(
        f"{len(report.rows):,} of {report.pages_compared:,} pages disagree with their text. "
        f"Not compared: {report.pages_without_text:,} with no text, "
        f"{report.pages_without_script:,} with no known script, {report.pages_failed:,} failed."
    )
    for failure in report.first_failures:
        say(f"  {failure}")
    if report.pages_failed:
        raise Exit(SOME_FAILED)
