"""Train the shipped model: `python -m scriptid.training.rebuild WORK MODEL`."""

import logging
import pickle
from collections import defaultdict
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from random import Random
from typing import Annotated, TypeVar

import numpy as np
import torch
import typer
from typer import Argument, Option

from scriptid.models import Model, load_network, prepare_process
from scriptid.models.description import DESCRIPTION, describe
from scriptid.models.runtime import frame_network
from scriptid.scripts import parse_scripts
from scriptid.training.networks import (
    detector_pages,
    replay_buffer,
    scanned_lines,
    trial_pages,
    windows,
)
from scriptid.training.networks.architectures import CHANNELS, Classifier, Detector, Scout
from scriptid.training.networks.calibration import UNFITTED, calibrate
from scriptid.training.networks.export import export
from scriptid.training.networks.fitting import RATE, RESTORED_RATE, Batches, fit
from scriptid.training.networks.line_bank import HARD_KINDS, KINDS, render_lines
from scriptid.training.networks.nontext import SHAPE
from scriptid.training.networks.restoring import blend, restore
from scriptid.training.networks.scanned_pages import scanned_hands
from scriptid.training.networks.windows import MIX, SCOUT_MIX
from scriptid.training.synthesis import downloads
from scriptid.training.synthesis.assets import open_materials, unseen
from scriptid.training.synthesis.fonts import Face, FontSet
from scriptid.training.synthesis.pages import RenderedPage
from scriptid.training.synthesis.photographs import load_photographs
from scriptid.training.synthesis.texts import Texts
from scriptid.training.synthesis.typeset import SetLine
from scriptid.vision.detection.maps import Map
from scriptid.vision.inputs import FrameNetwork, standard_windows

T = TypeVar("T")
WINDOWS_A_STEP = 160
LINES_A_PART = 5000
SCOUT_WINDOWS = 300_000
HAN_PAGES = 80
KEPT_SHARE = 0.2  # of the starting weights, which win back some of what they knew
NETWORKS = ("detector", "classifier", "scout")

log = logging.getLogger("scriptid.training.rebuild")


