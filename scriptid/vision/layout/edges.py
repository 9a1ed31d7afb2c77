"""The edges of upright boxes, which can be moved until the boxes no longer overlap."""

from collections.abc import Sequence

import numpy as np
import shapely

from scriptid.records import Points

Edges = list[int]  # left, top, right and bottom. So an axis starts at 0 or 1, and ends at 2 or 3


def around_points(points: Points) -> Edges:
    xs, ys = zip(*points, strict=True)
    return [min(xs), min(ys), max(xs), max(ys)]


def around_boxes(boxes: Sequence[Edges]) -> Edges:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return [min(lefts), min(tops), max(rights), max(bottoms)]


def trim_overlaps(boxes: list[Edges]) -> None:
    """Trim boxes that overlap, as those of close or slightly skewed blocks do, to meet halfway.

    They are changed in place. A box that lies inside another is left as it is.
    """
    shapes = shapely.box(*np.transpose(boxes))
    for one, other in shapely.STRtree(shapes).query(shapes).T.tolist():
        if one < other:
            _trim(boxes[one], boxes[other])


def _trim(one: Edges, other: Edges) -> None:
    """Trim along the axis on which the two overlap less, unless one spans the other there."""
    overlaps = [
        min(one[axis + 2], other[axis + 2]) - max(one[axis], other[axis]) for axis in (0, 1)
    ]
    if min(overlaps) <= 0:
        return
    for start in sorted((0, 1), key=lambda axis: overlaps[axis]):
        end = start + 2
        first, second = (one, other) if one[start] < other[start] else (other, one)
        if first[start] < second[start] and first[end] < second[end]:
            first[end] = second[start] = (first[end] + second[start]) // 2
            return
