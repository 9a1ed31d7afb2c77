from typing import Annotated

from typer import Argument, Option

import scriptid
from scriptid.cli.arguments import Index


def report(
    index: Index,
    file: Annotated[str, Argument(metavar="FILE", help="The HTML file to write.")],
    title: Annotated[
        str | None, Option(metavar="TEXT", help="The default is the archive's name.")
    ] = None,
    routes: Annotated[
        str | None, Option(metavar="FILE", help="The route table for the estimate of OCR time.")
    ] = None,
    pictures: Annotated[
        bool | None,
        Option(help="Show a few lines of each main script. It is off after `index --no-samples`."),
    ] = None,
) -> None:
    """Write an overview of the archive as one HTML file, to send or to print.

    \b
    Example:
      scriptid report scans-index/ report.html
    """
    scriptid.report(index, file, title=title, routes=routes, pictures=pictures)
    print(f"Report written: {file}")
