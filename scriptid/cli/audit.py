"""`scriptid audit`: checks the text that came with the scans."""

from typing import Any

from typer import Exit

import scriptid
from scriptid.cli.arguments import SOME_FAILED, FormatOption, Index, Output, with_options
from scriptid.cli.text import say
from scriptid.recognition.audit.options import AuditOptions


@with_options(AuditOptions)
def audit(index: Index, format: FormatOption = None, output: Output = None, **options: Any) -> None:
    """List the pages whose existing text is in other scripts than their image shows.

    The text is a PDF's text layer, or ALTO, hOCR, PAGE or plain text beside the scan. No OCR is
    run. Exits with 3 if some text could not be read.

    \b
    Example:
      scriptid audit scans-index/ --format csv
    """
    from scriptid.cli.formats import write_rows

    report = scriptid.audit(index, progress=True, **options)
    write_rows(report.rows.to_reader(), format, output, index)
    say(str(report))
    for failure in report.first_failures:
        say(f"  {failure}")
    if report.has_failures:
        raise Exit(SOME_FAILED)
