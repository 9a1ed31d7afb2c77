"""A page at several sizes, decoding no more of it than is asked for."""

import cv2
import numpy as np

from scriptid.records import Scan

MOST_SHRINKAGE = 1.8  # by which pixels can be sampled bilinearly without aliasing


class Pyramid:
    """Holds the page as it was decoded, and halvings of that, which are made when first needed."""

    def __init__(self, scan: Scan, scale: float) -> None:
        self.scan = scan
        self.medium: str = getattr(scan, "medium", "scan")  # or "video", "ink" or "sample"
        self.size = np.array([scan.width, scan.height])
        self._decode(scale)

    def _decode(self, scale: float) -> None:
        self.scale = min(scale, 1)  # as asked for, though a decoder may give more pixels
        self._levels: list[np.ndarray] = [self.scan.pixels(self.scale)]

    def need(self, scale: float) -> None:
        """Decode again if the page is not yet held at `scale` of its full size."""
        held = self._levels[0].shape[1] / self.size[0]
        if min(scale, 1) > max(self.scale, held):
            self._decode(scale)

    def near(self, scale: float) -> tuple[np.ndarray, float, float]:
        """Return pixels to sample at `scale` without aliasing, and their x and y scales.

        They are never finer than those that have been decoded, so call `need` first for more.
        """
        width, height = self.size.tolist()
        number = 0
        level = self._levels[0]
        while level.shape[1] > MOST_SHRINKAGE * scale * width and min(level.shape) >= 4:
            number += 1
            if number == len(self._levels):
                self._levels.append(_halved(level))
            level = self._levels[number]
        return level, level.shape[1] / width, level.shape[0] / height

    def resized(self, scale: float) -> np.ndarray:
        columns, rows = np.maximum(np.rint(self.size * scale), 1).astype(int).tolist()
        return cv2.resize(self.near(scale)[0], (columns, rows))


def _halved(pixels: np.ndarray) -> np.ndarray:
    """An odd last row or column is dropped, since OpenCV halves even sizes far faster."""
    rows, columns = (length // 2 for length in pixels.shape)
    even = pixels[: 2 * rows, : 2 * columns]
    return cv2.resize(even, (columns, rows), interpolation=cv2.INTER_AREA)
