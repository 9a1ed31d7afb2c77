import json
from dataclasses import asdict
from typing import Annotated

from typer import Exit, Option

import scriptid
from scriptid.cli.arguments import SOME_FAILED, Json, Labels
from scriptid.cli.text import print_table, say
from scriptid.scripts import script_name


def evaluate(
    labels: Labels,
    model: Annotated[str, Option(metavar="M", help="A model's folder or URL.")] = "default",
    as_json: Json = False,
    draw: Annotated[str | None, Option(metavar="DIR", help="Save charts in this folder.")] = None,
) -> None:
    """Measure a model on labelled pages: accuracy, confusions and calibration.

    \b
    Example:
      scriptid evaluate pages/labels.csv --draw charts/
    """
    found = scriptid.evaluate(labels, model=model)
    if as_json:
        print(json.dumps(asdict(found)))
    else:
        print(f"{found.overall.accuracy:.1%} right of {found.overall.count:,}\n")
        taken_for = {
            script: ", ".join(f"{answer} {n}" for answer, n in row.items() if answer != script)
            for script, row in found.confusion.items()
        }
        print_table(
            ("script", "rows", "right", "other answers"),
            ((script_name(s), t.count, t.accuracy, taken_for[s]) for s, t in found.scripts.items()),
        )
        print(f"\nCalibration: a mean gap of {found.calibration_error:.3f}")
        print_table(
            ("confidence", "rows", "mean", "right"),
            ((name, t.count, t.confidence, t.accuracy) for name, t in found.calibration.items()),
        )
    if draw:
        scriptid.save_charts(found, draw)
    for failure in found.failures:
        say(f"Not counted: {failure}")
    if found.failures:
        raise Exit(SOME_FAILED)
