"""The arguments and options that several commands take."""

from typing import Annotated, Literal

from typer import Argument, Option

SOME_FAILED = 3  # the exit status of a command that finished, but not with every page

Index = Annotated[str, Argument(metavar="INDEX", help="The index: a folder or an s3:// URL.")]
Out = Annotated[str, Argument(metavar="OUT", help="A new folder, or an s3:// URL.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Expect = Annotated[
    str | None,
    Option(
        metavar="SCRIPTS", help="The scripts to expect, such as Deva,Latn. Others can still win."
    ),
]
Workers = Annotated[
    int | None, Option(metavar="N", help="Local worker processes. The default is one a core.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Use the Dask cluster with this scheduler.")
]
Rate = Annotated[
    float,
    Option(metavar="N", help="Requests a second to one web server, from all workers together."),
]
Labels = Annotated[
    str, Argument(metavar="LABELS", help="CSV or JSON Lines with the columns file and script.")
]
Format = Literal["table", "jsonl", "csv", "parquet"]
FormatOption = Annotated[
    Format | None, Option(help="The default is a table, or what --output's name ends in.")
]
Output = Annotated[str | None, Option(metavar="FILE", help="Write to a file or URL.")]
Documents = Annotated[
    list[str] | None, Option(metavar="PATTERN", help="Keep only such documents. May be repeated.")
]
