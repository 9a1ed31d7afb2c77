"""Trace lines along the cores that the detector draws. A core is the middle band of a line."""

from typing import NamedTuple

import cv2
import numpy as np

from scriptid.vision.detection.forks import fork_points
from scriptid.vision.detection.maps import CELL, USUAL_HEIGHT, Map
from scriptid.vision.inputs import logistic
from scriptid.vision.lines import POINT_SPACING, Line
from scriptid.vision.spans import Spans, weighted_quantile

ROW = CELL / 2  # pixels in a row of the core map
# Probabilities of being in a core
CORE_LEVEL = 0.35  # below a half, since a line broken in two costs more than a faint one kept
SURE_LEVEL = 0.55  # the mean that a core needs
RIDGE_SHARE = 0.75  # of the best probability just above or below. It parts lines that touch
STEEPEST = 0.6  # rows a column
TRUSTED_LENGTH = 5  # heights. A shorter core takes more of its slope from the page than from itself


class _CorePoints(NamedTuple):
    """The points of the core map that lie in a core. Each array has one entry for each."""

    owners: np.ndarray  # the number of its core, from 0
    rows: np.ndarray
    columns: np.ndarray
    probabilities: np.ndarray


def trace(maps: np.ndarray, to_page: np.ndarray, allowed: np.ndarray | None = None) -> list[Line]:
    """Return the lines that run across the detector's `maps`.

    `to_page` is the affine matrix from the detector's pixels to the page's. If some cells are
    marked as `allowed`, a line must lie mostly in those.
    """
    owners, rows, columns, probabilities = _core_points(maps)
    if not len(owners):
        return []
    cells = (rows // 2, columns)
    areas = np.bincount(owners)
    lefts = np.full(len(areas), maps.shape[2])
    rights = np.zeros(len(areas), int)
    np.minimum.at(lefts, owners, columns)
    np.maximum.at(rights, owners, columns + 1)
    widths = rights - lefts
    is_kept = (widths >= 2) & (areas >= 3)
    is_kept &= np.bincount(owners, probabilities) >= SURE_LEVEL * areas
    if allowed is not None:
        is_kept &= np.bincount(owners, allowed[cells]) >= areas / 2
    if not is_kept.any():
        return []

    # The mean row of each column of each core, with the cores laid end to end
    cores = Spans(widths)
    slots = (cores.firsts - lefts)[owners] + columns
    centres = np.bincount(slots, probabilities * rows) / np.bincount(slots, probabilities) + 0.5
    heights = USUAL_HEIGHT * np.exp(np.bincount(owners, maps[Map.HEIGHT][cells]) / areas)[is_kept]
    lines, xs, ys = _centerlines(Spans(widths[is_kept]), centres[is_kept[cores.owner]], heights)
    in_view = np.stack([(xs + lefts[is_kept][lines.owner]) * CELL, ys * ROW], 1)
    on_page = in_view @ to_page[:, :2].T + to_page[:, 2]
    sizes = (heights * np.hypot(*to_page[:, :2]).mean()).tolist()
    return [Line(on_page[own], size) for own, size in zip(lines.slices(), sizes, strict=True)]


def _core_points(maps: np.ndarray) -> _CorePoints:
    """Return the points along the middles of lines, each with the number of its connected core."""
    # The upper and the lower half of each cell become rows of one map.
    logits = maps[: Map.ACROSS].transpose(1, 0, 2).reshape(-1, maps.shape[2])
    points = np.flatnonzero(logits > np.log(CORE_LEVEL / (1 - CORE_LEVEL), dtype="f4"))
    probabilities = logistic(logits.take(points))
    best_nearby = logistic(cv2.dilate(logits, np.ones((5, 1), np.uint8)).take(points))
    is_on_ridge = probabilities > RIDGE_SHARE * best_nearby
    mask = np.zeros(logits.shape, np.uint8)
    mask.ravel()[points[is_on_ridge]] = 1
    owners = _numbered_cores(mask).take(points).astype(int) - 1
    is_in_core = owners >= 0
    rows, columns = np.divmod(points[is_in_core], mask.shape[1])
    return _CorePoints(owners[is_in_core], rows, columns, probabilities[is_in_core])


def _numbered_cores(mask: np.ndarray) -> np.ndarray:
    """Number the connected parts of `mask` from 1, with each branch of a fork as a part."""
    cores = cv2.connectedComponents(mask, connectivity=4)[1]
    rows, columns = fork_points(cores)
    if not len(rows):
        return cores
    mask[rows, columns] = 0
    return cv2.connectedComponents(mask, connectivity=4)[1]


def _centerlines(
    cores: Spans, centres: np.ndarray, heights: np.ndarray
) -> tuple[Spans, np.ndarray, np.ndarray]:
    """Return evenly spaced points along cores, given each core's row in each of its columns.

    The first value divides the points among the cores. The others are their columns, counted from
    their core's start, and their rows.
    """
    widths = cores.counts
    lengths = widths * CELL / heights  # in heights
    along = cores.places() + 0.5
    from_middle = along - widths[cores.owner] / 2
    slopes = cores.sum(from_middle * centres) / cores.sum(from_middle**2)  # by least squares
    slopes = np.clip(slopes, -STEEPEST, STEEPEST)
    page_slope = weighted_quantile(slopes, widths**2, 0.5)
    slopes += (page_slope - slopes) / (1 + (lengths / TRUSTED_LENGTH) ** 4)
    levelled = centres - slopes[cores.owner] * along

    # Each point takes the mean row of the columns around it, unless its line is just two points.
    pieces = np.minimum((lengths / POINT_SPACING).astype(int) + 1, widths // 2)
    lines = Spans(pieces + 1)
    strides = (widths / pieces)[lines.owner]
    xs = lines.places() * strides
    starts = cores.firsts[lines.owner] + np.maximum(xs - strides / 2, 0).astype(int)
    local_means = np.add.reduceat(levelled, starts) / np.diff(starts, append=len(levelled))
    ys = np.where(pieces[lines.owner] > 1, local_means, cores.mean(levelled)[lines.owner])
    return lines, xs, ys + slopes[lines.owner] * xs
