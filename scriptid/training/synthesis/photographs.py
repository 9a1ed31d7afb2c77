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
        photographs.append(cv2.resize(gray, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
    return photographs


def any_view(photographs: Sequence[np.ndarray], rng: Random, shape: tuple[int, ...]) -> np.ndarray:
    """Return a random part of some photograph, as brightness from 0 to 1."""
    rows, columns = shape
    gray = rng.choice(photographs)
    if rng.random() < 0.25:
        gray = gray.T
    if rng.choice((False, True)):
        gray = np.fliplr(gray)
    least_zoom = max(rows / gray.shape[0], columns / gray.shape[1])
    zoom = least_zoom * between(rng, 1, 3)
    height = max(int(rows / zoom), 1)
    width = max(int(columns / zoom), 1)
    top = rng.randint(0, gray.shape[0] - height)
    left = rng.randint(0, gray.shape[1] - width)
    view = cv2.resize(gray[top : top + height, left : left + width], (columns, rows))
    gain = between(rng, 0.8, 2.2) / 255
    mean_brightness = rng.uniform(0.25, 0.7)
    return np.clip((view - np.float32(view.mean())) * gain + mean_brightness, 0, 1)
