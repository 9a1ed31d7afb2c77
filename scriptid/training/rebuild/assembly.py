"""The last stage: fit the confidences, and write the model with a record of how it was made."""

from dataclasses import asdict
from pathlib import Path
from random import Random

from scriptid.models import Model, load_network
from scriptid.models.description import DESCRIPTION, describe
from scriptid.training.examples import trial_pages
from scriptid.training.examples.labels import CLASSES
from scriptid.training.examples.trial_pages import TrialPage
from scriptid.training.networks import calibration, replay_buffer
from scriptid.training.networks.classifier import CHANNELS
from scriptid.training.rebuild import fingerprints
from scriptid.training.rebuild.data import Data
from scriptid.training.rebuild.recipe import Recipe
from scriptid.training.rebuild.stages import Stages, current_commit
from scriptid.training.rebuild.training import Training
from scriptid.vision.detection.maps import Map


def assemble(folder: Path, stages: Stages, recipe: Recipe, data: Data, training: Training) -> None:
    """Train whatever is not yet trained, fit the confidences, and write the model to `folder`."""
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
        "calibration": asdict(calibration.UNFITTED),
    }
    unfitted = Model.from_files(networks | {DESCRIPTION: describe(networks, description)})
    fitted = calibration.calibrate(unfitted, _trial_pages(stages, recipe, data))
    description["calibration"] = asdict(fitted)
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


def _trial_pages(stages: Stages, recipe: Recipe, data: Data) -> list[TrialPage]:
    """Return pages of all kinds that no training has seen."""
    count = recipe.calibration_pages

    def make() -> list[TrialPage]:
        rng = Random(recipe.seed)
        return [
            *trial_pages.rendered_pages(data.unseen_fonts, count, rng),
            *trial_pages.han_pages(data.fonts, count // 14, rng),
            *trial_pages.pictures_and_signs(data.unseen_fonts, data.photographs, count // 2, rng),
            *trial_pages.real_line_pages(data.real_lines, count // 5, rng),
            *trial_pages.real_pages(data.real_pages, rng),
        ]

    inputs = data.inputs | {"count": count, "code": fingerprints.of_code(trial_pages)}
    return stages.value("trial-pages", inputs, make)
