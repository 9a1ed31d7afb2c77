"""`scriptid correct` and `scriptid corrections`: make, undo and list corrections."""

from collections import Counter
from typing import Annotated

from typer import Argument, Option

import scriptid
from scriptid.cli.arguments import FormatOption, Index, Output
from scriptid.cli.text import say
from scriptid.errors import UsageError
from scriptid.scripts import parse_script, script_name

# The printed table of corrections has those of these columns that are not empty.
TABLE_COLUMNS = (
    *("document", "document_page", "script", "handwritten", "rotation"),
    *("line", "x", "y", "width", "height", "source_changed", "author", "made", "step", "undoes"),
)


def correct(
    index: Index,
    document: Annotated[
        str, Argument(metavar="DOCUMENT", help="The document's name, as `query` shows it.")
    ],
    pages: Annotated[
        str, Argument(metavar="PAGES", help="A page's number, a range such as 3-40, or all.")
    ],
    script: Annotated[str | None, Argument(metavar="[SCRIPT]", help="The right script.")] = None,
    handwritten: Annotated[
        bool | None,
        Option("--handwritten/--printed", help="Mark the text as handwritten or as printed."),
    ] = None,
    rotation: Annotated[
        int | None,
        Option(metavar="DEGREES", help="How far clockwise the scan is turned: 0, 90, 180 or 270."),
    ] = None,
    line: Annotated[
        int | None,
        Option(
            metavar="ORDER",
            help="Correct only one line. Give its `order`, as `query --level line` shows it.",
        ),
    ] = None,
    box: Annotated[
        str | None, Option(metavar="X,Y,WIDTH,HEIGHT", help="Correct only what lies in this box.")
    ] = None,
    author: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Who makes the correction. The default is your user name. With --undo, only a "
            "step of this author is taken back.",
        ),
    ] = None,
    undo: Annotated[bool, Option("--undo", help="Take back the pages' last correction.")] = False,
) -> None:
    """Correct the labels of some pages, or of a part of one. No model overrides a correction.

    \b
    Example:
      scriptid correct scans-index/ books/gita.pdf 12 bengali --line 3
      scriptid correct scans-index/ manuscripts/or-112 all --handwritten
    """
    has_label = any(label is not None for label in (script, handwritten, rotation))
    if undo == has_label:  # both, or neither
        raise UsageError(
            "Name the right script, --handwritten, --printed or --rotation, or else pass --undo."
        )
    try:
        box_numbers = None if box is None else [int(number) for number in box.split(",")]
    except ValueError:
        raise UsageError("--box takes four whole numbers, such as 120,80,900,40.") from None
    done = scriptid.correct(
        index,
        document,
        pages,
        script,
        handwritten=handwritten,
        rotation=rotation,
        box=box_numbers,
        line=line,
        author=author,
    )
    if not done.revisions:
        by_author = f" by {author}" if author else ""
        say(f"There is no correction{by_author} to undo.")
    else:
        message = f"Pages {'restored' if undo else 'corrected'}: {len(done.revisions):,}."
        if not undo:
            message += f" Marked as: {_labels_in_words(script, handwritten, rotation)}."
        if done.copies:
            message += f" Exact copies elsewhere that changed too: {done.copies:,}."
        for reason, count in Counter(done.left_out.values()).items():
            message += f" Left out as {reason}: {count:,}."
        say(message)
    if done.warning:
        say(done.warning)


def _labels_in_words(script: str | None, handwritten: bool | None, rotation: int | None) -> str:
    """Repeat a correction as it was understood, like "Bengali (Beng), handwritten"."""
    labels = []
    if script is not None:
        labels.append(script_name(parse_script(script)))
    if handwritten is not None:
        labels.append("handwritten" if handwritten else "printed")
    if rotation is not None:
        labels.append(f"turned {rotation} degrees clockwise" if rotation else "upright")
    return ", ".join(labels)


def corrections(
    index: Index,
    history: Annotated[
        bool, Option("--history", help="Also list corrections that were undone or replaced.")
    ] = False,
    format: FormatOption = None,
    output: Output = None,
) -> None:
    """List an index's corrections. As CSV or JSON Lines, `train` and `evaluate` can read them.

    \b
    Example:
      scriptid corrections scans-index/ --output labels.csv
    """
    from scriptid.cli.formats import write_rows

    rows = scriptid.corrections(index, history=history)
    with_values = {name for name in rows.column_names if rows[name].null_count < len(rows)}
    if not any(rows["source_changed"].to_pylist()):
        with_values.discard("source_changed")
    shown = [name for name in TABLE_COLUMNS if name in with_values]
    if not write_rows(rows.to_reader(), format, output, index, column_sets=[shown]):
        say("The index has no corrections.")
