"""What a player does to a decoded frame before it shows it."""

from collections.abc import Callable

import av
import cv2
import numpy as np

COMB_LEVELS = 24  # of gray between the two fields, so that noise is no comb
COMB_AREA = (33, 9)  # pixels across and lines of one field down: about a letter or two
COMB_SHARE = 0.04  # of that area


def deinterlaced(gray: np.ndarray) -> np.ndarray:
    """Drop one of a frame's two fields wherever they show different moments.

    There, light and dark lines alternate like a comb. The pixels are asked, since a clip that was
    converted has often lost the flag that says so.
    """
    height = len(gray) // 2 * 2
    even, odd = gray[:height:2], gray[1:height:2]
    if len(even) < 3:
        return gray
    lighter = cv2.subtract(_of_three(cv2.min, even), _of_three(cv2.max, odd))
    darker = cv2.subtract(_of_three(cv2.min, odd), _of_three(cv2.max, even))
    _, teeth = cv2.threshold(cv2.max(lighter, darker), COMB_LEVELS, 255, cv2.THRESH_BINARY)
    if cv2.countNonZero(teeth) < COMB_SHARE * COMB_AREA[0] * COMB_AREA[1]:
        return gray
    is_combed = cv2.blur(teeth, COMB_AREA) > 255 * COMB_SHARE
    near_comb = cv2.dilate(is_combed.view(np.uint8), np.ones(COMB_AREA[::-1], np.uint8))
    between = cv2.addWeighted(even[1:-1], 0.5, even[2:], 0.5, 0)
    mended = gray.copy()
    np.copyto(mended[1:height:2][1:-1], between, where=near_comb.view(bool))
    return mended


def _of_three(choose: Callable[..., np.ndarray], field: np.ndarray) -> np.ndarray:
    """Choose for each pixel among itself and those above and below it."""
    return choose(choose(field[:-2], field[1:-1]), field[2:])


def oriented(pixels: np.ndarray, frame: av.VideoFrame) -> np.ndarray:
    """Turn and mirror a frame as its display matrix says."""
    stored = frame.side_data.get("DISPLAYMATRIX")  # type: ignore[call-overload]
    if stored is None:
        return pixels
    # The point (x, y) is shown at (a x + c y, b x + d y).
    (a, b, _), (c, d, _), _ = np.frombuffer(stored, np.int32).reshape(3, 3).tolist()
    across, down = a, d
    if abs(b) > abs(a):
        pixels = pixels.T
        across, down = c, b
    return pixels[:: -1 if down < 0 else 1, :: -1 if across < 0 else 1]
