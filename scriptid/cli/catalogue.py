"""`scriptid catalogue`: compares catalogue records with the scripts that were found."""

from typing import Annotated

from typer import Argument, Exit, Option

import scriptid
from scriptid.cli.arguments import SOME_FAILED, FormatOption, Index, Output
from scriptid.cli.text import say
from scriptid.errors import UsageError


def catalogue(
    index: Index,
    records: Annotated[
        str,
        Argument(
            metavar="RECORDS",
            help="MARC 21 or MARCXML, or CSV with a column `document` or `item` and a column "
            "`language` or `script`.",
        ),
    ],
    match: Annotated[
        str | None,
        Option(
            "--match",
            "--field",
            metavar="FIELD",
            help="The MARC field, such as 035a, or CSV column that names a document. Default: 001.",
        ),
    ] = None,
    updated: Annotated[
        str | None,
        Option(
            metavar="FILE",
            help="Write a copy of the MARC records here. Where the pages agree with a record, "
            "their scripts are added in 546 $b.",
        ),
    ] = None,
    trust_model: Annotated[
        bool,
        Option(
            "--trust-model",
            help="With --updated, also add printed scripts that the model is sure of, whatever "
            "the record says.",
        ),
    ] = False,
    format: FormatOption = None,
    output: Output = None,
) -> None:
    """List the documents whose pages disagree with their catalogued language or script.

    \b
    Example:
      scriptid catalogue scans-index/ catalogue.csv --output to-check.csv
      scriptid catalogue scans-index/ records.mrc --updated with-scripts.mrc
    """
    from scriptid.cli.formats import write_rows
    from scriptid.exports.catalogue.check import DAMAGED, NOT_IN_INDEX
    from scriptid.storage import absolute, same_file

    for other in filter(None, (records, updated)):
        if output and (same_file(output, other) or absolute(output) == absolute(other)):
            raise UsageError(
                f"The findings would take the place of {other}. Name another --output."
            )
    findings = scriptid.catalogue(
        index, records, match=match, updated=updated, trust_model=trust_model
    )
    if not write_rows(findings.to_reader(), format, output, index):
        say("Every document agrees with the catalogue.")
    texts = findings["finding"].to_pylist()
    if updated:
        say(f"Records updated: {sum(text.startswith('updated') for text in texts):,}")
    if unmatched := texts.count(NOT_IN_INDEX):
        say(
            f"Records that name no document of the index: {unmatched:,}. If another field or "
            "column has the name, pass it with --match, such as --match 035a."
        )
    if damaged := sum(text.startswith(DAMAGED) for text in texts):
        say(f"Damaged records, listed by position and left as they are: {damaged:,}")
        raise Exit(SOME_FAILED)
