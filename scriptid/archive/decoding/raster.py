"""The scan that every decoder returns. It turns and stretches the page as a viewer would."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from scriptid import limits
from scriptid.errors import UnreadablePage, parsing

Gray = NDArray[np.uint8]

# A fine fax (204 by 196 dpi) stays as it is, and a standard one (204 by 98) is stretched. Beyond
# the upper ratio the file's resolutions are nonsense.
STRETCHED = (1.1, 4.5)
LOWEST_DPI = 10  # writers that know no resolution put 0 or 1

# For each EXIF orientation: whether to transpose, then the steps through rows and columns.
_ORIENTATIONS = {
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}


class Raster:
    def __init__(
        self,
        kind: str,
        decode: Callable[[float], Gray],
        size: tuple[int, int],
        dpi: tuple[float, float] | None = None,
        orientation: object = 1,
    ) -> None:
        """`decode` takes a scale. Its pixels, `size` and `dpi` are as the file stores them."""
        if min(size) < 1:
            raise UnreadablePage(f"damaged {kind}: the page has no pixels")
        limits.check(size[0] * size[1], limits.PAGE_PIXELS, "pixels")
        self._kind, self._decode = kind, decode
        self._turn = _ORIENTATIONS.get(orientation, (False, 1, 1))  # type: ignore[call-overload]
        self._stretch = (1.0, 1.0)
        self._latest: tuple[float, Gray] | None = None
        self.dpi: float | None = None
        dpi = dpi and (float(dpi[0]), float(dpi[1]))
        if dpi and all(LOWEST_DPI <= each < math.inf for each in dpi):
            self.dpi = round(max(dpi), 1)
            if STRETCHED[0] < max(dpi) / min(dpi) < STRETCHED[1]:
                self._stretch = (max(dpi) / dpi[0], max(dpi) / dpi[1])
        self._stored_width = size[0]
        sides = [round(side * by) for side, by in zip(size, self._stretch, strict=True)]
        self.width, self.height = sides[::-1] if self._turn[0] else sides

    def pixels(self, scale: float) -> Gray:
        scale = min(scale, 1.0)
        if self._latest is None or self._latest[0] < scale:
            with parsing(self._kind):
                gray = self._decode(scale)
            self._latest = max(scale, gray.shape[1] / self._stored_width), self._shown(gray)
        return self._latest[1]

    def _shown(self, gray: Gray) -> Gray:
        if self._stretch != (1.0, 1.0):
            width, height = np.ceil(np.multiply(gray.shape[::-1], self._stretch)).astype(int)
            gray = np.asarray(
                Image.fromarray(gray).resize((width, height), Image.Resampling.BILINEAR)
            )
        transpose, rows, columns = self._turn
        return np.ascontiguousarray((gray.T if transpose else gray)[::rows, ::columns])


def reduction(scale: float, most: int) -> int:
    """Return the largest whole divisor that leaves a page at `scale` or above."""
    return max(1, min(int(1 / scale), most))
