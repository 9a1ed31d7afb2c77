"""Hochberg, Kelly, Thomas and Kerns: symbols matched to clustered templates by Hamming distance."""

import cv2
import numpy as np

from scriptid.methods import ribbons
from scriptid.methods.learners import Arrays, Samples

LENGTH, JOINS_LINES = 40, True
SIDE = 30
NEAR = 200  # pixels of the 900 by which the symbols of a cluster may differ from its first
LEAST_AREA, LEAST_MEMBERS = 40, 3
MOST_SYMBOLS = 2500  # of one script


def describe(ribbon: np.ndarray) -> np.ndarray:
    """Return each symbol, stretched to a square, as a row of 1 for ink and -1 for paper."""
    labels, boxes, _ = ribbons.components(ribbon)
    shapes = [
        (labels[y : y + height, x : x + width] == number).astype(np.float32)
        for number, (x, y, width, height, area) in enumerate(boxes.tolist(), 1)
        if area >= LEAST_AREA
    ]
    squares = [cv2.resize(shape, (SIDE, SIDE)).ravel() for shape in shapes or [ribbon / 1]]
    return np.where(np.array(squares) >= 0.5, 1, -1).astype(np.int8)


def fit(samples: Samples, labels: np.ndarray) -> Arrays:
    rng, symbols = np.random.default_rng(0), []
    for label in range(labels.max() + 1):
        own = np.concatenate([samples[n] for n in np.flatnonzero(labels == label).tolist()])
        symbols.append(rng.permutation(own)[:MOST_SYMBOLS].astype(np.float32))
    clusters = [_cluster(own) for own in symbols]
    templates = np.concatenate(clusters)
    owners = np.repeat(range(len(clusters)), [*map(len, clusters)])
    # A second pass finds the templates that mostly attract the symbols of other scripts.
    hits = np.array(
        [
            np.bincount((own @ templates.T).argmax(axis=1), None, len(owners)) / len(own)
            for own in symbols
        ]
    )
    reliability = (hits[owners, range(len(owners))] + 1e-4) / (hits.sum(axis=0) + 2e-4)
    return {"templates": templates.astype(np.int8), "owners": owners, "reliability": reliability}


def _cluster(symbols: np.ndarray) -> np.ndarray:
    """Give each symbol to the nearest cluster or a new one. Return the large ones' majorities."""
    leaders, members = np.empty_like(symbols), list[list[int]]()
    for number, symbol in enumerate(symbols):
        distances = _hamming(leaders[: len(members)], symbol)
        if members and distances.min() <= NEAR:
            members[distances.argmin()].append(number)
        else:
            leaders[len(members)] = symbol
            members.append([number])
    large = [own for own in members if len(own) >= LEAST_MEMBERS] or members
    return np.where(np.array([symbols[own].sum(axis=0) for own in large]) >= 0, 1, -1).astype("f4")


def _hamming(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (SIDE**2 - a @ b.T) / 2


def score(learnt: Arrays, samples: Samples) -> np.ndarray:
    """Return minus the mean distance from a sample's symbols to each script's best templates."""
    templates, scores = learnt["templates"].astype(np.float32), []
    firsts = np.unique(learnt["owners"], return_index=True)[1]
    for symbols in samples:
        distances = _hamming(symbols.astype(np.float32), templates)
        weights = learnt["reliability"][distances.argmin(axis=1)]
        scores.append(-np.average(np.minimum.reduceat(distances, firsts, axis=1), 0, weights))
    return np.array(scores) / 5
