"""Finds drop capitals: large single letters with the first lines of a paragraph beside them."""

import numpy as np

from scriptid.vision.boxes import Boxes

WIDEST = 1.7  # times its own height
LEAST_SIZE = 1.4  # times the height of the lines beside it
WIDEST_GAP = 1.5  # heights of those lines
SHORTEST_LINE = 5


def drop_capitals(boxes: Boxes) -> dict[int, int]:
    """Return the number of each capital, with that of the line that it starts."""
    found = {}
    is_letter = boxes.width < WIDEST * boxes.height
    for capital in np.flatnonzero(is_letter & (boxes.height > LEAST_SIZE * boxes.height.min())):
        gap = (boxes.left - boxes.right[capital]) / boxes.height
        is_beside = abs(boxes.middle - boxes.middle[capital]) < 0.6 * boxes.height[capital]
        is_beside &= (gap > -1) & (gap < WIDEST_GAP)
        is_beside &= boxes.height * LEAST_SIZE < boxes.height[capital]
        beside = np.flatnonzero(is_beside)
        if len(beside) > 1:
            first = beside[boxes.middle[beside].argmin()]
            if boxes.width[first] > SHORTEST_LINE * boxes.height[first]:
                found[int(capital)] = int(first)
    return found
