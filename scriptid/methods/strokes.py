"""Namboodiri and Jain: eleven features of the order and shape of pen strokes."""

from collections.abc import Sequence

import numpy as np

from scriptid.errors import UnreadablePage
from scriptid.methods import learners
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid

STEP = 0.02  # line heights between the points of a resampled stroke
LAG = 3  # strokes over which the writing's direction is measured, to see past dots and crosses
HEADLINE_BAND = 0.06  # line heights
POINTS_A_LINE = 30  # at which a stroke's distance from a line is measured


def samples(page: Pyramid, lines: Sequence[Line]) -> list[list[np.ndarray]]:
    """Give each stroke to the nearest line, and return one sample for each line that has any.

    A sample has a row for each point: x and y in line heights, and the number of its stroke.
    """
    strokes = getattr(page.scan, "strokes", None)
    if strokes is None:
        raise UnreadablePage("the method `strokes` reads only pen strokes: InkML or UNIPEN files")
    line_points = np.array([_points_along(line) for line in lines])
    by_line: list[list[np.ndarray]] = [[] for _ in lines]
    for number, stroke in enumerate(strokes):
        distances = np.linalg.norm(line_points - stroke.mean(axis=0), axis=2)
        nearest = distances.min(axis=1).argmin()
        points = _resampled(stroke / lines[nearest].height)
        by_line[nearest].append(np.column_stack([points, np.full(len(points), number)]))
    return [[np.concatenate(rows)] if rows else [] for rows in by_line]


def _points_along(line: Line) -> np.ndarray:
    return np.array([line.at(distance) for distance in np.linspace(0, line.length, POINTS_A_LINE)])


def _resampled(stroke: np.ndarray) -> np.ndarray:
    """Return points that lie `STEP` apart along a stroke, however fast the pen moved."""
    step_lengths = np.linalg.norm(np.diff(stroke, axis=0), axis=1)
    travelled = np.append(0, step_lengths.cumsum())
    wanted = np.arange(0, travelled[-1] + STEP, STEP)
    return np.column_stack([np.interp(wanted, travelled, axis) for axis in stroke.T])


def describe(sample: np.ndarray) -> np.ndarray:
    """Return the features of a line's strokes: their directions, their sizes and any headline.

    A headline is the bar from which the letters of Devanagari and its relatives hang.
    """
    points = sample[:, :2] - sample[:, :2].min(axis=0)
    stroke_numbers = sample[:, 2]
    strokes = np.split(points, np.flatnonzero(np.diff(stroke_numbers)) + 1)
    width, height = points.max(axis=0) + STEP

    starts = np.array([stroke[0] for stroke in strokes])
    ends = np.array([stroke[-1] for stroke in strokes])
    lag = min(LAG, len(strokes) - 1)
    direction_between_strokes = np.sign(starts[lag:] - starts[: len(starts) - lag]).mean(axis=0)
    direction_within_strokes = np.sign(ends - starts).mean(axis=0)

    lengths = STEP * np.array([len(stroke) for stroke in strokes])
    leftward_travel = sum(np.maximum(-np.diff(stroke[:, 0]), 0).sum() for stroke in strokes)
    points_by_band = np.bincount((points[:, 1] / HEADLINE_BAND).astype(int))
    headline_strength = points_by_band.max() / len(points)
    return np.array(
        [
            *direction_between_strokes,
            *direction_within_strokes,
            *np.log1p([lengths.mean(), lengths.var(), len(strokes) / width, width / height]),
            leftward_travel / lengths.sum(),
            headline_strength,
            _headline_confidence(strokes, width, height),
        ]
    )


def _headline_confidence(strokes: Sequence[np.ndarray], width: float, height: float) -> float:
    """Return from 0 to 1 how far any stroke is as wide as the writing, high in it, and flat."""
    widths, heights = np.array([np.ptp(stroke, axis=0) + STEP for stroke in strokes]).T
    elevation = 1 - np.array([stroke[:, 1].mean() for stroke in strokes]) / height
    flatness = np.maximum(1 - heights / widths, 0)
    return (widths / width * elevation * flatness).max()


fit = learners.fit_neighbours
score = learners.score_by_neighbours
