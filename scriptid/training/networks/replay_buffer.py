"""Features of frames in every script, shipped with the model so that teaching forgets none."""

from pathlib import Path
from random import Random

import numpy as np

from scriptid.training.examples.windows import MIX, Examples
from scriptid.vision.inputs import FRAMES, FrameNetwork

FILE = "memory.npz"
BATCH = 64  # of windows, which give one frame each
REPLAYED = MIX | {"real": 30, "character": 0}
LEVELS = 15  # of a stored feature. More would gain nothing, and take megabytes


def save(file: Path, network: FrameNetwork, examples: Examples, count: int, seed: int) -> None:
    """Save the features of about `count` frames."""
    rng = Random(seed)
    features = []
    for _ in range(0, count, BATCH):
        windows = examples.batch(REPLAYED, BATCH, rng)[0]
        frames = [rng.randrange(FRAMES) for _ in windows]
        features += [*network.run(windows)["features"][range(BATCH), frames]]
    steps = np.quantile(features, 0.999, axis=0) / LEVELS + 1e-6
    levels = np.rint(np.minimum(features / steps, LEVELS)).astype(np.uint8)
    np.savez_compressed(file, levels=levels, steps=steps.astype("f4"))


def recall(file: Path) -> np.ndarray:
    with np.load(file) as stored:
        return stored["levels"] * stored["steps"]
