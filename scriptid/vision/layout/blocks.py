"""Group lines into blocks, and put both in reading order.

All of it works on boxes (left, top, right, bottom) in a frame where lines read rightwards and
follow each other downwards, whatever the script and however the page is turned.
"""

from collections.abc import Sequence

import numpy as np

from scriptid.vision.spans import Spans

LEAST_OVERLAP = 0.5  # of the shorter of two lines in a block
LARGEST_STEP = 1.45  # from line to line within a block, as a multiple of the page's usual step
LARGEST_SIZE_RATIO = 1.6


def group(boxes: np.ndarray, kinds: Sequence[str | None]) -> list[list[int]]:
    """Return the blocks, as line numbers. Lines of two kinds do not mix; None goes with any."""
    follower = _followers(boxes)
    blocks: list[list[int]] = []
    for line in sorted(set(range(len(boxes))) - set(follower.values())):
        blocks.append([line])
        kind = kinds[line]
        while line in follower:
            line = follower[line]
            if kind and kinds[line] not in (kind, None):
                blocks.append([])
            kind = kinds[line] or kind
            blocks[-1].append(line)
    spans, members = Spans([*map(len, blocks)]), boxes[[line for b in blocks for line in b]]
    hulls = np.hstack([spans.min(members[:, :2]), spans.max(members[:, 2:])]).tolist()
    return [blocks[number] for number in _order(hulls, list(range(len(blocks))))]


def _followers(boxes: np.ndarray) -> dict[int, int]:
    """Return, for each line that its block goes on from, the next line."""
    left, top, right, bottom = boxes.astype(np.float32).T
    middle, height, width = (top + bottom) / 2, bottom - top, right - left
    overlap = np.minimum.outer(right, right) - np.maximum.outer(left, left)
    step = middle - middle[:, None]
    below = (overlap > LEAST_OVERLAP * np.minimum.outer(width, width)) & (step > height / 3)
    step[~below] = np.inf
    nearest = step.min(axis=1)
    close = nearest < 4 * height
    if not close.any():
        return {}
    usual = min(float(np.median(nearest[close] / height[close])), 2.4)
    # A line over or under two others, such as a heading over columns, joins neither.
    under = below & (step < (nearest + height / 2)[:, None])
    over = below & (step < step.min(axis=0) + height / 2)
    reach = LARGEST_STEP * usual * np.maximum(height, np.median(height))
    a, b = np.nonzero(under & over)
    joined = (under.sum(axis=1)[a] == 1) & (over.sum(axis=0)[b] == 1) & (step[a, b] < reach[a])
    joined &= (height[a] < LARGEST_SIZE_RATIO * height[b]) & (
        height[b] < LARGEST_SIZE_RATIO * height[a]
    )
    return dict(zip(a[joined].tolist(), b[joined].tolist(), strict=True))


def _order(boxes: list[list[float]], numbers: list[int]) -> list[int]:
    """Cut at gutters first, then into bands, and so on down to single blocks."""
    parts = _cut(boxes, numbers, 0)
    if len(parts) == 1:
        parts = []
        for band in _cut(boxes, numbers, 1):
            # Columns go on past a gap that happens to cross them all.
            if parts and len(parts[-1]) > 1 and len(_cut(boxes, parts[-1] + band, 0)) > 1:
                parts[-1] += band
            else:
                parts.append(band)
    if len(parts) == 1:
        return sorted(numbers, key=lambda number: (boxes[number][1], boxes[number][0]))
    return [number for part in parts for number in _order(boxes, part)]


def _cut(boxes: list[list[float]], numbers: list[int], axis: int) -> list[list[int]]:
    """Split blocks wherever a gap runs between them all: 0 gives columns, and 1 bands."""
    parts: list[list[int]] = []
    reached = -np.inf
    for number in sorted(numbers, key=lambda number: boxes[number][axis]):
        if boxes[number][axis] > reached:
            parts.append([])
        parts[-1].append(number)
        reached = max(reached, boxes[number][axis + 2])
    return parts
