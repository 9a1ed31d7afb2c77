import sys
from contextlib import ExitStack
from pathlib import PurePath
from typing import Annotated, Literal, get_args

from typer import Option

import scriptid
from scriptid.cli.arguments import Index
from scriptid.cli.text import say
from scriptid.errors import UsageError

Format = Literal["table", "jsonl", "csv", "parquet"]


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
    format: Annotated[
        Format | None, Option(help="The default is a table, or what --output's name ends in.")
    ] = None,
    output: Annotated[str | None, Option(metavar="FILE", help="Write to a file or URL.")] = None,
) -> None:
    """List an index's documents, pages or regions.

    \b
    Example:
      scriptid query scans-index/ --script tamil --min-confidence 0.9 --output tamil.csv
    """
    from scriptid.cli.formats import output_file, write

    ending = PurePath(output or "").suffix[1:].lower()
    chosen = format or (ending if ending in get_args(Format) else "table")
    if chosen == "parquet" and not output and sys.stdout.isatty():
        raise UsageError("Parquet is not for a terminal. Name a file with --output.")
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
        sink = stack.enter_context(output_file(output, index)) if output else sys.stdout.buffer
        has_rows = write(batches, chosen, sink)
    if not has_rows:
        hint = " Words are indexed only with `index --words`." if level == "word" else ""
        say(f"Nothing matches.{hint}")
