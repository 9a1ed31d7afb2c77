from typing import Annotated

from typer import Argument, Option

import scriptid
from scriptid.cli.arguments import FormatOption, Index, Output
from scriptid.cli.text import say
from scriptid.errors import UsageError


def correct(
    index: Index,
    document: Annotated[str, Argument(metavar="DOCUMENT", help="As `query` shows it.")],
    page: Annotated[int, Argument(metavar="PAGE", help="Its number in the document.")],
    script: Annotated[str | None, Argument(metavar="[SCRIPT]", help="The right script.")] = None,
    line: Annotated[
        int | None, Option(metavar="ORDER", help="Correct only the line with this order.")
    ] = None,
    box: Annotated[
        str | None, Option(metavar="X,Y,WIDTH,HEIGHT", help="Correct only what lies in this box.")
    ] = None,
    undo: Annotated[bool, Option("--undo", help="Take back the page's corrections.")] = False,
) -> None:
    """Overrule every model on a page, or on a part of it.

    \b
    Example:
      scriptid correct scans-index/ books/gita.pdf 12 bengali --line 3
    """
    if undo == (script is not None):
        raise UsageError("Name the right script, or else pass --undo.")
    try:
        corners = None if box is None else [int(number) for number in box.split(",")]
    except ValueError:
        raise UsageError("--box takes four whole numbers, such as 120,80,900,40.") from None
    scriptid.correct(index, document, page, script, box=corners, line=line)


def corrections(index: Index, format: FormatOption = None, output: Output = None) -> None:
    """List an index's corrections. As CSV or JSON Lines they are a LABELS file.

    \b
    Example:
      scriptid corrections scans-index/ --output labels.csv
    """
    from scriptid.cli.formats import write_rows

    if not write_rows(scriptid.corrections(index).to_reader(), format, output, index):
        say("The index has no corrections.")
