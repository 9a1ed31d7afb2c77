"""`scriptid query`: lists or counts the rows of an index."""

from contextlib import ExitStack
from typing import Annotated, Literal

from typer import Option

import scriptid
from scriptid.cli.arguments import Documents, FormatOption, Index, Output
from scriptid.cli.text import say
from scriptid.errors import UsageError


def query(
    index: Index,
    script: Annotated[
        list[str] | None,
        Option(
            metavar="S", help="Keep rows with any of these scripts, such as Deva or bangla,tamil."
        ),
    ] = None,
    all_scripts: Annotated[
        bool, Option("--all", help="Keep only rows with every --script.")
    ] = False,
    main: Annotated[
        bool, Option("--main", help="Compare --script with the main script only.")
    ] = False,
    level: Annotated[
        Literal["document", "page", "block", "line", "word"], Option(help="What a row stands for.")
    ] = "page",
    min_confidence: Annotated[
        float | None,
        Option(metavar="C", min=0, max=1, help="Keep rows with at least this confidence."),
    ] = None,
    min_share: Annotated[
        float | None,
        Option(
            metavar="SHARE",
            min=0,
            max=1,
            help="Count a script only if it has at least this share of the text. For documents, "
            "this alone then decides which scripts are listed.",
        ),
    ] = None,
    document: Documents = None,
    handwritten: Annotated[
        bool | None, Option("--handwritten/--printed", help="Keep only handwriting, or only print.")
    ] = None,
    rotation: Annotated[
        int | None, Option(metavar="DEGREES", help="Keep pages turned by 0, 90, 180 or 270.")
    ] = None,
    mixed: Annotated[bool, Option("--mixed", help="Keep pages with several scripts.")] = False,
    doubtful: Annotated[
        bool, Option("--doubtful", help="Keep rows with a confidence below 0.9.")
    ] = False,
    failed: Annotated[bool, Option("--failed", help="Keep the failed pages.")] = False,
    unreadable: Annotated[
        bool, Option("--unreadable", help="Keep the pages that OCR read too badly to publish.")
    ] = False,
    count: Annotated[bool, Option("--count", help="Print how many rows match.")] = False,
    count_by: Annotated[
        str | None, Option(metavar="COLUMN", help="Count the rows for each value of this column.")
    ] = None,
    sql: Annotated[
        str | None,
        Option(
            metavar="SELECT", help="Run this SQL on the tables documents, pages, regions and text."
        ),
    ] = None,
    skipped: Annotated[
        bool, Option("--skipped", help="List the files that gave no page, with the reasons.")
    ] = False,
    format: FormatOption = None,
    output: Output = None,
) -> None:
    """List or count an index's documents, pages or regions.

    \b
    Example:
      scriptid query scans-index/ --script tamil --min-confidence 0.9 --output tamil.csv
    """
    from scriptid.cli.formats import TABLE_COLUMNS, UNREADABLE_COLUMNS, write_rows
    from scriptid.index.queries.filters import Filters, has_any

    filters: Filters = {
        "script": ",".join(script) if script else None,
        "all_scripts": all_scripts,
        "main": main,
        "min_confidence": min_confidence,
        "min_share": min_share,
        "document": document or None,
        "rotation": rotation,
        "mixed": mixed,
        "doubtful": doubtful,
        "failed": failed,
        "unreadable": unreadable,
        "handwritten": handwritten,
    }
    has_query_options = has_any(filters) or level != "page" or count or bool(count_by)
    if [has_query_options, skipped, sql is not None].count(True) > 1:
        raise UsageError(
            "--sql and --skipped cannot be combined with each other, or with filters, --level or "
            "--count. With --sql, put the filter in a WHERE clause."
        )

    with ExitStack() as stack:
        if skipped:
            batches = scriptid.skipped(index).to_reader()
        elif sql is not None:
            batches = stack.enter_context(scriptid.stream_sql(index, sql))
        elif count or count_by:
            counted = scriptid.count(index, level=level, by=count_by, **filters)
            if not (count_by or format or output):
                print(counted["count"][0].as_py())
                return
            batches = counted.to_reader()
        else:
            batches = stack.enter_context(scriptid.stream(index, level=level, **filters))
        column_sets = (UNREADABLE_COLUMNS, *TABLE_COLUMNS) if unreadable else TABLE_COLUMNS
        has_rows = write_rows(
            batches, format, output, index, column_sets=() if sql is not None else column_sets
        )
    if not has_rows:
        hint = " Words are indexed only with `index --words`." if level == "word" else ""
        if unreadable:
            hint += " A page is unreadable only once `ocr` has tried it."
        say(f"Nothing matches.{hint}")
