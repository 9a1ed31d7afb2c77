from typing import Annotated

from typer import Exit, Option

import scriptid
from scriptid.cli.arguments import SOME_FAILED, Documents, Index, Out
from scriptid.cli.text import say
from scriptid.exports.formats import FORMATS


def export(
    index: Index,
    out: Out,
    format: Annotated[str, Option(metavar=f"[{'|'.join(FORMATS)}]", help="The format to write.")],
    document: Documents = None,
    images: Annotated[
        bool,
        Option("--images", help="Also write the images and a METS file: an OCR-D workspace."),
    ] = False,
) -> None:
    """Write the pages or documents of an index in a format that library systems take in.

    \b
    Example:
      scriptid export scans-index/ page-xml/ --format page --images
    """
    done = scriptid.export(index, out, format=format, document=document or None, images=images)
    print(f"Files written: {done.files:,}")
    if done.pages_failed:
        say(f"{done.pages_failed:,} failed pages are left out. `query --failed` lists them.")
    if done.pages_without_text:
        say(f"{done.pages_without_text:,} pages have no text in the index. `ocr` reads them.")
    for failure in done.first_unread:
        say(f"Failed: {failure.source}, page {failure.page}: {failure.error}")
    if done.scans_unread:
        say(f"{done.scans_unread:,} pages are left out, as their scans could not be read.")
        raise Exit(SOME_FAILED)
