"""`scriptid models`: lists an index's models, or deletes an old one's results."""

import json
from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

import scriptid
from scriptid.cli.arguments import Json
from scriptid.cli.text import print_table, say
from scriptid.errors import UsageError


def models(
    index: Annotated[
        str | None, Argument(metavar="[INDEX]", help="The index: a folder or an s3:// URL.")
    ] = None,
    drop: Annotated[
        str | None,
        Option(
            metavar="FINGERPRINT", help="Delete the stored results of a model that no page uses."
        ),
    ] = None,
    as_json: Json = False,
) -> None:
    """List the models that have labelled an index's pages, and how many pages each has.

    A model is known by its fingerprint, which is a hash of its files. Without an index, this prints
    the fingerprint of the shipped model.

    \b
    Example:
      scriptid models scans-index/
    """
    if index is None:
        if drop:
            raise UsageError("--drop needs the index to drop the results from.")
        shipped = scriptid.fingerprint_of("default")
        print(json.dumps({"fingerprint": shipped}) if as_json else f"default: {shipped}")
        return
    if drop:
        say(f"Results dropped: {scriptid.drop_model(index, drop):,}")
    held = scriptid.list_models(index)
    if as_json:
        print(*(json.dumps(asdict(model)) for model in held), sep="\n")
    else:
        rows = (
            (m.fingerprint, m.pages, f"{m.share:.1%}", m.results, m.is_own, m.name) for m in held
        )
        print_table(("model", "pages", "share", "results kept", "for new pages", "name"), rows)
