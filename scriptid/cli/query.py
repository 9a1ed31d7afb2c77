from contextlib import ExitStack
from typing import Annotated, Literal

from typer import Option

import scriptid
from scriptid.cli.arguments import FormatOption, Index, Output
from scriptid.cli.text import say
from scriptid.errors import UsageError


def query(
    index: Index,
    script: Annotated[
        str | None, Option(metavar="S", help="A code or a name, such as Deva or devanagari.")
    ] = None,
    level: Annotated[
        Literal["document", "page", "block", "line", "word"], Option(help="What a row stands for.")
    ] = "page",
    min_confidence: Annotated[
        float | None, Option(metavar="C", min=0, max=1, help="Keep rows at least this sure.")
    ] = None,
    min_share: Annotated[
        float | None,
        Option(
            metavar="SHARE",
            min=0,
            max=1,
            help="The share from which a script counts. In a document, the default is 0.05.",
        ),
    ] = None,
    failed: Annotated[bool, Option("--failed", help="List the failed pages.")] = False,
    skipped: Annotated[
        bool, Option("--skipped", help="List the files that gave no page, with the reasons.")
    ] = False,
    format: FormatOption = None,
    output: Output = None,
) -> None:
    """List an index's documents, pages or regions.

    \b
    Example:
      scriptid query scans-index/ --script tamil --min-confidence 0.9 --output tamil.csv
    """
    from scriptid.cli.formats import write_rows

    if skipped and (failed or level != "page" or {script, min_confidence, min_share} != {None}):
        raise UsageError("--skipped lists files, so it goes with --format and --output only.")

    with ExitStack() as stack:
        if skipped:
            batches = scriptid.skipped(index).to_reader()
        else:
            found = scriptid.stream(
                index,
                script=script,
                level=level,
                min_confidence=min_confidence,
                min_share=min_share,
                failed=failed,
            )
            batches = stack.enter_context(found)
        has_rows = write_rows(batches, format, output, index)
    if not has_rows:
        hint = " Words are indexed only with `index --words`." if level == "word" else ""
        say(f"Nothing matches.{hint}")
