"""`scriptid evaluate`: measures a model on pages with known labels."""

import json
from collections.abc import Mapping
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
        by_script = (
            (script_name(code), score.count, score.accuracy, _mistakes(code, found.confusion[code]))
            for code, score in found.scripts.items()
        )
        print_table(("script", "rows", "right", "other answers"), by_script)
        print(f"\nCalibration: a mean gap of {found.calibration_error:.3f}")
        by_confidence = (
            (band, score.count, score.confidence, score.accuracy)
            for band, score in found.calibration.items()
        )
        print_table(("confidence", "rows", "mean", "right"), by_confidence)
    if draw:
        scriptid.save_charts(found, draw)
    for failure in found.failures:
        say(f"Not counted: {failure}")
    if found.failures:
        raise Exit(SOME_FAILED)


def _mistakes(script: str, answers: Mapping[str, int]) -> str:
    """List what a script was wrongly taken for and how often, like "Beng 3, Guru 1"."""
    return ", ".join(f"{answer} {count}" for answer, count in answers.items() if answer != script)
