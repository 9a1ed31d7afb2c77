"""Features of frames in every script, shipped with the model so that teaching forgets none."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random

import numpy as np

from scriptid.models.runtime import frame_network
from scriptid.training.networks.windows import CLASSES, IGNORE, example
from scriptid.training.synthesis.typeset import SetLine
from scriptid.vision.inputs import FRAMES, standard_windows

FILE = "memory.npz"
FRAMES_A_BANK = (11_000, 1_500)  # of rendered lines and of scanned ones
MOST_SHARE = 0.3  # of a bank, that one script may take
FLIPPED_SHARE = 0.2
LEVELS = 15  # of a stored feature. More would gain nothing, and take megabytes


def save(
    file: Path, model: Mapping[str, bytes], banks: Sequence[Sequence[SetLine]], rng: Random
) -> None:
    run, features, scripts = frame_network(model["classifier.onnx"]), [], []
    for bank, count in zip(banks, FRAMES_A_BANK, strict=True):
        taken = Counter[int]()
        while taken.total() < count:
            window, frames, *_ = example(bank, rng)
            frame = rng.randrange(FRAMES)
            script = frames[frame]
            if script == IGNORE or taken[script] > MOST_SHARE * count:
                continue
            if rng.random() < FLIPPED_SHARE:
                window, frame = window[::-1, ::-1], FRAMES - 1 - frame
            taken[script] += 1
            features.append(run(standard_windows(window[None]))["features"][0, frame])
            scripts.append(CLASSES[script])
    steps = np.quantile(features, 0.999, axis=0) / LEVELS + 1e-6
    levels = np.rint(np.minimum(features / steps, LEVELS)).astype(np.uint8)
    np.savez_compressed(file, levels=levels, steps=steps.astype("f4"), scripts=scripts)


def recall(file: Path) -> tuple[np.ndarray, np.ndarray]:
    """Return the frames' features and their scripts."""
    with np.load(file) as kept:
        return kept["levels"] * kept["steps"], kept["scripts"]
