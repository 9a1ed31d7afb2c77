"""`scriptid stats`: prints an index's counts."""

import json
from dataclasses import asdict

import scriptid
from scriptid.cli.arguments import Index, Json
from scriptid.cli.text import print_table, printable
from scriptid.scripts import script_name


def stats(index: Index, as_json: Json = False) -> None:
    """Count an index's documents and pages by script.

    \b
    Example:
      scriptid stats scans-index/
    """
    found = scriptid.stats(index)
    if as_json:
        print(json.dumps(asdict(found)))
        return
    print(printable(f"Archive: {found.archive or 'none yet'}"))
    print(f"Documents: {found.documents:,}")
    print(f"Pages: {found.pages:,} ({found.pages_failed:,} failed)")
    if found.pages_unreadable:
        print(f"Pages that OCR could not read: {found.pages_unreadable:,}")
    for model, pages in found.models.items():
        print(printable(f"Pages by model {model}: {pages:,}"))
    print()
    header = "script", "main script of pages", "share", "found on pages", "main script of documents"
    rows = (
        (
            script_name(each.script),
            each.pages,
            None if each.share is None else f"{each.share:6.1%}",
            each.pages_with,
            each.documents,
        )
        for each in found.scripts
    )
    print_table(header, rows)
