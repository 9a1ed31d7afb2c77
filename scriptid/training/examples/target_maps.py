"""The maps that the detector should draw for known lines, and how much each cell counts.

A line's "core" is the band along its middle, which stays apart from the cores of its neighbours.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from scriptid.vision.detection.maps import CELL, CORE_SHARE, USUAL_HEIGHT, Map
from scriptid.vision.lines import Line

SUBPIXEL_BITS = 4  # OpenCV draws between pixels if coordinates are given in fixed point
HEIGHT_STEPS = 2  # to a pixel, in the image of bytes that heights are drawn in
# Cells count more just past a line's ends, where a core could bridge a gutter, and in a short
# line, since a lone number or initial has few cells.
CRITICAL_WEIGHT = 4
PAST_THE_ENDS = 0.7  # line heights
SHORT_LINE = 2.5  # line heights
BLANK_WEIGHT = 2  # of cells outside all lines, where a false line changes a page's scripts


def target_maps(lines: Sequence[Line], shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """Return the maps in the order of `Map`, and the weights of the cells of the two core maps.

    The map of heights is NaN outside lines.
    """
    horizontal = [line for line in lines if line.quarter % 2 == 0]
    vertical = [line for line in lines if line.quarter % 2 == 1]
    # A filled polygon includes its border, which adds a pixel.
    cores = [line.outline(max(CORE_SHARE - 1 / line.height, 0)) for line in horizontal]
    maps = np.stack(
        [
            *_share_of_cells(cores, shape, rows_a_cell=2),
            *_share_of_cells([line.outline() for line in horizontal], shape),
            *_share_of_cells([line.outline() for line in vertical], shape),
            _log_heights(lines, shape),
        ]
    )
    critical = [polygon for line in horizontal for polygon in _critical_parts(line)]
    weights = 1 + (CRITICAL_WEIGHT - 1) * np.stack(_share_of_cells(critical, shape, rows_a_cell=2))
    is_blank = cv2.dilate(maps[Map.ACROSS], np.ones((3, 3), np.uint8)) == 0
    return maps, np.maximum(weights, np.float32(BLANK_WEIGHT) * is_blank)


def fill_polygon(image: np.ndarray, polygon: np.ndarray, value: int) -> None:
    from_pixel_centres = polygon - 0.5
    corners = np.rint(from_pixel_centres * 2**SUBPIXEL_BITS).astype(np.int32)
    cv2.fillPoly(image, [corners], value, shift=SUBPIXEL_BITS)


def _critical_parts(line: Line) -> list[np.ndarray]:
    """Return the polygons in and around a line whose cells get the `CRITICAL_WEIGHT`."""
    reach = PAST_THE_ENDS * line.height
    parts = [line.part(-reach, 0), line.part(line.length, line.length + reach)]
    if line.length < SHORT_LINE * line.height:
        parts.append(line)
    return [part.outline(CORE_SHARE) for part in parts]


def _share_of_cells(
    polygons: Sequence[np.ndarray], shape: tuple[int, int], rows_a_cell: int = 1
) -> list[np.ndarray]:
    """Return how much of each cell the polygons cover, as one map for each row of a cell."""
    mask = np.zeros(shape, np.uint8)
    for polygon in polygons:
        fill_polygon(mask, polygon, 255)
    rows, columns = shape[0] // CELL, shape[1] // CELL
    cells = cv2.resize(mask, (columns, rows_a_cell * rows), interpolation=cv2.INTER_AREA)
    return [cells[row::rows_a_cell] / np.float32(255) for row in range(rows_a_cell)]


def _log_heights(lines: Sequence[Line], shape: tuple[int, int]) -> np.ndarray:
    """Return the logarithm of the height of the line at each cell's centre, over the usual one."""
    steps = np.zeros(shape, np.uint8)
    for line in lines:
        fill_polygon(steps, line.outline(), min(round(line.height * HEIGHT_STEPS), 255))
    at_centres = steps[CELL // 2 :: CELL, CELL // 2 :: CELL].astype(np.float32)
    heights = np.where(at_centres > 0, at_centres, np.nan) / HEIGHT_STEPS
    return np.log(heights / USUAL_HEIGHT)
