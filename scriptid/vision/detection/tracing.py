"""Trace lines along the cores that the detector draws."""

import cv2
import numpy as np

from scriptid.vision.detection.maps import CELL, USUAL_HEIGHT, Map
from scriptid.vision.lines import POINT_SPACING, Line
from scriptid.vision.spans import Spans, weighted_quantile

ROW = CELL / 2  # pixels in a row of the core map
CORE_LEVEL = 0.25  # below a half, since a line broken in two costs more than a faint one kept
SURE_LEVEL = 0.55  # the mean that a core needs
RIDGE_LEVEL = 0.75  # of the best core nearby: cuts the weak bridges between lines that touch
STEEPEST = 0.6


def trace(maps: np.ndarray, to_page: np.ndarray, allowed: np.ndarray | None = None) -> list[Line]:
    """Return the lines that run across the detector's `maps`.

    `to_page` is the affine matrix from the detector's pixels to the page's.
    """
    logits = maps[: Map.ACROSS].transpose(1, 0, 2).reshape(-1, maps.shape[2])
    points = np.flatnonzero(logits > np.log(CORE_LEVEL / (1 - CORE_LEVEL), dtype="f4"))
    nearby = cv2.dilate(logits, np.ones((5, 1), np.uint8))
    weights, best = (1 / (1 + np.exp(-each.take(points))) for each in (logits, nearby))
    on_ridge = weights > RIDGE_LEVEL * best
    points, weights, mask = points[on_ridge], weights[on_ridge], np.zeros(logits.shape, np.uint8)
    mask.ravel()[points] = 1
    count, labels = cv2.connectedComponents(mask, connectivity=4)
    if count == 1:
        return []
    owner = labels.take(points).astype(int) - 1
    rows, columns = np.divmod(points, mask.shape[1])
    cells = rows // 2, columns
    lefts, rights = np.full(count - 1, mask.shape[1]), np.zeros(count - 1, int)
    np.minimum.at(lefts, owner, columns)
    np.maximum.at(rights, owner, columns + 1)
    areas, widths = np.bincount(owner), rights - lefts
    keep = (widths >= 2) & (areas >= 3) & (np.bincount(owner, weights) >= SURE_LEVEL * areas)
    if allowed is not None:
        keep &= 2 * np.bincount(owner, allowed[cells]) >= areas
    if not keep.any():
        return []
    heights = USUAL_HEIGHT * np.exp(np.bincount(owner, maps[Map.HEIGHT][cells]) / areas)
    cores = Spans(widths)
    slots = (cores.firsts - lefts)[owner] + columns
    centres = np.bincount(slots, weights * rows) / np.bincount(slots, weights) + 0.5
    centerlines, xs, ys = _smooth(Spans(widths[keep]), centres[keep[cores.owner]], heights[keep])
    placed = np.stack([(xs + lefts[keep][centerlines.owner]) * CELL, ys * ROW], 1)
    placed = placed @ to_page[:, :2].T + to_page[:, 2]
    sizes = (heights[keep] * np.hypot(*to_page[:, :2]).mean()).tolist()
    return [Line(placed[own], size) for own, size in zip(centerlines.slices(), sizes, strict=True)]


def _smooth(
    cores: Spans, centres: np.ndarray, heights: np.ndarray
) -> tuple[Spans, np.ndarray, np.ndarray]:
    """Return evenly spaced points along cores, given the core's row in each of its columns."""
    widths, along = cores.counts, cores.places() + 0.5
    off = along - widths[cores.owner] / 2
    slopes = np.clip(cores.sum(off * centres) / cores.sum(off * off), -STEEPEST, STEEPEST)
    lengths = widths * CELL / heights
    # A short core says little about its own slope.
    slopes += (weighted_quantile(slopes, widths**2, 0.5) - slopes) / (1 + (lengths / 5) ** 4)
    wobble = centres - slopes[cores.owner] * along
    pieces = np.minimum((lengths / POINT_SPACING).astype(int) + 1, widths // 2)
    centerlines = Spans(pieces + 1)
    strides = (widths / pieces)[centerlines.owner]
    xs = centerlines.places() * strides
    starts = cores.firsts[centerlines.owner] + np.maximum(xs - strides / 2, 0).astype(int)
    near = np.add.reduceat(wobble, starts) / np.diff(starts, append=len(wobble))
    ys = np.where(
        pieces[centerlines.owner] > 1, near, (cores.sum(wobble) / widths)[centerlines.owner]
    )
    return centerlines, xs, ys + slopes[centerlines.owner] * xs
