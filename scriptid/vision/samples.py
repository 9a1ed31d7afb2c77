"""A few windows of a page, kept so that a new model can be tried without the scan.

A sample is their count, each one's width of text in pixels, and then all of them as one JPEG.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from scriptid.errors import ScriptidError
from scriptid.vision.array_scan import ArrayScan
from scriptid.vision.classification.lessons import Advice
from scriptid.vision.classification.windows import MARGIN, Windows
from scriptid.vision.inputs import INK_HEIGHT, WINDOW_HEIGHT, WINDOW_WIDTH
from scriptid.vision.lines import Line
from scriptid.vision.pyramid import Pyramid

WINDOWS = 12
MOST_BYTES = 7500
QUALITIES = (20, 12, 6, 1)  # of the JPEG. The first that fits is taken


class SampleLabel(NamedTuple):
    """A page's main script, as its sample shows it."""

    script: str
    confidence: float
    variant_lead: float = 6  # mean log-odds over another variant, which the confidence leaves out
    # Of a taught model. The other fields leave it out, since only the scan shows how far it counts.
    advice: Advice | None = None


def take_sample(page: Pyramid, lines: Sequence[Line]) -> bytes:
    """Return a sample of a page's lines, which is empty if there are none."""
    if not lines:
        return b""
    windows = Windows.along(lines).spread(WINDOWS)
    sheet = windows.cut(page).reshape(-1, WINDOW_WIDTH)
    for quality in QUALITIES:
        options = (cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1)
        jpeg = cv2.imencode(".jpg", sheet, options)[1].tobytes()
        if len(jpeg) <= MOST_BYTES:
            break
    widths = [round(share * WINDOW_WIDTH) for share in windows.filled().tolist()]
    return bytes([len(widths), *widths]) + jpeg


def open_sample(sample: bytes) -> tuple[Pyramid, list[Line]]:
    """Return a small page, and upright lines whose windows are those of the sample."""
    count = sample[0]
    widths = sample[1 : 1 + count]
    jpeg = sample[1 + count :]
    sheet = cv2.imdecode(np.frombuffer(jpeg or b" ", np.uint8), cv2.IMREAD_GRAYSCALE)
    if sheet is None:
        raise ScriptidError("A page's sample is damaged. Run again without --screen.")
    left = MARGIN * INK_HEIGHT
    lines = []
    for number, width in enumerate(widths):
        y = (number + 0.5) * WINDOW_HEIGHT
        lines.append(Line(np.array([[left, y], [max(width, left + 1), y]]), INK_HEIGHT))
    return Pyramid(ArrayScan(sheet, medium="sample"), 1), lines
