"""`scriptid train`: teaches a model from labelled pages, and prints how much that helped."""

import json
from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

import scriptid
from scriptid.cli.arguments import Json, Labels
from scriptid.cli.text import print_table, printable, say
from scriptid.methods import METHODS
from scriptid.scripts import script_name


def train(
    labels: Labels,
    model: Annotated[str, Argument(metavar="MODEL", help="A new folder for the taught model.")],
    method: Annotated[
        str | None,
        Option(metavar="NAME", help=f"Train a published method instead: {', '.join(METHODS)}."),
    ] = None,
    as_json: Json = False,
) -> None:
    """Teach the shipped model your labelled pages or lines, in known scripts or new ones.

    \b
    Example:
      scriptid train labels.csv our-model/
      scriptid train labels.csv gabor-model/ --method gabor
    """
    found = scriptid.train(labels, model, method=method)
    for unused in found.unused:
        say(f"Not used: {unused}")
    for row in found.not_learnt:
        say(f"Not learnt: {row}")
    if as_json:
        print(json.dumps(asdict(found)))
        return
    print(printable(f"Model {found.fingerprint} is in {model}. Rows used: {found.rows:,}."))
    if not (found.before and found.after):
        print("No script has a page to spare, so none could be held back to measure it on.")
        return
    print("\nRight on your pages, each tested on a model that was taught without it:")
    scores = [
        (script_name(code), before, found.after.scripts[code])
        for code, before in found.before.scripts.items()
    ]
    scores.append(("All", found.before.overall, found.after.overall))
    rows = (
        (name, old.count, f"{old.accuracy:.0%}", f"{new.accuracy:.0%}", f"{new.confidence:.2f}")
        for name, old, new in scores
    )
    models = ("shipped", method) if method else ("before", "after")
    print_table(("script", "rows", *models, "confidence"), rows)
    print("Other books may do worse. `scriptid evaluate` measures the model on them.")
