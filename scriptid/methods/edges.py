"""Gllavata and Freisleben: statistics of a caption's edges, and nearest neighbours."""

from collections.abc import Sequence

import cv2
import numpy as np

from scriptid.methods import learners, ribbons
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid

SAMPLE_LENGTH = 8  # line heights
BANDS = 12  # of the horizontal projection
STRONG_QUANTILE = 0.99  # gradients are measured against this quantile of the sample's own
LEAST_EDGE = 0.3  # on that scale; a weaker gradient is no edge
MOMENTS = [(0, 1), (0, 2), (0, 3), (0, 4), (2, 0), (1, 1), (2, 2)]  # powers of x and y


def samples(page: Pyramid, lines: Sequence[Line]) -> list[list[np.ndarray]]:
    """Cut each line into gray samples. No one threshold parts a caption from its background."""
    strips = ribbons.gray_strips(page, lines)
    return [ribbons.split_evenly(strip, SAMPLE_LENGTH) for strip in strips]


def describe(sample: np.ndarray) -> np.ndarray:
    """Return the edges' mean, deviation, density, energy by direction, projection and moments."""
    gray = sample.astype(np.float32)
    gradients = np.array([cv2.Sobel(gray, -1, dx=1, dy=0), cv2.Sobel(gray, -1, dx=0, dy=1)])
    strength = np.hypot(*gradients)
    edges = np.minimum(strength / (np.quantile(strength, STRONG_QUANTILE) + 1e-6), 1)
    edges[edges < LEAST_EDGE] = 0

    count = max(np.count_nonzero(edges), 1)
    total = edges.sum() + 1e-6
    mean = total / count
    deviation = max((edges**2).sum() / count - mean**2, 0) ** 0.5
    density = count / edges.size
    energies = (edges**2 * gradients**2 / (strength**2 + 1e-6)).mean(axis=(1, 2))
    projection = ribbons.profile(edges, BANDS)

    height, width = edges.shape
    x = np.linspace(-1, 1, width)
    y = np.linspace(-1, 1, height)[:, None]
    moments = [(edges * x**x_power * y**y_power).sum() / total for x_power, y_power in MOMENTS]
    return np.array([mean, deviation, density, *energies, *projection, *moments])


fit = learners.fit_neighbours
score = learners.score_by_neighbours
