"""What the detector is fed and what it answers. Training and inference share this."""

from enum import IntEnum

import cv2
import numpy as np

CELL = 4  # pixels a side. Line cores have two rows a cell, to part dense lines
CORE_SHARE = 0.4  # of a line's height
WHITE = 170  # in the input of bytes. In training, black is -1 and this is 0
PAGE_MULTIPLE = 32
USUAL_HEIGHT = 16  # heights are given as logarithms of their ratio to this


class Map(IntEnum):
    """The detector's channels."""

    UPPER_CORE = 0
    LOWER_CORE = 1
    ACROSS = 2  # inside a line that runs across the image
    DOWN = 3  # inside a line that runs down it
    HEIGHT = 4


def whitened(pixels: np.ndarray) -> np.ndarray:
    """Return a page with its whites at `WHITE`. Faint ink stays faint."""
    darker = np.cumsum(np.bincount(pixels[::7, ::7].ravel()))
    white = max(int(np.searchsorted(darker, 0.98 * darker[-1])), 96)
    return cv2.convertScaleAbs(pixels, alpha=WHITE / white)
