"""`scriptid accuracy`: draws a sample of pages to check, and prints the error rates on it."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Option

import scriptid
from scriptid.cli.arguments import MODEL_HELP, FormatOption, Index, Json, Output
from scriptid.cli.text import print_table, say
from scriptid.errors import UsageError
from scriptid.scripts import script_name

if TYPE_CHECKING:
    from scriptid.assessment.measuring import Accuracy

HOW_TO_CHECK = "Check them under Accuracy in `scriptid serve`, or list them with --pending."


def accuracy(
    index: Index,
    draw: Annotated[
        int | None, Option(metavar="N", min=1, help="Draw N more random pages to check.")
    ] = None,
    pending: Annotated[
        bool, Option("--pending", help="List the drawn pages that are not yet checked.")
    ] = False,
    model: Annotated[
        str | None,
        Option(metavar="M", help=f"Measure this model. {MODEL_HELP}"),
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Draw the same pages each time.")] = None,
    as_json: Json = False,
    format: FormatOption = None,
    output: Output = None,
) -> None:
    """Measure how often the model is right on this archive, from a sample that people check.

    \b
    Example:
      scriptid accuracy scans-index/ --draw 400
      scriptid serve scans-index/
      scriptid accuracy scans-index/
    """

    from scriptid.cli.formats import write_rows

    if pending and (model or as_json):
        raise UsageError("--pending lists pages, so it takes --format, and not --model or --json.")
    if not pending and (format or output):
        raise UsageError("--format and --output are for --pending. The rates come with --json.")
    if pending:
        if draw:
            scriptid.accuracy(index, draw=draw, seed=seed)
        if not write_rows(scriptid.pending_checks(index).to_reader(), format, output, index):
            say("No drawn page is waiting to be checked.")
        return

    found = scriptid.accuracy(index, draw=draw, model=model, seed=seed)
    if as_json:
        print(json.dumps(asdict(found)))
    elif draw:
        print(f"Pages to check: {found.pending:,}. {HOW_TO_CHECK if found.pending else ''}".strip())
    else:
        _print_rates(found)


def _print_rates(found: "Accuracy") -> None:
    """Print the rates for the whole archive and for each script, and what to do next."""
    from scriptid.assessment.wording import count_in_words, rate_in_words, statement

    print(*statement(found), sep="\n")
    if found.scripts:
        print()
        header = "script", "labelled", "checked", "script right", "writing right", "true pages"
        rows = (
            (
                script_name(each.code),
                each.labelled,
                each.script.checked,
                rate_in_words(each.script),
                rate_in_words(each.handwritten),
                count_in_words(each.pages),
            )
            for each in found.scripts
        )
        print_table(header, rows)
    if found.pending:
        say(HOW_TO_CHECK)
    elif not found.checked:
        say("Draw a sample with --draw 400.")
