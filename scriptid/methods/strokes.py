"""Namboodiri and Jain: eleven features of the order and shape of pen strokes."""

from collections.abc import Sequence

import numpy as np

from scriptid.errors import UnreadablePage
from scriptid.methods import learners
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid

STEP = 0.02  # line heights between the points of a resampled stroke
LAG = 3  # strokes over which the writing's direction shows, past dots and crosses
HEADLINE_BAND = 0.06  # line heights


def samples(page: Pyramid, lines: Sequence[Line]) -> list[list[np.ndarray]]:
    """Give each stroke to the nearest line. A sample's rows are x, y and the stroke's number."""
    strokes = getattr(page.scan, "strokes", None)
    if strokes is None:
        raise UnreadablePage("the method `strokes` reads only pen strokes: InkML or UNIPEN files")
    along = np.array([[line.at(s) for s in np.linspace(0, line.length, 30)] for line in lines])
    owned: list[list[np.ndarray]] = [[] for _ in lines]
    for number, stroke in enumerate(strokes):
        nearest = np.linalg.norm(along - stroke.mean(axis=0), axis=2).min(axis=1).argmin()
        points = _resampled(stroke / lines[nearest].height)
        owned[nearest].append(np.column_stack([points, np.full(len(points), number)]))
    return [[np.concatenate(own)] if own else [] for own in owned]


def _resampled(stroke: np.ndarray) -> np.ndarray:
    distances = np.r_[0, np.linalg.norm(np.diff(stroke, axis=0), axis=1).cumsum()]
    places = np.arange(0, distances[-1] + STEP, STEP)
    return np.column_stack([np.interp(places, distances, axis) for axis in stroke.T])


def describe(sample: np.ndarray) -> np.ndarray:
    points = sample[:, :2] - sample[:, :2].min(axis=0)
    strokes = np.split(points, np.flatnonzero(np.diff(sample[:, 2])) + 1)
    width, height = points.max(axis=0) + STEP
    starts, ends = (np.array([stroke[n] for stroke in strokes]) for n in (0, -1))
    lengths = STEP * np.array([*map(len, strokes)])
    lag = min(LAG, len(strokes) - 1)
    between = np.sign(starts[lag:] - starts[: len(starts) - lag]).mean(axis=0)
    within = np.sign(ends - starts).mean(axis=0)
    backwards = sum(np.maximum(-np.diff(stroke[:, 0]), 0).sum() for stroke in strokes)
    headline_strength = np.bincount((points[:, 1] / HEADLINE_BAND).astype(int)).max() / len(points)
    # A headline is a stroke that is as wide as the writing, high in it, and flat.
    wide, tall = np.array([np.ptp(stroke, axis=0) + STEP for stroke in strokes]).T
    high = 1 - np.array([stroke[:, 1].mean() for stroke in strokes]) / height
    headline_confidence = (wide / width * high * np.maximum(1 - tall / wide, 0)).max()
    return np.array(
        [
            *between,
            *within,
            *np.log1p([lengths.mean(), lengths.var(), len(strokes) / width, width / height]),
            backwards / lengths.sum(),
            headline_strength,
            headline_confidence,
        ]
    )


fit, score = learners.neighbours, learners.vote
