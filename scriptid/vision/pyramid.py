"""A page at several sizes, decoding no more of it than is asked for."""

import cv2
import numpy as np

from scriptid.records import Scan


class Pyramid:
    def __init__(self, scan: Scan, scale: float) -> None:
        self.scan = scan
        self.medium: str = getattr(scan, "medium", "scan")  # or "video", "ink" or "sample"
        self.size = np.array([scan.width, scan.height])
        self._decode(scale)

    def _decode(self, scale: float) -> None:
        self.scale = min(scale, 1)
        self._levels: list[np.ndarray] = [self.scan.pixels(self.scale)]

    def need(self, scale: float) -> None:
        """Decode again if the page is not yet held at `scale` of its full size."""
        if min(scale, 1) > max(self.scale, self._levels[0].shape[1] / self.size[0]):
            self._decode(scale)

    def near(self, scale: float) -> tuple[np.ndarray, float, float]:
        """Return pixels to sample at `scale` without aliasing, and their x and y scales."""
        number, (width, height) = 0, self.size.tolist()
        while (level := self._levels[number]).shape[1] > 1.8 * scale * width:
            if min(level.shape) < 4:
                break
            number += 1
            if number == len(self._levels):
                rows, columns = (n // 2 for n in level.shape)
                even = level[: 2 * rows, : 2 * columns]
                self._levels.append(cv2.resize(even, (columns, rows), interpolation=cv2.INTER_AREA))
        return level, level.shape[1] / width, level.shape[0] / height

    def resized(self, scale: float) -> np.ndarray:
        columns, rows = np.maximum(np.rint(self.size * scale), 1).astype(int).tolist()
        return cv2.resize(self.near(scale)[0], (columns, rows))
