import logging
import tomllib
from dataclasses import fields, replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import torch
import typer
from typer import Argument, Option

from scriptid.errors import ScriptidError, UsageError
from scriptid.models import prepare_process
from scriptid.scripts import parse_scripts
from scriptid.training.real.sources import RealFolders
from scriptid.training.rebuild.assembly import assemble
from scriptid.training.rebuild.data import Data
from scriptid.training.rebuild.recipe import Recipe
from scriptid.training.rebuild.stages import Stages
from scriptid.training.rebuild.training import Training
from scriptid.training.synthesis.downloads import PACKAGES

log = logging.getLogger("scriptid.training.rebuild")


class NetworkName(StrEnum):
    classifier = "classifier"
    scout = "scout"
    detector = "detector"


def rebuild(
    work: Annotated[
        Path, Argument(help="The folder for all stages. The model goes to WORK/model.")
    ],
    lines: Annotated[Path | None, Option(help="A folder of real lines.")] = None,
    layout: Annotated[Path | None, Option(help="A folder of real pages with baselines.")] = None,
    hands: Annotated[Path | None, Option(help="A folder of real pages in one script each.")] = None,
    packages: Annotated[Path, Option(help="The list of fonts and text to fetch.")] = PACKAGES,
    recipe: Annotated[Path | None, Option(help="A TOML file of other sizes, or a seed.")] = None,
    only: Annotated[NetworkName | None, Option(help="Train this network, and stop.")] = None,
    threads: Annotated[int, Option(min=1, help="The cores that a network learns on.")] = 1,
) -> None:
    """Fetch fonts and text, render examples, and train the model. A stopped run resumes."""
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("scriptid").setLevel(logging.INFO)
    prepare_process()
    torch.set_num_threads(threads)
    try:
        arguments = _read_recipe(recipe) if recipe else Recipe()
        stages = Stages(work)
        data = Data(stages, arguments, packages, RealFolders(lines, layout, hands))
        training = Training(stages, arguments, data)
        if only:
            getattr(training, only)
        else:
            assemble(work / "model", stages, arguments, data, training)
            log.info("The model is in %s", work / "model")
    except ScriptidError as error:
        raise SystemExit(str(error)) from error


def _read_recipe(file: Path) -> Recipe:
    try:
        values = tomllib.loads(file.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise UsageError(f"The recipe {file} cannot be read: {error}") from error
    known = [field.name for field in fields(Recipe)]
    if unknown := values.keys() - known:
        raise UsageError(f"A recipe has no {min(unknown)}. It may set {', '.join(known)}.")
    return replace(Recipe(**values), without=parse_scripts(values.get("without", ())))


if __name__ == "__main__":
    typer.run(rebuild)
