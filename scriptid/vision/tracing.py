"""Trace lines along the cores that the detector draws."""

from dataclasses import dataclass

import cv2
import numpy as np

from scriptid.vision.inputs import CELL, USUAL_HEIGHT, Map
from scriptid.vision.lines import Line

ROW = CELL / 2  # pixels in a row of the core map
CORE_LEVEL = 0.4  # below a half, since a line broken in two costs more than a faint one kept
SURE_LEVEL = 0.55  # the mean that a core needs
RIDGE_LEVEL = 0.75  # of the best core nearby: cuts the weak bridges between lines that touch
SPINE_STEP = 5  # heights between a spine's points
STEEPEST = 0.6


@dataclass(frozen=True)
class _Core:
    left: int
    right: int
    centres: np.ndarray  # the core's row in each of its columns
    height: float


def trace(maps: np.ndarray, allowed: np.ndarray | None = None) -> list[Line]:
    """Return the lines that run across the detector's `maps`, in the pixels of its input."""
    logits = maps[: Map.ACROSS].transpose(1, 0, 2).reshape(-1, maps.shape[2])
    core = 1 / (1 + np.exp(-np.maximum(logits, -20)))
    ridge = RIDGE_LEVEL * cv2.dilate(core, np.ones((5, 1), np.uint8))
    mask = (core > np.maximum(ridge, CORE_LEVEL)).view(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask, connectivity=4)
    cores = []
    for label, (x, y, width, depth, area) in enumerate(stats.tolist()[1:], 1):
        if width < 2 or area < 3:
            continue
        rows, columns = np.nonzero(labels[y : y + depth, x : x + width] == label)
        weights = core[rows + y, columns + x]
        cells = (rows + y) // 2, columns + x
        if weights.sum() < SURE_LEVEL * area:
            continue
        if allowed is not None and 2 * allowed[cells].sum() < area:
            continue
        centres = np.bincount(columns, weights * rows) / np.bincount(columns, weights) + y + 0.5
        height = USUAL_HEIGHT * float(np.exp(maps[Map.HEIGHT][cells].sum() / area))
        cores.append(_Core(x, x + width, centres, height))
    slopes = [_slope(core.centres) for core in cores]
    lengths = [(core.right - core.left) ** 2 for core in cores]
    usual = weighted_quantile(slopes, lengths, 0.5) if cores else 0
    return [_line(core, slope, usual) for core, slope in zip(cores, slopes, strict=True)]


def weighted_quantile(values: "list[float]", weights: "list[float] | list[int]", q: float) -> float:
    return float(np.quantile(values, q, weights=weights, method="inverted_cdf"))


def _slope(centres: np.ndarray) -> float:
    x = np.arange(len(centres)) - (len(centres) - 1) / 2
    return min(max(float(x @ centres / (x @ x)), -STEEPEST), STEEPEST)


def _line(core: _Core, slope: float, usual_slope: float) -> Line:
    width = core.right - core.left
    heights = width * CELL / core.height
    # A short core says little about its own slope.
    slope += (usual_slope - slope) / (1 + (heights / 5) ** 4)
    wobble = core.centres - slope * (np.arange(width) + 0.5)
    pieces = min(int(heights / SPINE_STEP) + 1, width // 2)
    x = np.arange(pieces + 1) * (width / pieces)
    starts = np.maximum(x - width / pieces / 2, 0).astype(int)
    if pieces > 1:
        y = np.add.reduceat(wobble, starts) / np.diff(starts, append=width)
    else:
        y = wobble.mean()
    return Line(np.stack([(x + core.left) * CELL, (y + slope * x) * ROW], 1), core.height)
