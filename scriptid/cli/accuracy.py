import json
from dataclasses import asdict
from typing import Annotated

from typer import Option

import scriptid
from scriptid.cli.arguments import FormatOption, Index, Json, Output
from scriptid.cli.text import print_table, say
from scriptid.errors import UsageError
from scriptid.scripts import script_name

HOW_TO_CHECK = "Check them under Accuracy in `scriptid serve`, or list them with --pending."


def accuracy(
    index: Index,
    draw: Annotated[
        int | None, Option(metavar="N", min=1, help="Add N random pages to the sample.")
    ] = None,
    pending: Annotated[
        bool, Option("--pending", help="List the drawn pages that are not yet checked.")
    ] = False,
    model: Annotated[
        str | None,
        Option(metavar="M", help="Measure this model: a fingerprint, a folder, or `default`."),
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Make --draw repeatable.")] = None,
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
    from scriptid.assessment.wording import count_in_words, rate_in_words, statement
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
