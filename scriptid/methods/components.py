"""Hochberg, Bowers, Cannon and Kelly: statistics of components, and Fisher's pairwise rule."""

import cv2
import numpy as np

from scriptid.methods import learners, ribbons
from scriptid.methods.learners import Arrays, Samples

LENGTH = 100  # of a ribbon (a row of text in black and white), in line heights
JOINS_LINES = True  # short lines are joined end to end to fill one

LEAST_AREA = 20  # pixels; a smaller component is a speck
MOST_WIDTH = 6 * ribbons.ROWS  # a wider one is a ruled line


def describe(ribbon: np.ndarray) -> np.ndarray:
    """Return the mean, deviation and skew of five measures of the connected components.

    The measures are the centroid's x and y within the component's box, the number of holes, the
    sphericity and the logarithm of the aspect ratio.
    """
    labels, stats, centroids = ribbons.components(ribbon)
    corners = stats[:, :2]
    sizes = stats[:, 2:4]
    widths, heights = sizes.T
    areas = stats[:, 4]
    holes, perimeters = _holes_and_perimeters(ribbon, labels, len(stats))
    relative_centroids = (centroids + 0.5 - corners) / sizes
    # A contour runs through the centres of the outer pixels, which is 4 shorter than their edge.
    sphericity = 4 * np.pi * areas / (perimeters + 4) ** 2
    measures = np.column_stack([relative_centroids, holes, sphericity, np.log(widths / heights)])
    kept = measures[(areas >= LEAST_AREA) & (widths < MOST_WIDTH)]
    if not len(kept):
        kept = np.zeros((1, measures.shape[1]))
    mean, deviation, skew, _ = ribbons.moments(kept)
    return np.concatenate([mean, deviation, skew])


def _holes_and_perimeters(
    ribbon: np.ndarray, labels: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return each component's number of holes, and the length of its outer contour."""
    holes = np.zeros(count)
    perimeters = np.zeros(count)
    contours, hierarchy = cv2.findContours(ribbon, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    parents = hierarchy[0, :, 3] if contours else ()
    for contour, parent in zip(contours, parents, strict=True):
        x, y = contour[0, 0]
        component = labels[y, x] - 1
        if parent >= 0:  # the contour lies inside another
            holes[component] += 1
        else:
            perimeters[component] += cv2.arcLength(contour, closed=True)
    return holes, perimeters


def fit(samples: Samples, labels: np.ndarray) -> Arrays:
    """Fit Fisher's linear discriminant for each pair of scripts."""
    projection = learners.standardising_projection(samples, labels)
    points = learners.project(projection, samples)
    means = learners.means_by_label(points, labels)
    scatters = np.array(
        [learners.scatter(points[labels == label] - mean) for label, mean in enumerate(means)]
    )
    # The first two axes of these are the two scripts of a pair.
    differences = means[:, None] - means
    midpoints = (means[:, None] + means) / 2
    pooled_scatters = (scatters[:, None] + scatters) / 2
    slopes = np.linalg.solve(pooled_scatters, differences[..., None])[..., 0]
    return projection | {"slopes": slopes, "offsets": (slopes * midpoints).sum(axis=2)}


def score(learnt: Arrays, samples: Samples) -> np.ndarray:
    """Return each script's wins less its losses against the others. Narrow ones count for less."""
    points = learners.project(learnt, samples)
    log_odds = np.einsum("nf,abf->nab", points, learnt["slopes"]) - learnt["offsets"]
    return np.tanh(log_odds / 2).sum(axis=2)
