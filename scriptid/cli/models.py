import json
from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

import scriptid
from scriptid.cli.arguments import Json
from scriptid.cli.text import print_table, say
from scriptid.errors import UsageError


def models(
    index: Annotated[str | None, Argument(metavar="[INDEX]", help="A folder or s3:// URL.")] = None,
    drop: Annotated[
        str | None, Option(metavar="FINGERPRINT", help="Delete this old model's results.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List an index's models with their share of its pages, or else name the shipped model.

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
        rows = ((m.fingerprint, m.pages, f"{m.share:.1%}", m.results, m.is_own) for m in held)
        print_table(("model", "pages", "share", "results kept", "for new pages"), rows)
