from typing import Annotated

from typer import Argument

import scriptid
from scriptid.cli.arguments import FormatOption, Index, Output
from scriptid.cli.text import say


def catalogue(
    index: Index,
    records: Annotated[
        str,
        Argument(metavar="CATALOGUE", help="CSV with document or item, and language or script."),
    ],
    format: FormatOption = None,
    output: Output = None,
) -> None:
    """List the documents whose pages disagree with their catalogued language or script.

    \b
    Example:
      scriptid catalogue scans-index/ catalogue.csv --output to-check.csv
    """
    from scriptid.cli.formats import write_rows

    if not write_rows(scriptid.check_catalogue(index, records).to_reader(), format, output, index):
        say("Every document agrees with the catalogue.")
