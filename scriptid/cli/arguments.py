"""The arguments and options that several commands take."""

from collections.abc import Callable
from dataclasses import fields
from inspect import Parameter, Signature
from typing import Annotated, Any, Literal, TypeVar

from typer import Argument, Option

from scriptid.jobs.options import JobOptions

Command = TypeVar("Command", bound=Callable[..., Any])

SOME_FAILED = 3  # the exit status of a command that finished, but not with every page

Index = Annotated[str, Argument(metavar="INDEX", help="The index: a folder or an s3:// URL.")]
Out = Annotated[str, Argument(metavar="OUT", help="The folder to write to, or an s3:// URL.")]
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


def with_options(options: type[JobOptions]) -> Callable[[Command], Command]:
    """Give a command that ends in `**options` a flag for each of the options that has help."""
    shared = {field.name for field in fields(JobOptions)}
    own_first = sorted(fields(options), key=lambda field: field.name in shared)

    def decorate(command: Command) -> Command:
        *parameters, _ = Signature.from_callable(command).parameters.values()
        for field in own_first:
            if not field.metadata:
                continue
            # Naming the flag keeps Typer from adding a --no- form of it.
            flags = [f"--{field.name.replace('_', '-')}"] if field.default is False else []
            kind = Annotated[field.type, Option(*flags, **field.metadata)]  # type: ignore[name-defined]
            parameters.append(
                Parameter(
                    field.name, Parameter.KEYWORD_ONLY, default=field.default, annotation=kind
                )
            )
        command.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
        return command

    return decorate
