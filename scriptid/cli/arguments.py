"""The arguments and options that several commands take."""

from collections import Counter
from collections.abc import Callable
from dataclasses import Field, fields
from inspect import Parameter, Signature
from typing import Annotated, Any, Literal, TypeVar

from typer import Argument, Option
from typer.core import TyperCommand, TyperOption

from scriptid.errors import UsageError
from scriptid.jobs.options import DOCUMENT_HELP, JobOptions

Command = TypeVar("Command", bound=Callable[..., Any])

SOME_FAILED = 3  # the exit status of a command that finished, but in which some pages failed
MODEL_HELP = "Give its folder, `default` for the shipped one, or its fingerprint from `models`."

Index = Annotated[str, Argument(metavar="INDEX", help="The index: a folder or an s3:// URL.")]
Out = Annotated[str, Argument(metavar="OUT", help="The folder to write to, or an s3:// URL.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Expect = Annotated[
    str | None,
    Option(
        metavar="SCRIPTS",
        help="Favour these scripts in close calls, such as Deva,Latn. Others are still found.",
    ),
]
Workers = Annotated[
    int | None, Option(metavar="N", help="Work in N processes. The default is one for each core.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Work on the Dask cluster with this scheduler.")
]
Rate = Annotated[
    float,
    Option(metavar="N", help="Send at most N requests a second to one web server."),
]
Labels = Annotated[
    str, Argument(metavar="LABELS", help="CSV or JSON Lines with the columns file and script.")
]
Format = Literal["table", "jsonl", "csv", "parquet"]
FormatOption = Annotated[
    Format | None, Option(help="The default is the extension of --output, or else a table.")
]
Output = Annotated[str | None, Option(metavar="FILE", help="Write to a file or URL.")]
Documents = Annotated[list[str] | None, Option(metavar="PATTERN", help=DOCUMENT_HELP)]


class StrictCommand(TyperCommand):
    """A command that refuses a second value for an option, where Typer would drop the first."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args([*args])
        for option, times in Counter(given).items():
            takes_one = isinstance(option, TyperOption) and not (option.multiple or option.is_flag)
            if takes_one and times > 1:
                raise UsageError(f"{option.opts[0]} can be given only once.")
        return super().parse_args(ctx, args)


def with_options(options: type[JobOptions]) -> Callable[[Command], Command]:
    """Return a decorator that adds a job's options to a command, as flags.

    Typer reads a command's signature, so the decorator replaces the command's last parameter,
    `**options`, by one parameter for each field that was declared with `option` or `flag`.
    """
    shared = {field.name for field in fields(JobOptions)}
    declared = [field for field in fields(options) if field.metadata]
    declared.sort(key=lambda field: field.name in shared)  # the help lists the job's own first

    def decorate(command: Command) -> Command:
        *parameters, _ = Signature.from_callable(command).parameters.values()
        command.__signature__ = Signature([*parameters, *map(_parameter, declared)])  # type: ignore[attr-defined]
        return command

    return decorate


def _parameter(field: Field[Any]) -> Parameter:
    """Return the parameter that Typer turns into the flag for one of a job's options."""
    # Naming the flag keeps Typer from adding a --no- form of it.
    flags = [f"--{field.name.replace('_', '-')}"] if field.default is False else []
    kind = Annotated[field.type, Option(*flags, **field.metadata)]  # type: ignore[name-defined]
    return Parameter(field.name, Parameter.KEYWORD_ONLY, default=field.default, annotation=kind)
