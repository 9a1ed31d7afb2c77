"""The last stage: fit the confidences, and write the model with a record of how it was made."""

from dataclasses import asdict
from pathlib import Path
from random import Random

from scriptid.models import Model, load_network
from scriptid.models.description import DESCRIPTION, describe
from scriptid.training.examples import trial_pages
from scriptid.training.examples.labels import CLASSES
from scriptid.training.networks import calibration, replay_buffer
from scriptid.training.networks.classifier import CHANNELS
from scriptid.training.rebuild import fingerprints
from scriptid.training.rebuild.data import Data
from scriptid.training.rebuild.recipe import Recipe
from scriptid.training.rebuild.stages import Stages, current_commit
from scriptid.training.rebuild.training import Training
from scriptid.training.synthesis.pages import RenderedPage
from scriptid.vision.detection.maps import Map

REAL_TRIAL_SHARE = 0.2  # pages of real lines, for each rendered one
HAN_TRIAL_SHARE = 0.07


def assemble(folder: Path, stages: Stages, recipe: Recipe, data: Data, training: Training) -> None:
    networks = {
        "classifier.onnx": training.classifier,
        "scout.onnx": training.scout,
        "detector.onnx": training.detector,
    }
    description = {
        "classes": CLASSES,
        "outputs": {
            "detector": [each.name.lower() for each in Map],
            "classifier": CHANNELS.stated(),
        },
        "calibration": calibration.UNFITTED,
    }
    unfitted = Model.from_files(networks | {DESCRIPTION: describe(networks, description)})
    pages, han_pages = _trial_pages(stages, recipe, data)
    description["calibration"] = calibration.calibrate(unfitted.analyser, pages, han_pages)
    description["training"] = {
        "commit": current_commit(),
        "arguments": asdict(recipe),
        "data": data.inputs,
        "stages": {name: record["commits"] for name, record in sorted(stages.records.items())},
    }

    folder.mkdir(parents=True, exist_ok=True)
    classifier = load_network(training.classifier, description)
    replay_buffer.save(
        folder / replay_buffer.FILE, classifier, data.examples, recipe.replayed_frames, recipe.seed
    )
    for name, content in (networks | {DESCRIPTION: describe(networks, description)}).items():
        (folder / name).write_bytes(content)


def _trial_pages(
    stages: Stages, recipe: Recipe, data: Data
) -> tuple[list[RenderedPage], list[RenderedPage]]:
    """Return pages of all kinds that no training has seen, and then pages of Chinese."""
    count = recipe.calibration_pages

    def render() -> tuple[list[RenderedPage], list[RenderedPage]]:
        rng = Random(recipe.seed)
        rendered = trial_pages.rendered_pages(data.unseen_fonts, count, rng)
        real = trial_pages.real_line_pages(data.real_lines, round(REAL_TRIAL_SHARE * count), rng)
        han = trial_pages.han_pages(data.fonts, round(HAN_TRIAL_SHARE * count), rng)
        return [*rendered, *real], [*han]

    inputs = data.inputs | {"count": count, "code": fingerprints.of_code(trial_pages)}
    return stages.value("trial-pages", inputs, render)
