"""A few windows of a page, kept so that a new model can be tried without the scan.

A sample is their count, each one's width of text in pixels, and then all of them as one JPEG.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from scriptid.errors import ScriptidError
from scriptid.vision.array_scan import ArrayScan
from scriptid.vision.classification.windows import MARGIN, cut, spread, tiling
from scriptid.vision.inputs import INK_HEIGHT, WINDOW_HEIGHT, WINDOW_WIDTH
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid

WINDOWS, MOST_BYTES = 12, 7500
QUALITIES = (20, 12, 6, 1)  # of which the first that fits is taken


class SampleLabel(NamedTuple):
    script: str
    confidence: float
    variant_lead: float = 6  # mean log-odds over another variant, which the confidence leaves out


def take_sample(page: Pyramid, lines: Sequence[Line]) -> bytes:
    if not (places := spread([place for line in lines for place in tiling(line)], WINDOWS)):
        return b""
    sheet = cut(page, places).reshape(-1, WINDOW_WIDTH)
    for quality in QUALITIES:
        options = (cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1)
        if len(jpeg := cv2.imencode(".jpg", sheet, options)[1]) <= MOST_BYTES:
            break
    return bytes([len(places), *(round(p.filled * WINDOW_WIDTH) for p in places), *jpeg.tobytes()])


def open_sample(sample: bytes) -> tuple[Pyramid, list[Line]]:
    """Return a small page, and upright lines whose windows are those of the sample."""
    widths, jpeg = sample[1 : 1 + sample[0]], sample[1 + sample[0] :]
    sheet = cv2.imdecode(np.frombuffer(jpeg or b" ", np.uint8), cv2.IMREAD_GRAYSCALE)
    if sheet is None:
        raise ScriptidError("A page's sample is damaged. Run again without --screen.")
    left, lines = MARGIN * INK_HEIGHT, []
    for number, width in enumerate(widths):
        y = (number + 0.5) * WINDOW_HEIGHT
        lines.append(Line(np.array([[left, y], [max(width, left + 1), y]]), INK_HEIGHT))
    return Pyramid(ArrayScan(sheet, medium="sample"), 1), lines