@dataclass(frozen=True)
class Run:
    """The stages of one training. Each keeps what it makes in `work`, and resumes from there."""

    work: Path
    start: Path | None
    lines: Path | None
    layout: Path | None
    left_out: tuple[str, ...]
    seed: int

    @cached_property
    def materials(self) -> tuple[list[Face], Texts]:
        def fetched() -> tuple[list[Face], Texts]:
            downloads.fetch(self.work / "materials")
            return open_materials(self.work / "materials")

        faces, texts = self.kept("faces", fetched)
        return [face for face in faces if face.script not in self.left_out], texts

    @cached_property
    def fonts(self) -> FontSet:
        faces, texts = self.materials
        return FontSet([face for face in faces if not face.held_out], texts)

    @cached_property
    def scanned(self) -> list[scanned_lines.ScannedLine]:
        def read() -> list[scanned_lines.ScannedLine]:
            lines = scanned_lines.scanned_lines(self.lines) if self.lines else ()
            cut = (
                scanned_lines.lines_of_pages(self.layout, Random(self.seed)) if self.layout else ()
            )
            return [*lines, *cut]

        return self.kept("scanned", read)

    def examples(self, count: int) -> windows.Examples:
        def papers() -> list[np.ndarray]:
            return [*scanned_lines.papers(self.layout, Random(self.seed))] if self.layout else []

        def render(part: object, kinds: dict[str, float]) -> dict[str, list[SetLine]]:
            rng, size = Random(f"{self.seed} {part}"), min(count, LINES_A_PART)
            return self.kept(f"lines-{part}", lambda: render_lines(self.fonts, size, rng, kinds))

        rendered = defaultdict[str, list[SetLine]](list)
        for part in range(-(-count // LINES_A_PART)):
            for kind, lines in render(part, KINDS).items():
                rendered[kind] += lines
        rendered |= {k: own for k, own in render("hard", HARD_KINDS).items() if k in HARD_KINDS}
        photographs = self.kept("photographs", lambda: load_photographs(self.work / "materials"))
        return windows.Examples(rendered, self.scanned, self.kept("papers", papers), photographs)

    def classifier(self, examples: windows.Examples, steps: int) -> None:
        network = Classifier()
        if self.start:  # these have little left to learn, and take a quarter of the time
            network.letters[:2].requires_grad_(False)
        batches = partial(examples.batch, MIX, WINDOWS_A_STEP)
        self.train("classifier", network, batches, steps, KEPT_SHARE)

    def scout(self, examples: windows.Examples, steps: int) -> None:
        """Teach it the classifier's answers. Making a window costs more than learning from it."""

        def answer() -> tuple[np.ndarray, np.ndarray]:
            rng, count = Random(self.seed + 1), min(steps * WINDOWS_A_STEP, SCOUT_WINDOWS)
            made = (examples.example(SCOUT_MIX, rng).window for _ in range(count))
            pool = np.fromiter(made, (np.uint8, SHAPE), count)
            run = frame_network((self.work / "classifier.onnx").read_bytes())
            return pool, FrameNetwork(run, windows.CLASSES, CHANNELS).logits(pool).astype("f2")

        def batch(rng: Random) -> list[np.ndarray]:
            chosen = rng.sample(range(len(pool)), WINDOWS_A_STEP)
            return [standard_windows(pool[chosen]), logits[chosen].astype("f4")]

        pool, logits = self.kept("answered", answer)
        self.train("scout", Scout(), batch, steps)

    def detector(self, pages: int, steps: int) -> None:
        def render() -> list:
            photographs = load_photographs(self.work / "materials")
            real = [*scanned_hands(self.lines)] if self.lines else []
            rng = Random(self.seed)
            return detector_pages.rendered_pages(self.fonts, photographs, real, pages, rng)

        def read() -> list:
            return detector_pages.real_pages(self.layout) if self.layout else []

        banks = self.kept("pages", render), self.kept("real-pages", read)
        self.train("detector", Detector(), detector_pages.crop_batches(*banks), steps, KEPT_SHARE)

    def assemble(self, model: Path, examples: windows.Examples, pages: int) -> None:
        """Write the three networks to `model`, with their confidences and replay buffer."""
        networks = {f"{name}.onnx": (self.work / f"{name}.onnx").read_bytes() for name in NETWORKS}
        outputs = {"detector": [each.name.lower() for each in Map], "classifier": CHANNELS.stated()}
        description = {"classes": windows.CLASSES, "outputs": outputs, "calibration": UNFITTED}
        unfitted = Model.from_files(networks | {DESCRIPTION: describe(networks, description)})
        fitted = calibrate(unfitted.analyser, *self.kept("trials", lambda: self._trials(pages)))
        text = describe(networks, description | {"calibration": fitted})
        model.mkdir(parents=True, exist_ok=True)
        for name, data in (networks | {DESCRIPTION: text}).items():
            (model / name).write_bytes(data)
        network = load_network(networks["classifier.onnx"], description)
        replay_buffer.save(model / replay_buffer.FILE, network, examples, Random(self.seed))

    def _trials(self, count: int) -> tuple[list[RenderedPage], list[RenderedPage]]:
        (faces, texts), rng = self.materials, Random(self.seed)
        rendered = trial_pages.rendered_pages(FontSet(unseen(faces), texts), count, rng)
        scanned = trial_pages.scanned_pages(self.scanned, count // 5, rng)
        return [*rendered, *scanned], [*trial_pages.han_pages(self.fonts, HAN_PAGES, rng)]

    def train(
        self,
        name: str,
        network: Detector | Classifier,
        batches: Batches,
        steps: int,
        kept: float = 0,
    ) -> None:
        """`kept` is the share of the starting weights in the result."""
        samples = [batches(Random(number))[0] for number in range(8)]
        if self.start:
            restore(network, (self.start / f"{name}.onnx").read_bytes(), samples[0])
        rate = RESTORED_RATE if self.start else RATE
        first = deepcopy(network)
        fit(network, batches, steps, self.work / f"{name}.pt", self.seed, rate)
        if self.start and kept:
            blend(network, first, kept, samples)
        free = [0, 2, 3] if name == "detector" else [0]
        export(network, samples, free, self.work / f"{name}.onnx")

    def kept(self, name: str, make: Callable[[], T]) -> T:
        if not (file := self.work / name).exists():
            log.info("Making %s", file)
            with file.with_suffix(".new").open("wb") as out:
                pickle.dump(make(), out)
            file.with_suffix(".new").replace(file)
        with file.open("rb") as kept:
            return pickle.load(kept)


def rebuild(
    work: Annotated[Path, Argument(help="Folder for fonts, examples and checkpoints.")],
    model: Annotated[Path, Argument(help="Folder to write the model to.")],
    start: Annotated[Path | None, Option(help="A model whose weights to start from.")] = None,
    lines: Annotated[Path | None, Option(help="Folder of real lines.")] = None,
    layout: Annotated[Path | None, Option(help="Folder of real pages with baselines.")] = None,
    seed: int = 0,
    pages: int = 4000,
    rendered_lines: int = 80_000,
    detector_steps: int = 8000,
    classifier_steps: int = 8000,
    scout_steps: int = 16000,
    calibration_pages: int = 1200,
    only: Annotated[str, Option(help="Train just `detector`, `classifier` or `scout`.")] = "",
    without: Annotated[str, Option(help="Scripts to leave out, for a trial.")] = "",
) -> None:
    """Fetch fonts and text, render examples, and train the networks. A stopped run resumes."""
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("scriptid").setLevel(logging.INFO)
    prepare_process()
    torch.manual_seed(seed)
    work.mkdir(parents=True, exist_ok=True)
    run = Run(work, start, lines, layout, parse_scripts(without), seed)
    if only in ("", "detector"):
        run.detector(pages, detector_steps)
    if only != "detector":
        examples = run.examples(rendered_lines)
        if only != "scout":
            run.classifier(examples, classifier_steps)
        if only != "classifier":
            run.scout(examples, scout_steps)
        if not only:
            run.assemble(model, examples, calibration_pages)


if __name__ == "__main__":
    typer.run(rebuild)
