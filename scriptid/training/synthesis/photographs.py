"""Real photographs that hold no text, as backgrounds and as examples of what is not text."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

import cv2
import numpy as np

from scriptid.training.synthesis.noise import between

LONGEST_SIDE = 1400


def load_photographs(materials: Path) -> list[np.ndarray]:
    """Return the gray photographs of a fetched folder."""
    photographs = []
    for file in sorted(materials.glob("photographs/*/*")):
        gray = np.asarray(cv2.imread(str(file), cv2.IMREAD_GRAYSCALE))
        scale = min(LONGEST_SIDE / max(gray.shape), 1)
        photographs.append(cv2.resize(gray, None, None, scale, scale, cv2.INTER_AREA))
    return photographs


def any_view(photographs: Sequence[np.ndarray], rng: Random, shape: tuple[int, ...]) -> np.ndarray:
    """Return a part of some photograph, at any zoom and either way round, from 0 to 1."""
    gray = rng.choice(photographs)
    gray = (gray.T if rng.random() < 0.25 else gray)[:, :: rng.choice((1, -1))]
    zoom = max(shape[0] / gray.shape[0], shape[1] / gray.shape[1]) * between(rng, 1, 3)
    rows, columns = (max(int(n / zoom), 1) for n in shape)
    y, x = rng.randint(0, gray.shape[0] - rows), rng.randint(0, gray.shape[1] - columns)
    view = cv2.resize(gray[y : y + rows, x : x + columns], (shape[1], shape[0]))
    contrast = between(rng, 0.8, 2.2) / 255
    return np.clip((view - np.float32(view.mean())) * contrast + rng.uniform(0.25, 0.7), 0, 1)
