"""The stages that train the three networks. Each function returns its network as ONNX."""

import inspect
from collections.abc import Callable
from dataclasses import asdict
from functools import cached_property, partial
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch

from scriptid.training.examples import detector_pages
from scriptid.training.examples.windows import MIX, SCOUT_MIX
from scriptid.training.networks import export, fitting
from scriptid.training.networks.classifier import Classifier
from scriptid.training.networks.detector import Detector
from scriptid.training.networks.feeding import Batches, Schedule
from scriptid.training.networks.layers import Network
from scriptid.training.networks.scout import Scout
from scriptid.training.rebuild import fingerprints
from scriptid.training.rebuild.data import Data
from scriptid.training.rebuild.recipe import Recipe
from scriptid.training.rebuild.stages import Stages

# These show whether the examples have changed, and set the ranges of the 8-bit values.
SAMPLE_BATCHES = 12
WEIGHTS = "weights.pt"
ONNX = "network.onnx"


class Trained(NamedTuple):
    network: Network
    folder: Path  # of its stage
    samples: list[np.ndarray]  # batches of its input


class Training:
    def __init__(self, stages: Stages, recipe: Recipe, data: Data) -> None:
        self._stages = stages
        self._recipe = recipe
        self._data = data

    @cached_property
    def classifier(self) -> bytes:
        return self._export("classifier", self._classifier)

    @cached_property
    def scout(self) -> bytes:
        """It learns the classifier's answers beside the labels."""
        batches = partial(self._data.examples.batch, SCOUT_MIX, self._recipe.windows_a_step)
        steps = self._recipe.scout_steps
        return self._export("scout", self._train("scout", Scout, batches, steps, self._classifier))

    @cached_property
    def detector(self) -> bytes:
        batches = detector_pages.crop_batches(self._data.rendered_pages(), self._data.real_pages)
        steps = self._recipe.detector_steps
        return self._export("detector", self._train("detector", Detector, batches, steps))

    @cached_property
    def _classifier(self) -> Trained:
        batches = partial(self._data.examples.batch, MIX, self._recipe.windows_a_step)
        return self._train("classifier", Classifier, batches, self._recipe.classifier_steps)

    def _train(
        self,
        name: str,
        build: Callable[[], Network],
        batches: Batches,
        steps: int,
        teacher: Trained | None = None,
    ) -> Trained:
        """Return the network that `build` makes, trained now or by an earlier, equal run."""
        recipe = self._recipe
        schedule = Schedule(steps, recipe.repeats, recipe.remembered_gigabytes, recipe.seed)
        samples = [batches(Random(number)) for number in range(SAMPLE_BATCHES)]
        torch.manual_seed(recipe.seed)
        network = build()
        module = inspect.getmodule(network)
        assert module

        def fit(folder: Path) -> None:
            fitting.fit(network, batches, schedule, folder, teacher.network if teacher else None)
            torch.save(network.state_dict(), folder / WEIGHTS)

        # The examples count by what they are, and not by the code that made them, so that hours of
        # training survive a change to that code which leaves them as they were.
        inputs = self._data.inputs | {
            "examples": fingerprints.of_arrays(array for batch in samples for array in batch),
            "schedule": asdict(schedule),
            "teacher": teacher.folder.name if teacher else None,
            "code": fingerprints.of_code(module, fitting),
        }
        folder = self._stages.folder(name, inputs, fit)
        network.load_state_dict(torch.load(folder / WEIGHTS))
        return Trained(network, folder, [batch[0] for batch in samples])

    def _export(self, name: str, trained: Trained) -> bytes:
        def quantise(folder: Path) -> None:
            export.export(trained.network, trained.samples, folder / ONNX)

        inputs = {"weights": trained.folder.name, "code": fingerprints.of_code(export)}
        return (self._stages.folder(f"{name}-onnx", inputs, quantise) / ONNX).read_bytes()
