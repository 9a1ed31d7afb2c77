"""Gllavata and Freisleben: statistics of a caption's edges, and nearest neighbours."""

from collections.abc import Sequence

import cv2
import numpy as np

from scriptid.methods import learners, ribbons
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid

SAMPLE_LENGTH, BANDS = 8, 12  # line heights; rows of the projection
EDGE = 0.3  # of a sample's steepest gradients
MOMENTS = [(0, 1), (0, 2), (0, 3), (0, 4), (2, 0), (1, 1), (2, 2)]  # powers of x and y


def samples(page: Pyramid, lines: Sequence[Line]) -> list[list[np.ndarray]]:
    """Cut lines in gray, since no one threshold parts a caption from the picture behind it."""
    page.need(ribbons.CRISP_HEIGHT / float(np.median([line.height for line in lines])))
    strips = (line.strip(page, line.height / ribbons.INK_ROWS, ribbons.ROWS) for line in lines)
    width = SAMPLE_LENGTH * ribbons.ROWS
    return [np.array_split(s, max(round(s.shape[1] / width), 1), axis=1) for s in strips]


def describe(sample: np.ndarray) -> np.ndarray:
    gray = sample.astype(np.float32)
    gradients = np.array([cv2.Sobel(gray, -1, *order) for order in ((1, 0), (0, 1))])
    strength = np.hypot(*gradients)
    edges = np.minimum(strength / (np.quantile(strength, 0.99) + 1e-6), 1)
    edges[edges < EDGE] = 0
    count, total = max(np.count_nonzero(edges), 1), edges.sum() + 1e-6
    mean = total / count
    deviation = max((edges**2).sum() / count - mean**2, 0) ** 0.5
    energies = (edges**2 * gradients**2 / (strength**2 + 1e-6)).mean(axis=(1, 2))
    y, x = np.ogrid[-1 : 1 : edges.shape[0] * 1j, -1 : 1 : edges.shape[1] * 1j]  # type: ignore[misc]
    moments = [(edges * x**p * y**q).sum() / total for p, q in MOMENTS]
    projection = ribbons.profile(edges, BANDS)
    return np.array([mean, deviation, count / edges.size, *energies, *projection, *moments])


fit, score = learners.neighbours, learners.vote
