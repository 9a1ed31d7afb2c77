"""`scriptid export`: writes an index in the formats of other systems."""

import json
from dataclasses import asdict
from typing import Any

from typer import Exit

import scriptid
from scriptid.cli.arguments import SOME_FAILED, Index, Json, Out, with_options
from scriptid.cli.text import printable, say
from scriptid.exports.options import ExportOptions


@with_options(ExportOptions)
def export(index: Index, out: Out, as_json: Json = False, **options: Any) -> None:
    """Write the pages or documents of an index in a format that library systems take in.

    The same command later writes only what has changed. Files in OUT that you have edited or added
    are left alone.

    \b
    Example:
      scriptid export scans-index/ page-xml/ --format page --images
    """
    done = scriptid.export(index, out, progress=True, **options)
    if as_json:
        print(json.dumps(asdict(done)))
    else:
        print(done, *map(printable, done.about_files()), sep="\n")
    if done.pages_failed:
        say(f"Failed pages left out: {done.pages_failed:,}. `query --failed` lists them.")
    if done.pages_without_text:
        say(
            f"Pages without text: {done.pages_without_text:,}. `ocr` has not read them, or could "
            "not: `query --unreadable` lists those that it read too badly."
        )
    for failure in done.first_unread:
        say(f"Failed: {failure}")
    if done.has_failures:
        say(f"Pages left out, as their scans could not be read: {done.scans_unread:,}.")
        raise Exit(SOME_FAILED)
