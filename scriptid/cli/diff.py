import json
from typing import Annotated

from typer import Argument, Option

import scriptid
from scriptid.cli.arguments import Index, Json
from scriptid.cli.text import print_table, say

NAMES = "A fingerprint, a model's folder, or `default`."


def diff(
    index: Index,
    old: Annotated[str, Argument(metavar="OLD_MODEL", help=NAMES)],
    new: Annotated[str, Argument(metavar="NEW_MODEL", help=NAMES)],
    as_json: Json = False,
    limit: Annotated[int, Option(metavar="N", min=0, help="Changed pages to print.")] = 50,
    output: Annotated[
        str | None, Option(metavar="FILE", help="Write all changed pages, as CSV or Parquet.")
    ] = None,
) -> None:
    """Show what a new model changed, on the pages that both models have analysed.

    \b
    Example:
      scriptid diff scans-index/ default our-model/
    """
    from scriptid.cli.formats import write_rows

    found = scriptid.diff(index, old, new)
    moves, changed = found.moves.to_pylist(), found.changed[:limit].to_pylist()
    if output:
        write_rows(found.changed.to_reader(), None, output, index)
    if as_json:
        print(json.dumps(vars(found) | {"moves": moves, "changed": changed}))
    else:
        print(f"Pages: {found.pages_changed:,} of {found.pages:,} changed their main script")
        print(f"Lines: {found.lines_changed:,} of {found.lines:,} changed", end="; ")
        print(f"{found.lines_lost:,} lost, {found.lines_gained:,} gained")
        for rows in filter(None, (moves, changed)):
            names = [name for name in rows[0] if name != "page_id"]
            print()
            print_table(names, ([row[name] for name in names] for row in rows))
    if found.pages_changed > limit and not output:
        say(f"These are the {limit:,} most confident changes. --output writes them all.")
