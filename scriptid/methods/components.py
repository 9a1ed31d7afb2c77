"""Hochberg, Bowers, Cannon and Kelly: statistics of components, and Fisher's pairwise rule."""

import cv2
import numpy as np

from scriptid.methods import learners, ribbons
from scriptid.methods.learners import Arrays, Samples

LENGTH, JOINS_LINES = 100, True
LEAST_AREA, LONGEST = 20, 6 * ribbons.ROWS  # less is a speck, and more a ruled line


def describe(ribbon: np.ndarray) -> np.ndarray:
    """Return the mean, deviation and skew of centroids, holes, sphericity and aspect ratio."""
    labels, boxes, centroids = ribbons.components(ribbon)
    contours, family = cv2.findContours(ribbon, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    holes, perimeters = np.zeros((2, len(boxes)))
    for contour, (*_, parent) in zip(contours, family[0] if contours else (), strict=True):
        number = labels[contour[0, 0, 1], contour[0, 0, 0]] - 1
        holes[number] += parent >= 0
        perimeters[number] += cv2.arcLength(contour, True) * (parent < 0)
    sizes, areas = boxes[:, 2:4], boxes[:, 4]
    middles = (centroids + 0.5 - boxes[:, :2]) / sizes
    sphericity = 4 * np.pi * areas / (perimeters + 4) ** 2
    features = np.column_stack([middles, holes, sphericity, np.log(sizes[:, 0] / sizes[:, 1])])
    kept = features[(areas >= LEAST_AREA) & (sizes[:, 0] < LONGEST)]
    return ribbons.moments(kept if len(kept) else np.zeros((1, 5)))[:3].ravel()


def fit(samples: Samples, labels: np.ndarray) -> Arrays:
    projection = learners.standardising(samples, labels)
    points = learners.project(projection, samples)
    means = learners.means_by_label(points, labels)
    scatters = np.array([learners.scatter(points[labels == n] - m) for n, m in enumerate(means)])
    apart, between = means[:, None] - means, (means[:, None] + means) / 2
    slopes = np.linalg.solve((scatters[:, None] + scatters) / 2, apart[..., None])[..., 0]
    return projection | {"slopes": slopes, "offsets": (slopes * between).sum(axis=2)}


def score(learnt: Arrays, samples: Samples) -> np.ndarray:
    """Return how many pairs each script wins. A narrow win counts for less, which breaks ties."""
    points = learners.project(learnt, samples)
    odds = np.einsum("nf,abf->nab", points, learnt["slopes"]) - learnt["offsets"]
    return np.tanh(odds / 2).sum(axis=2)
