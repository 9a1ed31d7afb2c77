"""The scan that every decoder returns. It turns and stretches the page as a viewer would."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

import numpy as np
from PIL import Image

from scriptid import limits
from scriptid.archive.decoding import colour
from scriptid.archive.decoding.digests import content_digest
from scriptid.archive.decoding.gray import Gray
from scriptid.errors import ScriptidError, UnreadablePage, parsing

# A fine fax (204 by 196 dpi) stays as it is, and a standard one (204 by 98) is stretched. Beyond
# the upper ratio the file's resolutions are nonsense.
STRETCHED = (1.1, 4.5)
LOWEST_DPI = 10  # writers that know no resolution put 0 or 1

_TURNS: dict[object, Image.Transpose] = {  # by EXIF orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
ORIENTATIONS = {0: 1, 90: 6, 180: 3, 270: 8}  # by degrees clockwise


@dataclass(frozen=True)
class Original:
    """A page as it is encoded, for copying without loss."""

    kind: str  # such as JPEG, JPEG2000, PNG, TIFF or PDF
    orientation: int = 1  # the EXIF orientation that shows it as the scan does
    data: bytes = b""  # an image's file; a TIFF's page stands alone, without its orientation
    open: Callable[[], IO[bytes]] | None = None  # a PDF's file
    index: int = 0  # a PDF's page, from 0


class Raster:
    def __init__(
        self,
        kind: str,
        decode: Callable[[float], Gray],
        size: tuple[int, int],
        dpi: tuple[float, float] | None = None,
        orientation: object = 1,
        *,
        picture: Callable[[float], Image.Image] | None = None,
        content: Callable[[], Iterable[object]] | None = None,
        original: Callable[[int], Original] | None = None,
    ) -> None:
        """All that is given is as the file stores it, before any turn or stretch.

        `decode` and `picture` take a scale, and return gray and colour pixels at that or above.
        `content` returns the bytes and values that set this page apart; else its pixels do.
        `original` takes the orientation.
        """
        if min(size) < 1:
            raise UnreadablePage(f"damaged {kind}: the page has no pixels")
        limits.check(size[0] * size[1], limits.PAGE_PIXELS, "pixels")
        self._kind, self._decode, self._picture, self._original = kind, decode, picture, original
        self.content = content
        self.reconsider: Callable[[ScriptidError], ScriptidError] = lambda error: error
        self._orientation = next((n for n in range(2, 9) if n == orientation), 1)
        self._stretch = (1.0, 1.0)
        self._latest: tuple[float, Gray] | None = None
        self._digest = ""
        self._hides_text: bool | None = None
        self.dpi: float | None = None
        dpi = dpi and (float(dpi[0]), float(dpi[1]))
        if dpi and all(LOWEST_DPI <= each < math.inf for each in dpi):
            self.dpi = round(max(dpi), 1)
            if STRETCHED[0] < max(dpi) / min(dpi) < STRETCHED[1]:
                self._stretch = (max(dpi) / dpi[0], max(dpi) / dpi[1])
        self._stored_width = size[0]
        sides = [round(side * by) for side, by in zip(size, self._stretch, strict=True)]
        self.width, self.height = sides[::-1] if self._orientation > 4 else sides

    @property
    def is_shown_as_stored(self) -> bool:
        return self._orientation == 1 and self._stretch == (1.0, 1.0)

    @property
    def digest(self) -> str:
        """32 hexadecimal digits that say what the page shows, whatever its name or place."""
        if not self._digest:
            with self._reading():
                parts = self.content() if self.content else (self.width, self.pixels(1).tobytes())
                self._digest = content_digest(parts)
        return self._digest

    def pixels(self, scale: float) -> Gray:
        scale = min(scale, 1.0)
        if self._latest is None or self._latest[0] < scale:
            with self._reading():
                gray = self._gray(scale)
            reached = max(scale, gray.shape[1] / self._stored_width)
            if not self.is_shown_as_stored:
                gray = np.asarray(self._shown(Image.fromarray(gray)))
            self._latest = reached, np.ascontiguousarray(gray)
        return self._latest[1]

    def image(self, scale: float = 1) -> Image.Image:
        """Return the page in mode 1, L or RGB, at `scale` or above. At 1 it has the scan's size."""
        with self._reading():
            if self._picture:
                image = self._shown(colour.displayed(self._picture(min(scale, 1))))
                image.load()
            else:
                image = Image.fromarray(self.pixels(scale))
        size = self.width, self.height
        return image.resize(size) if scale >= 1 and image.size != size else image

    def original(self) -> Original | None:
        with self._reading():
            return self._original(self._orientation) if self._original else None

    def _gray(self, scale: float) -> Gray:
        gray = self._decode(scale)
        if not self._picture or self.width * self.height > limits.LARGE_PAGE_PIXELS:
            return gray
        if self._hides_text is None:
            self._hides_text = colour.may_hide_text(gray) and colour.hides_text(
                colour.displayed(self._picture(scale / 2))
            )
        if self._hides_text:
            return colour.from_ground(colour.displayed(self._picture(scale)))
        return gray

    def _shown(self, image: Image.Image) -> Image.Image:
        if self._stretch != (1.0, 1.0):
            width, height = np.ceil(np.multiply(image.size, self._stretch)).astype(int)
            image = image.resize((width, height), Image.Resampling.BILINEAR)
        return image.transpose(_TURNS[self._orientation]) if self._orientation > 1 else image

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            with parsing(self._kind):
                yield
        except ScriptidError as error:
            raise self.reconsider(error) from error.__cause__
