"""Hochberg, Kelly, Thomas and Kerns: symbols matched to clustered templates by Hamming distance.

A symbol is a connected component, stretched to a square and flattened, with 1 for ink and -1 for
paper. A template is the typical symbol of a cluster.
"""

import cv2
import numpy as np

from scriptid.methods import ribbons
from scriptid.methods.learners import Arrays, Samples

LENGTH = 40  # of a ribbon (a row of text in black and white), in line heights
JOINS_LINES = True  # short lines are joined end to end to fill one

SIDE = 30  # of a symbol's square, in pixels
LEAST_AREA = 40  # pixels of a component that counts as a symbol
MOST_SYMBOLS = 2500  # of one script, that are clustered
CLUSTER_RADIUS = 200  # pixels by which a cluster's symbols may differ from its first
LEAST_MEMBERS = 3  # of a cluster that gives a template
PIXELS_A_POINT = 5  # of distance, that lower a score by 1


def describe(ribbon: np.ndarray) -> np.ndarray:
    """Return a row for each symbol. A ribbon with no large component counts as one symbol."""
    masks = ribbons.component_masks(ribbon, LEAST_AREA)
    shapes = [mask.astype(np.float32) for mask in masks] or [ribbon.astype(float)]
    squares = np.array([cv2.resize(shape, (SIDE, SIDE)).ravel() for shape in shapes])
    return np.where(squares >= 0.5, 1, -1).astype(np.int8)


def fit(samples: Samples, labels: np.ndarray) -> Arrays:
    """Return all scripts' templates in turn, with each one's script ("owners") and reliability."""
    rng = np.random.default_rng(0)
    symbols_by_script = []
    for label in range(labels.max() + 1):
        numbers = np.flatnonzero(labels == label).tolist()
        symbols = np.concatenate([samples[number] for number in numbers])
        symbols_by_script.append(rng.permutation(symbols)[:MOST_SYMBOLS].astype(np.float32))
    templates_by_script = [_templates_of(symbols) for symbols in symbols_by_script]
    templates = np.concatenate(templates_by_script)
    counts = [len(each) for each in templates_by_script]
    owners = np.repeat(range(len(counts)), counts)
    return {
        "templates": templates.astype(np.int8),
        "owners": owners,
        "reliability": _reliability(templates, owners, symbols_by_script),
    }


def _templates_of(symbols: np.ndarray) -> np.ndarray:
    """Cluster one script's symbols, and return the pixelwise majority of each large cluster.

    Each symbol in turn joins the cluster whose first member is nearest, or else starts a new one.
    """
    first_members = np.empty_like(symbols)
    clusters: list[list[int]] = []
    for number, symbol in enumerate(symbols):
        distances = _hamming(first_members[: len(clusters)], symbol)
        if clusters and distances.min() <= CLUSTER_RADIUS:
            clusters[distances.argmin()].append(number)
        else:
            first_members[len(clusters)] = symbol
            clusters.append([number])
    large = [members for members in clusters if len(members) >= LEAST_MEMBERS] or clusters
    sums = np.array([symbols[members].sum(axis=0) for members in large])
    return np.where(sums >= 0, 1, -1).astype(np.float32)


def _reliability(
    templates: np.ndarray, owners: np.ndarray, symbols_by_script: list[np.ndarray]
) -> np.ndarray:
    """Return for each template the share of the symbols nearest to it that are of its script.

    Each script counts the same, and a template that is nearest to no symbol gets one half.
    """
    shares = []
    for symbols in symbols_by_script:
        nearest = (symbols @ templates.T).argmax(axis=1)
        shares.append(np.bincount(nearest, minlength=len(templates)) / len(symbols))
    hits = np.array(shares)  # by script and template
    own_hits = hits[owners, range(len(templates))]
    return (own_hits + 1e-4) / (hits.sum(axis=0) + 2e-4)


def _hamming(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return in how many pixels each of some symbols differs from each of some others."""
    # Equal pixels add 1 to the dot product, and unequal ones take 1 away.
    return (SIDE**2 - first @ second.T) / 2


def score(learnt: Arrays, samples: Samples) -> np.ndarray:
    """Return minus the mean distance from a sample's symbols to each script's nearest templates.

    A symbol is weighted by the reliability of the template that is nearest of all.
    """
    templates = learnt["templates"].astype(np.float32)
    _, script_starts = np.unique(learnt["owners"], return_index=True)
    scores = []
    for symbols in samples:
        distances = _hamming(symbols.astype(np.float32), templates)
        weights = learnt["reliability"][distances.argmin(axis=1)]
        nearest_by_script = np.minimum.reduceat(distances, script_starts, axis=1)
        scores.append(-np.average(nearest_by_script, axis=0, weights=weights))
    return np.array(scores) / PIXELS_A_POINT
