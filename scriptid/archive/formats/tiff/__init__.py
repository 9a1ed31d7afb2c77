"""Decodes a page of a TIFF, from the smallest of its copies that is large enough.

Bitonal images go to imagecodecs, unusual or very large ones to tifffile, and the rest to Pillow.
"""

from collections.abc import Sequence
from functools import cache

from PIL import Image

from scriptid.archive.decoding import gray, pillow
from scriptid.archive.decoding.gray import Gray
from scriptid.archive.decoding.raster import Original, Raster
from scriptid.archive.formats import Format, Frame
from scriptid.archive.formats.tiff import segments, tags
from scriptid.archive.formats.tiff.bitonal import decode_bits, is_bitonal
from scriptid.archive.formats.tiff.directories import Directory
from scriptid.archive.formats.tiff.pages import LOST, find_pages
from scriptid.storage.blobs import Blob

_BROKEN = "damaged or truncated TIFF: the directory of a page is missing"


class Tiff:
    """An open TIFF. A page's position is the offsets of its copies' directories."""

    def __init__(self, blob: Blob) -> None:
        self._blob = blob

    def frames(self) -> list[Frame]:
        return [
            Frame(error=_BROKEN) if offsets == LOST else Frame(position=offsets)
            for offsets in find_pages(self._blob)
        ]

    def scan(self, index: int, position: tuple[int, ...]) -> Raster:
        copies = [Directory(self._blob, offset) for offset in position]
        full = copies[0]
        decoder = _PageDecoder(copies)
        return Raster(
            "TIFF",
            decoder.decode_gray,
            full.size,
            dpi=full.dpi,
            orientation=full.number(tags.ORIENTATION),
            decode_colour=decoder.decode_colour,
            digest_parts=full.digest_parts,
            original=lambda orientation: Original("TIFF", orientation, full.as_own_file()),
        )


class _PageDecoder:
    """Decodes one page from its copies: the full image first, and then any reduced ones."""

    def __init__(self, copies: Sequence[Directory]) -> None:
        self._copies = copies
        # Bits are decoded at full size whatever the scale, so they are kept for a second look.
        self._bits_of = cache(decode_bits)

    def decode_gray(self, scale: float) -> Gray:
        copy = self._smallest_copy(scale)
        is_inverted = copy.number(tags.PHOTOMETRIC) == tags.WHITE_IS_ZERO
        if is_bitonal(copy):
            scale_of_copy = self._copies[0].width * scale / copy.width
            return gray.from_bits(self._bits_of(copy), scale_of_copy, one_is_black=is_inverted)
        if segments.is_needed(copy):
            return segments.decode(copy, in_colour=False)
        image = pillow.open_tiff(copy.as_own_file())
        pixels = gray.from_image(image)
        # Pillow inverts the pixels itself, except for integers of over eight bits.
        return ~pixels if is_inverted and image.mode.startswith("I") else pixels

    def decode_colour(self, scale: float) -> Image.Image:
        copy = self._smallest_copy(scale)
        if is_bitonal(copy) and scale >= 1:
            return Image.fromarray(self.decode_gray(scale) > 127)  # in mode 1
        if copy.is_gray:
            return Image.fromarray(self.decode_gray(scale))
        if segments.is_needed(copy):
            return Image.fromarray(segments.decode(copy, in_colour=True))
        return pillow.open_tiff(copy.as_own_file())

    def _smallest_copy(self, scale: float) -> Directory:
        least_width = self._copies[0].width * scale
        large_enough = (copy for copy in self._copies if copy.width >= least_width)
        return min(large_enough, key=lambda copy: copy.size)


FORMAT = Format(
    name="TIFF",
    suffixes={"tif", "tiff", "ptif", "btf"},
    signature=rb"II[*+]\0|MM\0[*+]",  # the byte order, and then * for TIFF or + for BigTIFF
    open=Tiff,
    holds="pages",
)
