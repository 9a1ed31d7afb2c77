from collections import Counter
from typing import Annotated

from typer import Argument, Option

import scriptid
from scriptid.cli.arguments import FormatOption, Index, Output
from scriptid.cli.text import say
from scriptid.errors import UsageError


def correct(
    index: Index,
    document: Annotated[str, Argument(metavar="DOCUMENT", help="As `query` shows it.")],
    pages: Annotated[
        str, Argument(metavar="PAGES", help="A page's number, a range such as 3-40, or all.")
    ],
    script: Annotated[str | None, Argument(metavar="[SCRIPT]", help="The right script.")] = None,
    handwritten: Annotated[
        bool | None, Option("--handwritten/--printed", help="Say which the text is.")
    ] = None,
    rotation: Annotated[
        int | None,
        Option(metavar="DEGREES", help="How far clockwise the scan is turned: 0, 90, 180 or 270."),
    ] = None,
    line: Annotated[
        int | None, Option(metavar="ORDER", help="Correct only the line with this order.")
    ] = None,
    box: Annotated[
        str | None, Option(metavar="X,Y,WIDTH,HEIGHT", help="Correct only what lies in this box.")
    ] = None,
    author: Annotated[
        str | None, Option(metavar="NAME", help="Who says so. The default is your user name.")
    ] = None,
    undo: Annotated[bool, Option("--undo", help="Take back the pages' last correction.")] = False,
) -> None:
    """Overrule every model on some pages, or on a part of one.

    \b
    Example:
      scriptid correct scans-index/ books/gita.pdf 12 bengali --line 3
      scriptid correct scans-index/ manuscripts/or-112 all --handwritten
    """
    if undo != ({script, handwritten, rotation} == {None}):
        raise UsageError(
            "Name the right script, --handwritten, --printed or --rotation, or else pass --undo."
        )
    try:
        corners = None if box is None else [int(number) for number in box.split(",")]
    except ValueError:
        raise UsageError("--box takes four whole numbers, such as 120,80,900,40.") from None
    done = scriptid.correct(
        *(index, document, pages, script),
        handwritten=handwritten,
        rotation=rotation,
        box=corners,
        line=line,
        author=author,
    )
    if not done.revisions:
        say("There is no correction to undo.")
    else:
        left = (f" Left out as {why}: {n:,}." for why, n in Counter(done.left_out.values()).items())
        say(f"Pages {'restored' if undo else 'corrected'}: {len(done.revisions):,}.{''.join(left)}")
    if done.warning:
        say(done.warning)


def corrections(
    index: Index,
    history: Annotated[
        bool, Option("--history", help="List every step, also those that no longer count.")
    ] = False,
    format: FormatOption = None,
    output: Output = None,
) -> None:
    """List an index's corrections. As CSV or JSON Lines they are a LABELS file.

    \b
    Example:
      scriptid corrections scans-index/ --output labels.csv
    """
    from scriptid.cli.formats import write_rows

    rows = scriptid.corrections(index, history=history)
    if not write_rows(rows.to_reader(), format, output, index):
        say("The index has no corrections.")
