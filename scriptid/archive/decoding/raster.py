"""The opened page that every format returns. It turns and stretches the page as a viewer would."""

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

# A page is stretched to square pixels if the ratio of its two resolutions lies between these. So a
# fine fax (204 by 196 dpi) stays as it is, and a standard one (204 by 98) is stretched. Beyond the
# upper ratio the file's resolutions are nonsense.
LEAST_STRETCH = 1.1
MOST_STRETCH = 4.5
LOWEST_DPI = 10  # writers that know no resolution put 0 or 1

UPRIGHT = 1  # the EXIF orientation of a page that is neither turned nor mirrored
ORIENTATIONS = {0: UPRIGHT, 90: 6, 180: 3, 270: 8}  # EXIF's, by degrees clockwise
_TRANSPOSITIONS = {  # by EXIF orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_SIDEWAYS = {5, 6, 7, 8}  # the orientations that swap width and height
_NO_STRETCH = (1.0, 1.0)


@dataclass(frozen=True)
class Original:
    """A page as it is encoded, for copying without loss."""

    kind: str  # such as JPEG, JPEG2000, PNG, TIFF or PDF
    orientation: int = UPRIGHT  # the EXIF orientation that shows it as the scan does
    data: bytes = b""  # an image's file; for a TIFF, one with only this page and no orientation
    open: Callable[[], IO[bytes]] | None = None  # opens a PDF's file
    index: int = 0  # a PDF's page, from 0


class Raster:
    """An opened page, whose pixels are decoded on demand. It implements `records.Scan`.

    `width` and `height` are those of the page as a viewer shows it. A scale is a share of that
    size, and a decoder may return any size at or above it: whichever is cheapest.
    """

    def __init__(
        self,
        kind: str,
        decode_gray: Callable[[float], Gray],
        size: tuple[int, int],
        *,
        dpi: tuple[float, float] | None = None,
        orientation: object = UPRIGHT,
        decode_colour: Callable[[float], Image.Image] | None = None,
        digest_parts: Callable[[], Iterable[object]] | None = None,
        original: Callable[[int], Original] | None = None,
    ) -> None:
        """Describe a page as its file stores it, before any turn or stretch.

        Args:
            kind: The format's name, for errors.
            decode_gray: Takes a scale, and returns the pixels in gray.
            size: The width and height in pixels.
            dpi: The resolutions across and down.
            orientation: The file's EXIF orientation. Anything invalid counts as upright.
            decode_colour: Takes a scale, and returns an image of any mode.
            digest_parts: Returns the bytes and values that decide what the page shows. Without
                it, the digest is of the pixels.
            original: Takes the orientation, and returns the page as it is encoded.
        """
        if min(size) < 1:
            raise UnreadablePage(f"damaged {kind}: the page has no pixels")
        limits.check(size[0] * size[1], limits.PAGE_PIXELS, "pixels")
        self._kind = kind
        self._decode_gray = decode_gray
        self._decode_colour = decode_colour
        self._original = original
        self.digest_parts = digest_parts
        # Every error passes through this before it is raised. A reader that knows the page's file
        # sets it, to tell a damaged file from one that has changed since it was listed.
        self.diagnose: Callable[[ScriptidError], ScriptidError] = lambda error: error

        self._orientation = next((n for n in _TRANSPOSITIONS if n == orientation), UPRIGHT)
        self.dpi, self._stretch = _resolution_and_stretch(dpi)
        self._stored_width = size[0]
        self.width = round(size[0] * self._stretch[0])
        self.height = round(size[1] * self._stretch[1])
        if self._orientation in _SIDEWAYS:
            self.width, self.height = self.height, self.width

        # These are filled in when they are first needed.
        self._pixels: Gray | None = None
        self._pixels_scale = 0.0
        self._digest = ""
        self._hides_text: bool | None = None

    @property
    def is_shown_as_stored(self) -> bool:
        """Whether the page is neither turned, mirrored nor stretched."""
        return self._orientation == UPRIGHT and self._stretch == _NO_STRETCH

    @property
    def digest(self) -> str:
        """32 hexadecimal digits that say what the page shows, whatever its name or place."""
        if not self._digest:
            with self._decoding():
                if self.digest_parts:
                    self._digest = content_digest(self.digest_parts())
                else:
                    self._digest = content_digest((self.width, self.pixels(1).tobytes()))
        return self._digest

    def pixels(self, scale: float) -> Gray:
        """Return the page in gray, at `scale` or above. The largest so far is kept and reused."""
        scale = min(scale, 1.0)
        if self._pixels is None or self._pixels_scale < scale:
            with self._decoding():
                gray = self._stored_gray(scale)
            decoded_scale = gray.shape[1] / self._stored_width
            if not self.is_shown_as_stored:
                gray = np.asarray(self._as_shown(Image.fromarray(gray)))
            self._pixels = np.ascontiguousarray(gray)
            self._pixels_scale = max(scale, decoded_scale)
        return self._pixels

    def image(self, scale: float = 1) -> Image.Image:
        """Return the page in mode 1, L or RGB, at `scale` or above. At 1 it has the scan's size."""
        with self._decoding():
            if self._decode_colour:
                image = self._as_shown(colour.displayable(self._decode_colour(min(scale, 1))))
                image.load()
            else:
                image = Image.fromarray(self.pixels(scale))
        size = (self.width, self.height)
        return image.resize(size) if scale >= 1 and image.size != size else image

    def original(self) -> Original | None:
        """Return the page as it is encoded, or None if its format offers no such copy."""
        with self._decoding():
            return self._original(self._orientation) if self._original else None

    def _stored_gray(self, scale: float) -> Gray:
        """Decode in gray, or by way of colour if the text is as bright as its background."""
        gray = self._decode_gray(scale)
        if not self._decode_colour or self.width * self.height > limits.LARGE_PAGE_PIXELS:
            return gray
        if self._hides_text is None:
            self._hides_text = colour.may_hide_text(gray) and colour.hides_text(
                colour.displayable(self._decode_colour(scale / 2))
            )
        if self._hides_text:
            return colour.gray_by_colour_difference(colour.displayable(self._decode_colour(scale)))
        return gray

    def _as_shown(self, image: Image.Image) -> Image.Image:
        """Stretch and turn a decoded image."""
        if self._stretch != _NO_STRETCH:
            width, height = np.ceil(np.multiply(image.size, self._stretch)).astype(int)
            image = image.resize((width, height), Image.Resampling.BILINEAR)
        if self._orientation != UPRIGHT:
            image = image.transpose(_TRANSPOSITIONS[self._orientation])
        return image

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        """Turn whatever a decoder raises into one of our errors, and pass it through `diagnose`."""
        try:
            with parsing(self._kind):
                yield
        except ScriptidError as error:
            raise self.diagnose(error) from error.__cause__


def _resolution_and_stretch(
    dpi: tuple[float, float] | None,
) -> tuple[float | None, tuple[float, float]]:
    """Return the finer of a file's resolutions, and the factors that make its pixels square."""
    if not dpi:
        return None, _NO_STRETCH
    across, down = float(dpi[0]), float(dpi[1])
    if not all(LOWEST_DPI <= each < math.inf for each in (across, down)):
        return None, _NO_STRETCH
    finer = max(across, down)
    needs_stretch = LEAST_STRETCH < finer / min(across, down) < MOST_STRETCH
    stretch = (finer / across, finer / down) if needs_stretch else _NO_STRETCH
    return round(finer, 1), stretch
