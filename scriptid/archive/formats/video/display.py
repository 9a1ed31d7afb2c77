"""What a player does to a decoded frame before it shows it."""

from collections.abc import Callable

import av
import cv2
import numpy as np

COMB_LEVELS = 24  # of gray between the two fields, so that noise is no comb
COMB_AREA = (33, 9)  # pixels across and lines of one field down: about a letter or two
COMB_SHARE = 0.04  # of that area, that must look like teeth


def deinterlaced(gray: np.ndarray) -> np.ndarray:
    """Drop one of a frame's two fields wherever they show different moments.

    A field is the even or the odd rows. Where they disagree, light and dark rows alternate like
    the teeth of a comb, and the odd rows are replaced by the mean of their neighbours. This is
    told from the pixels, since a clip that was converted has often lost its interlacing flag.
    """
    height = len(gray) // 2 * 2
    even, odd = gray[:height:2], gray[1:height:2]
    if len(even) < 3:
        return gray
    even_is_lighter_by = cv2.subtract(_of_three_rows(cv2.min, even), _of_three_rows(cv2.max, odd))
    odd_is_lighter_by = cv2.subtract(_of_three_rows(cv2.min, odd), _of_three_rows(cv2.max, even))
    difference = cv2.max(even_is_lighter_by, odd_is_lighter_by)
    _, teeth = cv2.threshold(difference, COMB_LEVELS, 255, cv2.THRESH_BINARY)
    if cv2.countNonZero(teeth) < COMB_SHARE * COMB_AREA[0] * COMB_AREA[1]:
        return gray
    is_combed = cv2.blur(teeth, COMB_AREA) > 255 * COMB_SHARE
    near_comb = cv2.dilate(is_combed.view(np.uint8), np.ones(COMB_AREA[::-1], np.uint8))
    between_even_rows = cv2.addWeighted(even[1:-1], 0.5, even[2:], 0.5, 0)
    mended = gray.copy()
    inner_odd_rows = mended[1:height:2][1:-1]
    np.copyto(inner_odd_rows, between_even_rows, where=near_comb.view(bool))
    return mended


def _of_three_rows(choose: Callable[..., np.ndarray], field: np.ndarray) -> np.ndarray:
    """Return the least or most of each pixel and those above and below it, for the inner rows."""
    return choose(choose(field[:-2], field[1:-1]), field[2:])


def oriented(pixels: np.ndarray, frame: av.VideoFrame) -> np.ndarray:
    """Turn and mirror a frame as its display matrix says."""
    stored = frame.side_data.get("DISPLAYMATRIX")  # type: ignore[call-overload]
    if stored is None:
        return pixels
    # The point (x, y) is shown at (a x + c y, b x + d y).
    (a, b, _), (c, d, _), _ = np.frombuffer(bytes(stored), np.int32).reshape(3, 3).tolist()
    across, down = a, d
    if abs(b) > abs(a):  # a quarter turn
        pixels = pixels.T
        across, down = c, b
    if down < 0:
        pixels = np.flipud(pixels)
    if across < 0:
        pixels = np.fliplr(pixels)
    return pixels
