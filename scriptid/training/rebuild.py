"""Rebuild the shipped model: `python -m scriptid.training.rebuild WORK MODEL`."""

import logging
import pickle
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Annotated, TypeVar

import cv2
import numpy as np
import torch
import typer

from scriptid.models import describe, model_files, model_from_files
from scriptid.scripts import parse_scripts
from scriptid.training.networks import crops, windows
from scriptid.training.networks import replay_buffer as memory
from scriptid.training.networks.architectures import Classifier, Detector, Scout
from scriptid.training.networks.calibration import UNFITTED, calibrate, han_middle
from scriptid.training.networks.export import export
from scriptid.training.networks.fitting import Batches, fit
from scriptid.training.synthesis import downloads as materials
from scriptid.training.synthesis.assets import open_materials, unseen
from scriptid.training.synthesis.fonts import FontSet
from scriptid.training.synthesis.typeset import SetLine
from scriptid.vision.classification.decoder import Calibration
from scriptid.vision.inputs import standard_windows

T = TypeVar("T")
WINDOWS_PER_STEP, CROPS_PER_STEP = 192, 8
SCANNED_SHARE = 0.04  # more, and the network learns their few books by heart


def rebuild(
    work: Annotated[Path, typer.Argument(help="Folder for fonts, examples and checkpoints.")],
    model: Annotated[Path, typer.Argument(help="Folder to write the model to.")],
    scanned: Annotated[Path | None, typer.Option(help="Folder of real lines to train on.")] = None,
    seed: int = 0,
    pages: int = 8000,
    lines: int = 300_000,
    detector_steps: int = 18_000,
    classifier_steps: int = 28_000,
    scout_steps: int = 40_000,
    calibration_pages: int = 2000,
    only: Annotated[str, typer.Option(help="Train just `detector`, `classifier` or `scout`.")] = "",
    without: Annotated[str, typer.Option(help="Scripts to leave out, for a trial.")] = "",
) -> None:
    """Fetch fonts and text, render examples, and train the networks. A stopped run resumes."""
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("scriptid").setLevel(logging.INFO)
    cv2.setNumThreads(1)
    torch.manual_seed(seed)
    materials.fetch(work / "materials")
    faces, texts = open_materials(work / "materials")
    left_out = parse_scripts(without)
    case = FontSet([f for f in faces if not f.held_out and f.script not in left_out], texts)
    model.mkdir(parents=True, exist_ok=True)

    def train(name: str, network: Detector | Classifier, batches: Batches, steps: int) -> None:
        fit(network, batches, steps, work / f"{name}.pt", seed)
        samples = [batches(Random(number))[0] for number in range(8)]
        export(network, samples, [0, 2, 3] if name == "detector" else [0], model / f"{name}.onnx")

    if only in ("", "detector"):
        rng = Random(seed)
        marked = _kept(work / "pages", lambda: [crops.marked_page(case, rng) for _ in range(pages)])

        def crop_batch(rng: Random) -> list[np.ndarray]:
            return _stack([crops.example(marked, rng) for _ in range(CROPS_PER_STEP)])

        train("detector", Detector(), crop_batch, detector_steps)
    if only != "detector":
        rendered = _kept(work / "lines", lambda: [*windows.set_lines(case, lines, Random(seed))])
        real = [*windows.scanned_lines(scanned)] if scanned else rendered

        if only != "scout":
            train("classifier", Classifier(), _window_batches(rendered, real), classifier_steps)
        if only != "classifier":
            # It only confirms print, and needs just enough handwriting to know it by.
            mostly_print = [x for n, x in enumerate(rendered) if not x.handwritten or n % 8 == 0]
            train("scout", Scout(), _window_batches(mostly_print, real), scout_steps)
    if not only:
        analyser = model_from_files(label(model, UNFITTED)).analyser
        trial = FontSet([face for face in unseen(faces) if face.script not in left_out], texts)
        fitted = calibrate(analyser, trial, calibration_pages, seed)
        files = label(model, {**fitted, "han": [han_middle(analyser, case, Random(seed))]})
        memory.save(model / memory.FILE, files, [rendered, real], Random(seed))


def label(model: Path, calibration: Calibration) -> dict[str, bytes]:
    """Write the `model.json` that goes with a folder's networks, and return the model's files."""
    networks = {file.name: file.read_bytes() for file in model.glob("*.onnx")}
    about = {"classes": windows.CLASSES, "calibration": calibration}
    (model / "model.json").write_bytes(describe(networks, about))
    return model_files(str(model))


def _window_batches(rendered: list[SetLine], real: list[SetLine]) -> Batches:
    def batch(rng: Random) -> list[np.ndarray]:
        banks = (
            real if rng.random() < SCANNED_SHARE else rendered for _ in range(WINDOWS_PER_STEP)
        )
        pixels, *labels = _stack([windows.example(bank, rng) for bank in banks])
        return [standard_windows(pixels), *labels]

    return batch


def _stack(examples: list[tuple]) -> list[np.ndarray]:
    return [np.array(column) for column in zip(*examples, strict=True)]


def _kept(file: Path, make: Callable[[], T]) -> T:
    """Render examples once, and keep them for a run that resumes."""
    if not file.exists():
        with file.with_suffix(".new").open("wb") as out:
            pickle.dump(make(), out)
        file.with_suffix(".new").replace(file)
    with file.open("rb") as kept:
        return pickle.load(kept)


if __name__ == "__main__":
    typer.run(rebuild)
