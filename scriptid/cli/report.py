"""`scriptid report`: writes an overview of an index as HTML."""

from typing import Annotated

from typer import Argument, Option

import scriptid
from scriptid.cli.arguments import Index


def report(
    index: Index,
    file: Annotated[str, Argument(metavar="FILE", help="The HTML file to write.")],
    title: Annotated[
        str | None,
        Option(metavar="TEXT", help="The report's title. The default is the archive's name."),
    ] = None,
    routes: Annotated[
        str | None,
        Option(
            metavar="FILE",
            help="Estimate the time for OCR with this table of engines, as `ocr` takes it.",
        ),
    ] = None,
    pictures: Annotated[
        bool | None,
        Option(
            help="Show pictures of a few lines in each main script. This is the default, unless "
            "the index was made with --no-samples."
        ),
    ] = None,
) -> None:
    """Write an overview of the archive as one HTML file, to send or to print.

    \b
    Example:
      scriptid report scans-index/ report.html
    """
    scriptid.report(index, file, title=title, routes=routes, pictures=pictures)
    print(f"Report written: {file}")
