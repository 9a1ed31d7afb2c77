from typing import Annotated

from typer import Argument, Option

import scriptid
from scriptid.cli.arguments import Documents, Index
from scriptid.cli.text import say
from scriptid.exports.formats import FORMATS


def export(
    index: Index,
    out: Annotated[str, Argument(metavar="OUT", help="A new folder, or an s3:// URL.")],
    format: Annotated[str, Option(metavar=f"[{'|'.join(FORMATS)}]", help="The format to write.")],
    document: Documents = None,
) -> None:
    """Write the pages or documents of an index in a format that library systems take in.

    \b
    Example:
      scriptid export scans-index/ page-xml/ --format page
    """
    done = scriptid.export(index, out, format=format, document=document or None)
    print(f"Files written: {done.files:,}")
    if done.pages_failed:
        say(f"{done.pages_failed:,} failed pages have no file. `query --failed` lists them.")
